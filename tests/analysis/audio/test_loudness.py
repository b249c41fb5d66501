import numpy as np
import pyloudnorm
import pytest
import soundfile

from earmark_analysis.audio.loudness import loudness
from tests.support.needs import reference_data


def sine(*stretches, rate=48_000):
    """Stereo at 1 kHz, from pairs of dBFS and seconds."""
    gain = np.concatenate([np.full(round(s * rate), 10 ** (db / 20)) for db, s in stretches])
    return np.tile(gain * np.sin(2 * np.pi * 1000 * np.arange(len(gain)) / rate), (2, 1)).T


@pytest.mark.parametrize(
    "stretches",
    [
        [(-23, 20)],
        [(-36, 10), (-23, 60), (-36, 10)],
        [(-72, 10), (-36, 10), (-23, 60), (-36, 10), (-72, 10)],
        [(-26, 20), (-20, 20.1), (-26, 20)],
    ],
)
def test_the_ebu_3341_signals_read_minus_23(stretches):
    assert loudness(sine(*stretches), 48_000) == pytest.approx(-23, abs=0.1)


def test_mono_is_as_loud_as_the_same_in_both_channels():
    both = sine((-20, 1))
    assert loudness(both[:, :1], 48_000) == pytest.approx(loudness(both, 48_000))


def test_a_clip_shorter_than_a_block_is_measured_and_silence_is_not():
    assert loudness(sine((-23, 0.2)), 48_000) == pytest.approx(-23, abs=0.1)
    assert loudness(np.zeros((48_000, 1)), 48_000) is None


@pytest.mark.parametrize("folder", ["tts", "codecs", "accents"])
def test_real_speech_agrees_with_pyloudnorm(folder):
    paths = sorted((reference_data() / "audio" / folder).glob("*/*.flac"))[::5]
    assert paths
    for path in paths:
        samples, rate = soundfile.read(path, always_2d=True)
        # Whole blocks only: pyloudnorm counts a last, partial one, which the standard drops.
        samples = samples[: len(samples) // (rate // 10) * (rate // 10)]
        played = np.broadcast_to(samples, (len(samples), 2))
        theirs = pyloudnorm.Meter(rate, filter_class="DeMan").integrated_loudness(played)
        assert loudness(samples, rate) == pytest.approx(theirs, abs=0.1)
