"""Short-time features of speech. Time runs down the first axis, at 100 frames a second."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from earmark_analysis.audio.decoding import read_header, read_samples
from earmark_analysis.errors import InputError
from earmark_analysis.tables.stimuli import Clip

Floats = NDArray[np.float32]

FRAMES_PER_SECOND = 100
WINDOW_SECONDS = 0.025


@contextmanager
def _naming(clip: Clip) -> Iterator[None]:
    if not clip.path.is_file():
        raise InputError(f"{clip.place}: '{clip.file}' does not exist. Correct the name.")
    try:
        yield
    except InputError as error:
        raise InputError(f"{clip.place}, '{clip.file}': {error}") from None


def sample_rate(clip: Clip) -> int:
    with _naming(clip):
        return read_header(clip.path).rate


def read_mono(clip: Clip, rate: int) -> Floats:
    """The clip's samples at `rate` Hz, with its channels averaged."""
    with _naming(clip):
        samples, own_rate = read_samples(clip.path)
    mono: Floats = samples[:, 0] if samples.shape[1] == 1 else samples.mean(axis=1)
    if not np.isfinite(mono).all():
        raise InputError(f"{clip.place}: '{clip.file}' holds samples that are not numbers.")
    return mono if own_rate == rate else np.asarray(soxr.resample(mono, own_rate, rate))


def frames(signal: Floats, rate: int, length: int) -> Floats:
    """A view of `length` samples around every hundredth of a second, starting at 0."""
    padded = np.pad(signal, (length // 2, length - length // 2))
    return sliding_window_view(padded, length)[:: rate // FRAMES_PER_SECOND]


@cache
def hann(length: int) -> Floats:
    return np.hanning(length + 1)[:-1].astype(np.float32)


def fft_size(rate: int) -> int:
    """
    >>> fft_size(8000), fft_size(16000)
    (256, 512)
    """
    return 1 << (round(rate * WINDOW_SECONDS) - 1).bit_length()


def power_spectrogram(signal: Floats, rate: int) -> Floats:
    """Squared magnitudes of 25 ms Hann windows, of shape (frames, fft_size / 2 + 1)."""
    return power_spectra(frames(signal, rate, round(rate * WINDOW_SECONDS)), fft_size(rate))


def power_spectra(pieces: Floats, size: int) -> Floats:
    """Of each row under a Hann window, padded to `size` samples."""
    padded = np.zeros((len(pieces), size), np.float32)
    np.multiply(pieces, hann(pieces.shape[1]), out=padded[:, : pieces.shape[1]])
    magnitudes: Floats = np.abs(fft.rfft(padded))
    return np.square(magnitudes, out=magnitudes)


def mel_edges(bands: int, low: float, high: float) -> NDArray[np.float64]:
    """The corners in Hz of triangular bands, even on HTK's mel scale; [1:-1] are their centers."""
    return np.geomspace(700 + low, 700 + high, bands + 2) - 700


@cache
def mel_filters(rate: int, bands: int, low: float, high: float) -> Floats:
    """Weights of shape (bins, bands), by which to multiply a power spectrogram."""
    hertz, edges = fft.rfftfreq(fft_size(rate), 1 / rate), mel_edges(bands, low, high)
    triangles = [np.interp(hertz, edges[i : i + 3], [0, 1, 0]) for i in range(bands)]
    return np.stack(triangles, axis=1).astype(np.float32)


def decibels(power: Floats, floor: float = 1e-10) -> Floats:
    return 10 * np.log10(np.maximum(power, np.float32(floor)))


def mfcc(mel_decibels: Floats, count: int = 13) -> Floats:
    """The first `count` cepstral coefficients, the zeroth included."""
    return np.asarray(fft.dct(mel_decibels, norm="ortho")[:, :count])


def deltas(values: Floats, reach: int = 2) -> Floats:
    """The slope per frame of a line through `reach` frames on either side.

    >>> deltas(np.arange(0, 14, 2, dtype=np.float32)[:, None])[2:-2, 0]
    array([2., 2., 2.], dtype=float32)
    """
    steps = np.arange(-reach, reach + 1, dtype=np.float32)
    around = values.take(np.arange(len(values)) + steps.astype(int)[:, None], axis=0, mode="clip")
    return np.tensordot(steps / (steps @ steps), around, 1)


def standardized(values: Floats) -> Floats:
    """Each column with a mean of 0 and, unless it is constant, a standard deviation of 1."""
    return np.asarray((values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-6))
