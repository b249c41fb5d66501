"""The experimenter's own files: finding them, and refusing those that cannot serve."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from earmark_analysis.audio.decoding import MOST_SECONDS, Header, Samples, read_header, read_samples
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.study.truncation import refuse_cut_short
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus

LEAST_SECONDS = 0.01
#: The rates that every browser plays.
LEAST_RATE, MOST_RATE = 8_000, 96_000


@dataclass(frozen=True)
class Sources:
    #: Each stimulus that can serve, with its duration filled in.
    paths: dict[Stimulus, Path]
    #: The highest rate among those in use, at which all are played.
    rate: int
    #: The greatest depth among those in use, 16 or 24.
    bit_depth: int
    #: Why each of the other files cannot serve.
    faults: dict[str, str]
    #: Of each file that can serve.
    headers: dict[str, Header]

    @property
    def pictures(self) -> set[str]:
        """The files that hold a video too."""
        return {file for file, header in self.headers.items() if header.picture}


def inspect_sources(found: dict[Stimulus, Path], accepted: Collection[Path] = ()) -> Sources:
    """Files that a study has `accepted` already stay, even if they are cut short."""
    paths, headers, faults = {}, {}, {}
    for stimulus, path in found.items():
        try:
            header = checked_header(path, accepted=path in accepted)
        except InputError as error:
            faults[stimulus.file] = str(error)
        else:
            paths[replace(stimulus, seconds=header.seconds)] = path
            headers[stimulus.file] = header
    used = [headers[clip.file] for clip in paths if clip.role != UNUSED] or headers.values()
    rate, bits = max((h.rate for h in used), default=0), max((h.bits for h in used), default=16)
    return Sources(paths, rate, bits, faults, headers)


def checked_header(path: Path, *, accepted: bool = False) -> Header:
    if not path.stat().st_size:
        raise InputError("it is empty, or was damaged in its archive. Copy or save it again.")
    header = read_header(path)
    if not accepted:
        refuse_cut_short(path)
    _check(header)
    return header


def decoded(path: Path) -> tuple[Samples, int]:
    """The samples and their rate. Some damage shows only here, and not in the header."""
    samples, rate = read_samples(path)
    if not samples.size or not np.isfinite([samples.min(), samples.max()]).all():
        raise InputError("it holds no samples, or some that are not numbers. Save it again.")
    return samples, rate


def faults_in_full(paths: Mapping[str, Path]) -> dict[str, str]:
    """What is wrong with each of these files, by name. It decodes them, and so is slow."""
    faults = {}
    for file, path in paths.items():
        try:
            checked_header(path)
            decoded(path)
        except InputError as error:
            faults[file] = str(error)
    return faults


def refuse(faults: Mapping[str, str]) -> None:
    """Name all the faulty files at once, so that one round of mending is enough."""
    if faults:
        raise InputError("\n".join(f"{file}: {fault}" for file, fault in faults.items()))


def _check(header: Header) -> None:
    if header.channels > 2:
        raise InputError(
            f"it has {header.channels} channels, and listeners have two. Mix it to mono or stereo."
        )
    if header.seconds < LEAST_SECONDS:
        raise InputError(
            f"it lasts {header.seconds * 1000:.1f} ms, too short to be heard. Use a clip of at "
            f"least {LEAST_SECONDS * 1000:.0f} ms."
        )
    if header.seconds > MOST_SECONDS:
        raise InputError(f"it is longer than {MOST_SECONDS // 60} minutes. Cut it into clips.")
    if not LEAST_RATE <= header.rate <= MOST_RATE:
        raise InputError(
            f"its sample rate is {header.rate} Hz, which not all browsers play. Resample it to "
            f"between {LEAST_RATE} and {MOST_RATE} Hz."
        )
