"""Words or phones for the time axis, from Praat TextGrids or tables."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from praatio import textgrid

from earmark_analysis.acoustics.time_basis import TimeBasis
from earmark_analysis.errors import InputError, listing
from earmark_analysis.tables.reading import read_table
from earmark_analysis.tables.stimuli import Clip, Stimuli

#: The names that a table's columns may have.
LABEL, START, END = ("label", "word", "phone"), ("start", "start_s"), ("end", "end_s")


class Interval(NamedTuple):
    start: float
    end: float
    label: str


Tiers = dict[str, list[Interval]]


def read_labels(
    paths: Sequence[Path], stimuli: Stimuli, references: Sequence[Clip]
) -> dict[str, Tiers]:
    """The tiers of each recording that has any, by its `file`."""
    found: dict[str, Tiers] = {}
    files = {clip.file for clip in stimuli.clips}
    for path in paths:
        rows = list(_textgrid(path) if path.suffix.lower() == ".textgrid" else _table(path))
        if not rows:
            raise InputError(f"{path}: it holds no labeled interval. Add some, or leave it out.")
        owner = "" if all(file for file, _, _ in rows) else _owner(path, stimuli, references)
        if not owner and files.isdisjoint(file for file, _, _ in rows):
            raise InputError(
                f"{path}: none of its files, such as '{rows[0][0]}', is in {stimuli.source}. "
                "Write them as they are written there."
            )
        for file, tier, interval in rows:
            found.setdefault(file or owner, {}).setdefault(tier, []).append(interval)
    return found


def on_axis(labeled: dict[str, Tiers], basis: TimeBasis) -> Tiers:
    """The reference's labels, or else those of the best-fitting recording, carried to the axis.

    The coarsest tier comes first.
    """
    by_fit = sorted(basis.warps, key=lambda take: -basis.matches[take].fit)
    source = next((take for take in [basis.reference, *by_fit] if take.clip.file in labeled), None)
    if source is None:
        return {}
    tiers: Tiers = {}
    for name, intervals in sorted(labeled[source.clip.file].items(), key=lambda t: len(t[1])):
        starts, ends, labels = zip(*sorted(intervals), strict=True)
        moved = basis.common_times(source, np.array([starts, ends])).tolist()
        tiers[name] = list(map(Interval, *moved, labels))
    return tiers


def labels_between(tiers: Tiers, start: float, end: float) -> list[str]:
    """Those of the coarsest tier that overlap the stretch."""
    intervals = next(iter(tiers.values()), [])
    return [each.label for each in intervals if each.start <= end and each.end > start]


def _owner(path: Path, stimuli: Stimuli, references: Sequence[Clip]) -> str:
    """The recording of the same name, or else the reference."""
    named = [clip for clip in stimuli.clips if clip.path.stem == path.stem]
    beside = [clip for clip in named if clip.path.parent.resolve() == path.parent.resolve()]
    for candidates in (beside, named, references):
        if len(candidates) == 1:
            return candidates[0].file
    raise InputError(
        f"{path}: it is not clear which recording these labels belong to. Give the file that "
        "recording's name and folder, or make that recording the reference."
    )


def _textgrid(path: Path) -> Iterator[tuple[str, str, Interval]]:
    try:
        grid = textgrid.openTextgrid(str(path), False, "silence", "rename")
    except Exception as error:  # praatio fails in many ways on a damaged file.
        reason = error.strerror if isinstance(error, OSError) else "it is not a TextGrid in text"
        raise InputError(f"{path}: {reason}. In Praat, choose Save as text file.") from None
    for tier in grid.tiers:
        if tier.tierType == "IntervalTier":
            yield from (("", tier.name, Interval(*entry)) for entry in tier.entries)


def _table(path: Path) -> Iterator[tuple[str, str, Interval]]:
    table = read_table(path, likely=[*LABEL, *START, *END])
    columns = [name.casefold() for name in table.columns]

    def column(names: Sequence[str]) -> str:
        for name in filter(columns.__contains__, names):
            return name
        raise InputError(f"{path}: a column is missing. Name it one of: {listing(names)}.")

    label, start, end = map(column, (LABEL, START, END))
    for number, row in zip(table.row_numbers, table.rows, strict=True):
        cells = dict(zip(columns, row, strict=True))
        try:
            first, last = (float(cells[name].replace(",", ".")) for name in (start, end))
        except ValueError:
            first = last = math.nan
        if not 0 <= first <= last < math.inf:
            raise InputError(
                f"{path}, row {number}: '{cells[start]}' to '{cells[end]}' is no stretch of time. "
                "Give its start and its end in seconds."
            )
        if cells[label]:
            interval = Interval(first, last, cells[label])
            yield cells.get("file", ""), cells.get("tier") or label, interval
