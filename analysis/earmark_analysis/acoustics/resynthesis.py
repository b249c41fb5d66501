"""Makes a prototype audible: pulses and noise, filtered by its mean spectrogram."""

from collections.abc import Mapping

import numpy as np
from scipy import fft

from earmark_analysis.acoustics.effects import Prototype
from earmark_analysis.acoustics.recording import RATE
from earmark_analysis.audio.features import FRAMES_PER_SECOND, Floats, frames, hann
from earmark_analysis.statistics.arrays import FloatArray

HOP = RATE // FRAMES_PER_SECOND
WINDOW = 4 * HOP
#: In dB relative to full scale, for both groups alike.
LEVEL = -24


def resynthesize(
    prototypes: Mapping[str, Prototype], centers: FloatArray, seconds: float, hertz: float
) -> Floats:
    """Samples at `RATE`, at the group's own tempo. `centers` are those of the spectrogram's bands.

    `seconds` and `hertz` restore what the comparison sets aside: the group's usual length of
    speech, and its usual pitch.
    """
    ends = np.cumsum(2 ** -prototypes["tempo"].mean)
    count = round(seconds * FRAMES_PER_SECOND)
    common = np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)
    pitch = prototypes["pitch"]
    voiced = (pitch.n / prototypes["loudness"].n)[common]
    clarity = 10 ** (np.nan_to_num(prototypes["harmonicity"].mean[common]) / 10)
    periodic = np.interp(voiced, [0.3, 0.6], [0, 1]) * clarity / (1 + clarity)

    sure = np.flatnonzero(voiced > 0.3)
    clock = np.arange(count * HOP) / HOP
    source = np.random.default_rng(0).standard_normal(len(clock))
    if sure.size:
        pulses = _pulses(np.interp(clock, sure, hertz * 2 ** (pitch.mean[common[sure]] / 12)))
        share = np.interp(clock, np.arange(count), periodic)
        source = np.sqrt(share) * pulses + np.sqrt(1 - share) * source
    levels = prototypes["spectrogram"].mean[common]
    signal = _filtered(source, levels, centers, prototypes["loudness"].mean[common])
    gain = min(10 ** (LEVEL / 20) / signal.std(), 0.99 / np.abs(signal).max())
    return np.asarray(gain * signal, np.float32)


def _pulses(hertz: FloatArray) -> FloatArray:
    """Equal harmonics up to half the rate, with a power of 1: Dirichlet's kernel."""
    half_phase = np.pi * (np.cumsum(hertz) / RATE % 1) + 1e-6
    harmonics = np.floor(RATE / 2 / hertz)
    summed = np.sin((2 * harmonics + 1) * half_phase) / (2 * np.sin(half_phase)) - 0.5
    return np.asarray(summed * np.sqrt(2 / harmonics))


def _filtered(
    source: FloatArray, levels: FloatArray, centers: FloatArray, loudness: FloatArray
) -> FloatArray:
    """Overlap-add, with each frame given the shape of `levels` and the power of `loudness`."""
    bins = fft.rfftfreq(WINDOW, 1 / RATE)
    gains = 10 ** (np.array([np.interp(bins, centers, row) for row in levels]) / 20)
    gains[:, (bins < centers[0] / 2) | (bins > centers[-1] + centers[0])] = 0
    pieces = frames(source.astype(np.float32), RATE, WINDOW)[: len(levels)] * hann(WINDOW)
    shaped = fft.irfft(fft.rfft(pieces) * gains) * hann(WINDOW)
    shaped *= (10 ** (loudness / 20) / shaped.std(axis=1))[:, None]
    places = HOP * np.arange(len(levels))[:, None] + np.arange(WINDOW)
    return np.bincount(places.ravel(), shaped.ravel()).astype(float)
