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
    values = by_take(takes_of(*groups), warps)
    counts = [len(takes) for group in groups for takes in group.values()]
    if max(counts) == 1:
        return values
    ends = np.cumsum(counts)[:-1]
    return {
        name: np.array([mean_of(takes) for takes in np.split(rows, ends)])
        for name, rows in values.items()
    }


def by_take(takes: list[Recording], warps: dict[Recording, Warp]) -> Values:
    rows = [_carried(take, warps[take]) for take in takes]
    values = {name: np.array([row[name] for row in rows], np.float32) for name in PARAMETERS}
    # A median over the aligned frames: by the mean, one loud word would make all others soft.
    usual = values["loudness"].mean(axis=0)
    gains = _offsets(values["loudness"][:, usual >= min(SPEECH_DB, usual.max())])
    values["loudness"] -= gains
    values["pitch"] -= _offsets(values["pitch"])
    for spectrum in SPECTRA:
        values[spectrum.name] -= gains[:, None]
    smooth = {name: _smoothed(values[name], PARAMETERS[name].smoothing) for name in values}
    return smooth | {"tempo": -np.log2(smooth["tempo"])}


def mean_of(rows: Floats) -> Floats:
    """Over the first axis, of the values that are there."""
    present = np.count_nonzero(~np.isnan(rows), axis=0).astype(np.float32)
    return np.asarray(np.nansum(rows, axis=0) / np.where(present, present, np.nan))


def _carried(take: Recording, warp: Warp) -> Values:
    semitones = 12 * np.log2(take.pitch)
    voiced = ~np.isnan(semitones)
    share = warp.carry(voiced.astype(np.float32))
    share[share < 0.5] = np.nan
    middle = np.median(semitones[voiced]) if voiced.any() else 0
    return {
        "loudness": warp.carry(take.loudness),
        "tempo": warp.durations,
        "pitch": warp.carry(np.nan_to_num(semitones)) / share - middle,
        "harmonicity": warp.carry(np.nan_to_num(take.harmonicity)) / share,
        "spectrogram": warp.carry(take.spectrogram),
        "mel_spectrogram": warp.carry(take.mel_spectrogram),
    }


def _offsets(rows: Floats) -> Floats:
    """How far each row lies above the others on the whole, as a column."""
    present = (row[~np.isnan(row)] for row in rows - mean_of(rows))
    return np.array([[np.median(row) if row.size else 0] for row in present], np.float32)


def _smoothed(rows: Floats, frames: float) -> Floats:
    """Along time. What is missing stays missing, and adds nothing to its neighbors."""

    def blur(values: np.ndarray) -> Floats:
        return np.asarray(gaussian_filter1d(values, frames, axis=1, output=np.float32, truncate=3))

    missing = np.isnan(rows)
    if not missing.any():
        return blur(rows)
    return blur(np.nan_to_num(rows)) / np.where(missing, np.nan, blur(1.0 - missing))
