"""What is measured in one recording, on its own time axis, from its first sound to its last."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import soxr
from scipy import fft

from earmark_analysis.acoustics import pitch
from earmark_analysis.acoustics.endpoints import speech_span
from earmark_analysis.audio import features
from earmark_analysis.audio.features import FRAMES_PER_SECOND, Floats, decibels
from earmark_analysis.errors import InputError
from earmark_analysis.tables.stimuli import Clip

RATE, LOWEST_RATE = 16000, 8000
#: The share of a sample rate below which resampling leaves the spectrum as it was.
FAITHFUL = 0.45
LOWEST_HZ, BAND_HZ, MEL_BANDS = 60, 100, 40
#: Added to every frame, so that neither digital silence nor faint hiss counts as a difference.
FLOOR_DB = -40
SHORTEST_SECONDS, LONGEST_SECONDS = 0.08, 90


@dataclass(frozen=True, eq=False)
class Recording:
    clip: Clip
    #: The frame of the file at which speech starts.
    start: int
    #: MFCCs, deltas and delta-deltas, each standardized: shape (frames, 39).
    cepstra: Floats
    #: These three are in dB relative to the recording's mean power.
    loudness: Floats
    spectrogram: Floats
    mel_spectrogram: Floats
    #: In Hz and dB; NaN where unvoiced.
    pitch: Floats
    harmonicity: Floats

    def __len__(self) -> int:
        return len(self.cepstra)

    @property
    def seconds(self) -> float:
        return len(self) / FRAMES_PER_SECOND


def shared_bandwidth(clips: list[Clip]) -> float:
    """The highest frequency in Hz that all the clips hold, and so the highest to compare."""
    rates = {features.sample_rate(clip): clip for clip in clips}
    if (lowest := min(rates)) < LOWEST_RATE:
        raise InputError(
            f"{rates[lowest].place}: '{rates[lowest].file}' is sampled at {lowest} Hz. "
            f"Use recordings of at least {LOWEST_RATE} Hz."
        )
    return FAITHFUL * min(lowest, RATE)


def band_centers(bandwidth: float) -> np.ndarray:
    """Of the spectrogram, in Hz. Its bands are too wide to show one speaker's harmonics."""
    return np.arange(BAND_HZ, bandwidth - BAND_HZ + 1, BAND_HZ)


def mel_centers(bandwidth: float) -> np.ndarray:
    return features.mel_edges(MEL_BANDS, LOWEST_HZ, bandwidth)[1:-1]


def measure(clip: Clip, bandwidth: float) -> Recording | None:
    """None if the clip holds no speech."""
    signal = features.read_mono(clip, RATE)
    if len(signal) < SHORTEST_SECONDS * RATE or not np.ptp(signal):
        return None
    signal = (signal - signal.mean()) / np.ptp(signal)
    filters = _filters(bandwidth)
    power = features.power_spectrogram(signal, RATE) @ filters
    span = speech_span(decibels(power[:, 0]))
    power = power[span]
    if len(power) < SHORTEST_SECONDS * FRAMES_PER_SECOND:
        return None
    if len(power) > LONGEST_SECONDS * FRAMES_PER_SECOND:
        raise InputError(
            f"{clip.place}: '{clip.file}' holds over {LONGEST_SECONDS} s of speech. "
            "Cut the recordings into sentences, and name each in a column `text`."
        )
    floor = 10 ** (FLOOR_DB / 10) * filters.sum(axis=0) / filters[:, 0].sum()
    levels = decibels(power / power[:, 0].mean() + floor)
    mel = levels[:, 1 : 1 + MEL_BANDS]
    static = features.mfcc(mel)
    slopes = features.deltas(static)
    cepstra = features.standardized(np.hstack([static, slopes, features.deltas(slopes)]))
    narrow = soxr.resample(np.pad(signal, (0, 2)), RATE, pitch.RATE)
    voice = pitch.pitch_and_harmonicity(narrow, span)
    return Recording(
        clip, span.start, cepstra, levels[:, 0], levels[:, 1 + MEL_BANDS :], mel, *voice
    )


@cache
def _filters(bandwidth: float) -> Floats:
    """Columns for the whole band, then the mel bands, then the spectrogram's."""
    hertz = fft.rfftfreq(features.fft_size(RATE), 1 / RATE)
    whole = (hertz >= LOWEST_HZ) & (hertz <= bandwidth)
    mel = features.mel_filters(RATE, MEL_BANDS, LOWEST_HZ, bandwidth)
    even = (1 - np.abs(hertz[:, None] - band_centers(bandwidth)) / BAND_HZ).clip(min=0)
    return np.column_stack([whole, mel, even]).astype(np.float32)
