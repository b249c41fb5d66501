"""Joins an upload's clips to those that a draft has. A clip of the same name is replaced."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_analysis.tables.patterns import compile_pattern, read_names
from earmark_experiments.apps.stimuli.models import Intake
from earmark_experiments.protocol.study.file_table import FileFinder, FileTable, path_of
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.sources import faults_in_full
from earmark_experiments.protocol.study.stimuli_table import refuse_too_many, stimulus_from
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.services.stimuli.file_names import (
    guess_pattern,
    is_most,
    is_tame,
    named,
    pattern_of,
)
from earmark_experiments.services.stimuli.tables import (
    forget_rows,
    keep_table,
    says_the_same,
    table_of,
    with_table,
)
from earmark_experiments.services.stimuli.upload_contents import Contents


@dataclass(frozen=True)
class Joined:
    paths: dict[Stimulus, Path]
    #: The names that the upload's clips got.
    uploaded: list[str]
    #: By which attributes are read from names, if any are.
    pattern: str
    #: Broken files that were to replace clips, which stay instead.
    faults: dict[str, str]


def joined(
    present: dict[Stimulus, Path], upload: Contents, protocol: Protocol, intake: Intake, test: str
) -> Joined:
    """Notes in `intake` what the table leaves over, or why it cannot be applied.

    `test` is the paradigm that the draft waits for, if any, which helps to guess a pattern.
    """
    known, pattern = {clip.file: clip for clip in present}, pattern_of(protocol)
    table = upload.table or table_of(intake)
    audio = _aligned(upload.audio, known, intake.broken, pattern, table)
    _note_wrapping(upload.audio, audio, known, intake)
    audio = _in_place_of(audio, known, intake.broken)
    new = [file for file in audio if file not in known]
    refuse_too_many(len(known) + len(new))
    if not known and not _fits_most(new, pattern):
        pattern, intake.pattern_typed = guess_pattern(new, test), False
    names = read_names([*known, *new], pattern)
    clips = _with_all_columns([*known.values(), *(named(file, names) for file in new)])
    if upload.table_fault:
        keep_table(intake, None, upload.table_fault)
    elif table:
        # A table that waited for its audio, or failed for want of some, is for all the clips.
        again = bool(known and not upload.table and not intake.table_fault)
        covered = new if again else audio if upload.table else [*known, *new]
        try:
            clips = with_table(clips, set(covered), table, intake, protocol, again=again)
        except InputError as error:
            keep_table(intake, table, str(error))
    faults = faults_in_full({file: path for file, path in audio.items() if file in known})
    paths = {clip.file: path for clip, path in present.items()}
    paths |= {file: path for file, path in audio.items() if file not in faults}
    return Joined({clip: paths[clip.file] for clip in clips}, list(audio), pattern, faults)


def joined_in_cell(
    present: dict[Stimulus, Path],
    path: Path,
    pattern: str,
    intake: Intake,
    cell: Mapping[str, str],
    beside: str,
) -> Joined:
    """One clip with the attributes `cell`, whatever its name.

    It takes the place of any file that was meant for that cell, and was broken or never came.
    """
    table, finder = table_of(intake), FileFinder(intake.broken)
    meant = list(read_names(list(intake.broken), pattern).read.items())
    if table and table.column and not intake.table_fault:
        rows = [row for _, row in table.entries() if says_the_same(row, cell)]
        meant = [(file, row) for row in rows if (file := finder.find(row))] + meant
        meant += [(row["file"], row) for row in intake.absent]
    name, row = next((one for one in meant if says_the_same(one[1], cell)), ("", {}))
    intake.broken.pop(name, None)
    forget_rows(intake, cell)
    # Named by the pattern, it keeps its attributes under the next pattern too.
    filled = re.sub(r"\{([^{}]*)\}", lambda blank: cell.get(blank[1].lower(), "*"), pattern)
    stems = [posixpath.splitext(one)[0] for one in (name, filled) if one and "*" not in one[:-1]]
    stem = stems[0] if stems else posixpath.join(posixpath.dirname(beside), path.stem)
    stem = "/".join(part for part in path_of(stem) if part != "..")
    while Stimulus(file := stem + path.suffix) in present:
        stem += "-added"
    paths = present | {stimulus_from({**row, **cell, "file": file}): path}
    return Joined({one: paths[one] for one in _with_all_columns(paths)}, [file], pattern, {})


def _note_wrapping(
    sent: Collection[str], aligned: Collection[str], known: Collection[str], intake: Intake
) -> None:
    """Another folder with the same names inside may be a correction, or may be another system."""
    wrapping = next(iter(sent)).removesuffix(next(iter(aligned))).rstrip("/")
    if not known:
        intake.wrapping = wrapping
    same = sum(name in known for name in aligned)
    differs = wrapping and intake.wrapping not in ("", wrapping)
    if differs and same > 1 and is_most(same, len(known)):
        raise InputError(
            f"The clips in '{wrapping}' have the same names as those that came in "
            f"'{intake.wrapping}', so nothing was changed. To keep both, upload the two folders "
            "together and replace all the clips. To keep only the new ones, replace all with them."
        )


def _in_place_of(
    audio: dict[str, Path], known: Collection[str], broken: Collection[str]
) -> dict[str, Path]:
    """A mended file often comes back by itself, without its folder."""
    finder, placed = FileFinder(broken), {}
    for name, path in audio.items():
        meant = [] if name in known or "/" in name else finder.fitting(name)
        file = posixpath.join(posixpath.dirname(meant[0]), name) if len(meant) == 1 else name
        placed[name if file in audio else file] = path
    return placed


def _with_all_columns(clips: Collection[Stimulus]) -> list[Stimulus]:
    blank = {name: "" for clip in clips for name in clip.attributes}
    return [replace(clip, attributes={**blank, **clip.attributes}) for clip in clips]


def _fits_most(files: list[str], pattern: str) -> bool:
    return is_tame(pattern) and is_most(len(read_names(files, pattern).read), len(files))


def _aligned(
    audio: dict[str, Path],
    known: Collection[str],
    broken: Collection[str],
    pattern: str,
    table: FileTable | None,
) -> dict[str, Path]:
    """The folder that holds all of an upload may only wrap it, or may be one more system."""
    wrapping = path_of(posixpath.commonpath([posixpath.dirname(name) for name in audio]))
    inner = [name.split("/", len(wrapping))[-1] for name in audio]
    depth = next(iter(Counter(name.count("/") for name in known).most_common(1)), (-1, 0))[0]
    fits = compile_pattern(pattern).fullmatch
    rows = [cells for _, cells in table.entries()] if table and table.column else []
    listed = {"/".join(path_of(row["file"])) for row in rows}
    # Where bare names recur in a table, only its other cells and their folders tell them apart.
    telling = {value for row in rows for value in row.values()} if len(listed) < len(rows) else ()

    def likeness(folders: tuple[str, ...]) -> tuple[int, ...]:
        names = ["/".join([*folders, name]) for name in inner]
        alike = (bool(fits(name)) if pattern else name.count("/") == depth for name in names)
        return (
            sum(folder in telling for folder in folders),
            sum(name in known or name in broken for name in names),
            sum(name in listed for name in names),
            sum(alike) if known else 0,
        )

    best = max((wrapping[start:] for start in range(len(wrapping), -1, -1)), key=likeness)
    return {"/".join([*best, n]): path for n, path in zip(inner, audio.values(), strict=True)}
