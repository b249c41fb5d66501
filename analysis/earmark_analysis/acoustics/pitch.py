"""Pitch and harmonicity from the peaks of the autocorrelation, after Boersma (1993)."""

from functools import cache

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter

from earmark_analysis.audio.features import Floats, frames, hann, power_spectra

RATE = 8000
LOWEST_HZ, HIGHEST_HZ = 60, 600
#: Three periods of the lowest pitch, and room for one more lag, so that nothing wraps around.
WINDOW, FFT_SIZE = 400, 576
#: The band that every accepted sample rate holds.
BAND_HZ = 25, 3400
VOICED_CORRELATION, VOICED_WITHIN_DB = 0.5, 28
#: Costs for each octave: toward low pitch, since two periods correlate as well as one,
#: and away from the pitch of the frames around.
LOW_COST, STRAY_COST = 0.03, 0.35
NEIGHBORS = 41
MOST_HARMONICITY_DB = 30


def pitch_and_harmonicity(signal: Floats, span: slice) -> tuple[Floats, Floats]:
    """Hz and harmonics-to-noise ratio in dB for the frames `span` of a signal at `RATE`.

    Both are NaN where it is unvoiced.

    >>> tone = np.sin(2 * np.pi * 220 * np.arange(RATE) / RATE).astype(np.float32)
    >>> pitch_and_harmonicity(tone, slice(40, 43))[0].round()
    array([220., 220., 220.], dtype=float32)
    """
    power = power_spectra(frames(signal, RATE, WINDOW)[span], FFT_SIZE)
    pitch, harmonicity = np.full((2, len(power)), np.nan, np.float32)
    band, cosines = _lag_transform()
    energy = power[:, band].sum(axis=1)
    loud = np.flatnonzero(energy > energy.max() * 10 ** (-VOICED_WITHIN_DB / 10))
    frame, hertz, height = _peaks(power[loud, band] @ cosines / energy[loud, None])
    if frame.size:
        best = _choose(frame, np.log2(hertz), height)
        best = best[height[best] > VOICED_CORRELATION]
        periodic = np.minimum(height[best], 1 / (1 + 10 ** (-MOST_HARMONICITY_DB / 10)))
        pitch[loud[frame[best]]] = hertz[best]
        harmonicity[loud[frame[best]]] = 10 * np.log10(periodic / (1 - periodic))
    return pitch, harmonicity


@cache
def _lags() -> np.ndarray:
    """In half samples, since whole ones would miss the top of a sharp peak."""
    return np.arange(RATE // HIGHEST_HZ - 1, RATE / LOWEST_HZ + 1, 0.5)


@cache
def _lag_transform() -> tuple[slice, Floats]:
    """The bins of the band, and the matrix from their power to the window-free autocorrelation."""
    low, high = (round(hertz * FFT_SIZE / RATE) for hertz in BAND_HZ)
    cosines = np.cos(2 * np.pi * np.outer(np.arange(FFT_SIZE // 2 + 1), _lags()) / FFT_SIZE)
    window = np.abs(fft.rfft(hann(WINDOW), FFT_SIZE)) ** 2
    window[0] /= 2  # The other bins each stand for two.
    return slice(low, high), (cosines[low:high] * window.sum() / (window @ cosines)).astype("f4")


def _peaks(correlation: Floats) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frame, frequency and height of every local maximum that could be a period."""
    before, here, after = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    is_peak = (here > VOICED_CORRELATION / 2) & (here > before) & (here >= after)
    frame, lag = np.divmod(np.flatnonzero(is_peak), is_peak.shape[1])
    left, top, right = before[frame, lag], here[frame, lag], after[frame, lag]
    shift = (left - right) / (2 * ((left - top) + (right - top)))
    return frame, RATE / (_lags()[lag + 1] + shift / 2), top - (left - right) * shift / 4


def _choose(frame: np.ndarray, octaves: np.ndarray, height: np.ndarray) -> np.ndarray:
    """The index of one peak in each frame: a high one, near the running median of the pitch."""
    starts = np.flatnonzero(np.diff(frame, prepend=-1))

    def best_by(score: np.ndarray) -> np.ndarray:
        return np.asarray(np.argsort(100 * frame - score, kind="stable")[starts])

    score = np.minimum(height, 1) + LOW_COST * octaves
    first = best_by(score)
    sure = first[height[first] >= np.sort(height[first])[len(first) // 3]]
    trend = median_filter(octaves[sure], min(NEIGHBORS, len(sure)))
    stray = np.abs(octaves - np.interp(frame, frame[sure], trend))
    best = best_by(score - STRAY_COST * np.maximum(stray - 0.25, 0))
    return np.asarray(best[stray[best] < 0.85])
