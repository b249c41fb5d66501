import numpy as np
import pytest
from scipy import signal

from earmark_analysis.audio import loudness as meter
from earmark_analysis.audio.filtering import Biquads


@pytest.mark.parametrize("rate", [8000, 48_000, 96_000])
@pytest.mark.parametrize("frames", [1, 63, 64, 65, 128, 129, 50_000])
def test_it_agrees_with_scipy_even_on_a_large_offset(rate, frames):
    kinds = [(38, "highpass"), (1700, "lowpass")]
    sections = np.vstack([signal.butter(2, *kind, fs=rate, output="sos") for kind in kinds])
    noise = np.random.default_rng(frames).normal(0.3, 0.1, frames).astype(np.float32)
    expected = signal.sosfilt(sections, noise.astype(float))
    # Single precision costs about a step of 16 bits at the highest rate.
    assert np.abs(Biquads(sections)(noise) - expected).max() < 2**-14


def test_the_loudness_of_a_long_clip_does_not_depend_on_its_pieces(monkeypatch):
    hum = 0.5 + 0.01 * np.sin(np.arange(400_000, dtype=np.float32) / 20)[:, None]
    in_pieces = meter.loudness(hum, 16_000)
    monkeypatch.setattr(meter, "_HOPS_AT_ONCE", 1000)
    assert in_pieces == pytest.approx(meter.loudness(hum, 16_000), abs=1e-4)
