"""The parameters that are compared, on the common frames, with a row for each speaker."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from earmark_analysis.acoustics.recording import Recording
from earmark_analysis.acoustics.time_basis import Groups, takes_of
from earmark_analysis.acoustics.warping import Warp
from earmark_analysis.audio.features import Floats


@dataclass(frozen=True)
class Parameter:
    name: str
    unit: str
    #: The standard deviation of its Gaussian smoothing, in frames.
    smoothing: float
    #: A difference this small is within the error of measurement.
    tolerance: float
    #: What a group is that has more of it, and one that has less.
    more: str
    less: str


CURVES = (
    Parameter("loudness", "dB", 4, 0.5, "louder", "softer"),
    Parameter("tempo", "log₂ ratio", 8, 0.05, "faster", "slower"),
    Parameter("pitch", "semitones", 4, 0.2, "higher in pitch", "lower in pitch"),
    Parameter("harmonicity", "dB", 3, 0.5, "more harmonic", "less harmonic"),
)
SPECTRA = (
    Parameter("spectrogram", "dB", 1.5, 1, "stronger", "weaker"),
    Parameter("mel_spectrogram", "dB", 1.5, 1, "stronger", "weaker"),
)
PARAMETERS = {parameter.name: parameter for parameter in (*CURVES, *SPECTRA)}
SPEECH_DB = -15

#: By parameter, of shape (rows, frames) or (rows, frames, bands). NaN where unvoiced.
Values = dict[str, Floats]


def by_speaker(groups: Groups, warps: dict[Recording, Warp]) -> Values:
    """The first group's speakers, then the second's, each the mean of their takes."""
    takes = takes_of(*groups)
    carried = [_carried(take, warps[take]) for take in takes]
    values = {name: np.array([row[name] for row in carried], np.float32) for name in PARAMETERS}
    in_first = np.arange(len(takes)) < len(takes_of(groups[0]))
    usual = values["loudness"].mean(axis=0)
    gains = _offsets(values["loudness"][:, usual >= min(SPEECH_DB, usual.max())], in_first)
    values["loudness"] -= gains
    values["pitch"] -= _offsets(values["pitch"], in_first)
    for spectrum in SPECTRA:
        values[spectrum.name] -= gains[:, None]
    values = {name: _smoothed(rows, PARAMETERS[name].smoothing) for name, rows in values.items()}
    values["tempo"] = -np.log2(values["tempo"])

    ends = np.cumsum([len(own) for group in groups for own in group.values()])[:-1]
    if len(ends) + 1 == len(takes):
        return values
    return {
        name: np.array([mean_of(own) for own in np.split(rows, ends)])
        for name, rows in values.items()
    }


def mean_of(rows: Floats) -> Floats:
    """Over the first axis, of the values that are there."""
    present = np.count_nonzero(~np.isnan(rows), axis=0).astype(np.float32)
    return np.asarray(np.nansum(rows, axis=0) / np.where(present, present, np.nan))


def _carried(take: Recording, warp: Warp) -> Values:
    semitones = 12 * np.log2(take.pitch)
    voiced = ~np.isnan(semitones)
    share = warp.carry(voiced.astype(np.float32))
    share[share < 0.5] = np.nan
    return {
        "loudness": warp.carry(take.loudness),
        "tempo": warp.durations,
        "pitch": warp.carry(np.nan_to_num(semitones)) / share - _median(semitones),
        "harmonicity": warp.carry(np.nan_to_num(take.harmonicity)) / share,
        "spectrogram": warp.carry(take.spectrogram),
        "mel_spectrogram": warp.carry(take.mel_spectrogram),
    }


def _offsets(rows: Floats, in_first: np.ndarray) -> Floats:
    """How far each row lies above the others on the whole, as a column.

    By the mean, one loud word would make all the others soft. A median over the frames resists
    that, and does so better between the groups' means, which are less noisy than single rows.
    """
    offsets = np.array([[_median(row)] for row in rows - mean_of(rows)], np.float32)
    level = rows - offsets
    gap = _median(mean_of(level[in_first]) - mean_of(level[~in_first]))
    return np.asarray(offsets + gap * (in_first[:, None] - 0.5), np.float32)


def _median(values: Floats) -> float:
    present = values[~np.isnan(values)]
    return float(np.median(present)) if present.size else 0


def _smoothed(rows: Floats, frames: float) -> Floats:
    """Along time. What is missing stays missing, and adds nothing to its neighbors."""

    def blur(values: np.ndarray) -> Floats:
        return np.asarray(gaussian_filter1d(values, frames, axis=1, output=np.float32, truncate=3))

    missing = np.isnan(rows)
    if not missing.any():
        return blur(rows)
    return np.asarray(blur(np.nan_to_num(rows)) / np.where(missing, np.nan, blur(1.0 - missing)))
