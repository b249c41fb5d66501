"""Turns one source file into the clip that listeners receive."""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from earmark_analysis.audio.decoding import Samples
from earmark_analysis.audio.loudness import loudness
from earmark_experiments.protocol.sounds.flac import MOST_BITS, dithered, encode, pieces
from earmark_experiments.protocol.study.sources import decoded

#: One sample at full scale is a normalized peak. This many in a row are a flattened wave.
CLIPPED_RUN = 3
_VERSION = version("earmark")


@dataclass(frozen=True)
class Measures:
    seconds: float
    #: Of the source file.
    rate: int
    channels: int
    #: Of full scale, after any gain. Above 1, the clip does not fit.
    peak: float
    #: LUFS as played, after any gain. None for silence.
    loudness: float | None
    #: `silent`, `clipped` or empty.
    flaw: str
    #: 0 if it kept its samples.
    dithered_bits: int


def recipe_of(path: Path, own_rate: int, rate: int, target: float | None, bits: int) -> str:
    """Equal for two files only if `prepare` gives the same for both."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    keeps_samples = target is None and own_rate == rate
    digest.update(f"{_VERSION} {path.suffix} {rate} {target} {keeps_samples or bits}".encode())
    return digest.hexdigest()


def prepare(path: Path, rate: int, target: float | None, bits: int) -> tuple[bytes, Measures]:
    """FLAC at `rate` with no tags, brought to `target` LUFS if one is given.

    A clip that is levelled or resampled is dithered to `bits`. Any other keeps its samples.
    """
    samples, own_rate = decoded(path)
    clipped = _peak(samples) >= 0.999 and _is_flattened(samples)
    if changed := own_rate != rate:
        samples = soxr.resample(samples, own_rate, rate, quality="VHQ")
    level = loudness(samples, rate)
    if target is not None and level is not None:
        samples *= np.float32(10 ** ((target - level) / 20))
        level, changed = target, True
    peak = _peak(samples)
    flaw = "silent" if level is None else "clipped" if clipped or peak > 1 else ""
    frames, channels = samples.shape
    measures = Measures(
        frames / rate, own_rate, channels, peak, level, flaw, bits if changed else 0
    )
    if changed:
        for piece in pieces(samples):
            piece[:] = dithered(piece, bits)
    # One header for the whole study, so that it cannot tell clips apart.
    header_bits = MOST_BITS if target is None else bits
    return encode(samples, rate, header_bits), measures


def _peak(samples: Samples) -> float:
    return float(np.maximum(samples.max(), -samples.min()))


def _is_flattened(samples: Samples) -> bool:
    top = 0.9999 * min(_peak(samples), 1)
    return any(
        sliding_window_view(np.abs(piece) >= top, CLIPPED_RUN, axis=0).all(axis=-1).any()
        for piece in pieces(samples, overlap=CLIPPED_RUN - 1)
        if len(piece) >= CLIPPED_RUN
    )
