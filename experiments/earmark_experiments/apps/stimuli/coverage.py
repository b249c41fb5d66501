"""What a study's clips cover, and how loud they are, at a glance."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from earmark_experiments.apps.stimuli.loudness import MOST_DIFFERENCE
from earmark_experiments.apps.stimuli.models import StoredStimulus

#: Of either attribute's values, in the grid.
MOST_SHOWN = 60
MOST_GAPS_NAMED = 100


class Line(NamedTuple):
    value: str
    #: The clips in each cell.
    counts: list[int]
    #: The mean, in LUFS.
    loudness: float | None
    #: Whether it lies far from the usual line's.
    stands_out: bool


@dataclass(frozen=True)
class Coverage:
    rows: str
    columns: str
    column_values: list[str]
    lines: list[Line]
    #: Whether some rows or columns are not shown.
    is_cut: bool
    missing: int
    first_missing: list[tuple[str, str]]
    #: Whether one attribute follows from the other, as sex does from speaker. Then none is a gap.
    is_nested: bool


def attribute_values(clips: Sequence[StoredStimulus], names: Sequence[str]) -> dict[str, list[str]]:
    return {
        name: [value for value in dict.fromkeys(c.attributes[name] for c in clips) if value]
        for name in names
    }


def coverage(
    clips: Sequence[StoredStimulus], values: Mapping[str, Sequence[str]], rows: str, columns: str
) -> Coverage:
    """Of the test clips, by two attributes: by default the first that varies, and the last."""
    names = sorted(values, key=lambda name: len(values[name]) < 2)
    rows = rows if rows in values else next(iter(names), "")
    others = [name for name in names if name != rows and len(values[name]) > 1]
    columns = columns if columns in values else others[-1] if others else ""
    tests = [clip for clip in clips if clip.role == "test"]
    cells = Counter((c.attributes.get(rows, ""), c.attributes.get(columns, "")) for c in tests)
    down, across = (list(dict.fromkeys(cell[side] for cell in cells)) for side in (0, 1))
    levels = _mean_levels(tests, rows)
    usual = median(levels.values()) if levels else 0
    lines = [
        Line(
            row,
            [cells[row, column] for column in across[:MOST_SHOWN]],
            levels.get(row),
            abs(levels.get(row, usual) - usual) > MOST_DIFFERENCE / 2,
        )
        for row in down[:MOST_SHOWN]
    ]
    gaps = ((row, column) for row in down for column in across if (row, column) not in cells)
    first = [gap for _, gap in zip(range(MOST_GAPS_NAMED), gaps, strict=False)]
    is_cut = max(len(down), len(across)) > MOST_SHOWN
    missing = len(down) * len(across) - len(cells)
    filled = [cell for cell in cells if all(cell)]
    nested = missing > 0 and any(
        len(set(side)) == len(filled) for side in zip(*filled, strict=True)
    )
    return Coverage(rows, columns, across[:MOST_SHOWN], lines, is_cut, missing, first, nested)


def _mean_levels(clips: Sequence[StoredStimulus], attribute: str) -> Mapping[str, float]:
    levels = defaultdict(list)
    for clip in clips:
        if clip.loudness is not None:
            levels[clip.attributes.get(attribute, "")].append(clip.loudness)
    return {value: fmean(own) for value, own in levels.items()}


def filtered(clips: Sequence[StoredStimulus], asked: Mapping[str, str]) -> list[StoredStimulus]:
    """`file` matches any part of a name. `role`, `flaw` and attributes match whole values."""
    wanted = {name: value for name, value in asked.items() if value}
    name = wanted.pop("file", "").casefold()
    return [
        clip
        for clip in clips
        if name in clip.file.casefold()
        and wanted.items() <= ({"role": clip.role, "flaw": clip.flaw} | clip.attributes).items()
    ]
