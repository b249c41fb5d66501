"""Guesses which empty cell a misspelt name was meant for."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from statistics import fmean

from earmark_experiments.protocol.designs.dealing.grid import Cell, Grid
from earmark_experiments.protocol.types.stimulus import Stimulus

LEAST_LIKENESS = 0.5


def meant_for(cell: Cell, missing: Sequence[Cell], grid: Grid) -> Cell | None:
    """The empty cell in the same row or column whose other name is nearest, if any is near."""
    row, column = cell
    scores = {
        gap: likeness(*(" ".join(one[gap[0] == row]) for one in (cell, gap)))
        for gap in missing
        if (gap[0] == row and grid.heights[gap[1]] >= grid.heights[column])
        or (gap[1] == column and grid.widths[gap[0]] > grid.widths[row])
    }
    return _best(scores)


def named_for(clip: Stimulus, missing: Iterable[Cell]) -> Cell | None:
    """For a clip that has no attributes, the empty cell that its file's name resembles."""
    name = clip.file.rpartition(".")[0]
    return _best(
        {
            (row, column): max(likeness(name, " ".join(words)) for words in (row + column, column))
            for row, column in missing
        }
    )


def _best(scores: dict[Cell, float]) -> Cell | None:
    return max(
        (c for c in scores if scores[c] >= LEAST_LIKENESS), key=scores.__getitem__, default=None
    )


def likeness(one: str, other: str) -> float:
    """From 0 to 1. Names with the same numbers are alike, and s3 is no misspelling of s4."""
    numbers = [[n.lstrip("0") for n in re.findall(r"\d+", name)] for name in (one, other)]
    ratio = SequenceMatcher(None, one.casefold(), other.casefold()).ratio()
    if not all(numbers):
        return ratio
    if numbers[0] == numbers[1]:
        return (1 + ratio) / 2
    return 0 if re.sub(r"\d", "0", one) == re.sub(r"\d", "0", other) else ratio


def typicality(cell: Cell, grid: Grid) -> float:
    """How much its item's name resembles those of the fullest columns."""
    usual = [" ".join(column) for column, _ in grid.heights.most_common(5)]
    return fmean(SequenceMatcher(None, " ".join(cell[1]), name).ratio() for name in usual)
