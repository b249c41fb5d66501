"""Turn a table with several answers in a row into one with a row for each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from earmark_analysis.answers.matching import matching
from earmark_analysis.answers.odd_columns import refuse_odd_columns
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.answers.stray_rows import TOTALS
from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import Ambiguous, Cure, InputError, listing
from earmark_analysis.tables.limits import refuse_many_cells
from earmark_analysis.tables.patterns import Fields, in_two_ways, read_names


def from_wide(sheet: Sheet, pattern: str, spared: Collection[str], keep: Sequence[str]) -> Sheet:
    """Each column that fits `pattern` becomes rows, unless it is `spared` for another use."""
    file, headers = sheet.origin.name, [h for h in sheet.cells.columns if h not in spared]
    for name in read_names(sorted(sheet.origin.repeated), pattern).read:
        sheet.require(name)
    names = read_names(headers, pattern)
    for name, ways in names.unsettled.items():
        cause = f"{file}: the header {in_two_ways(name, ways)} Rename it if it holds answers."
        raise Ambiguous(cause, [Cure("If it holds none", "ignore", (name,))])
    totals = [name for name, fields in names.read.items() if _is_total(name, fields, keep)]
    if not (fitting := {name: own for name, own in names.read.items() if name not in totals}):
        raise InputError(f"{file}: no header fits {pattern}. The headers are: {listing(headers)}.")
    refuse_odd_columns(sheet, fitting, keep)
    if totals:
        sheet = sheet.telling(f"Columns of totals were left out: {joined(totals)}.")
    sheet = replace(sheet, cells=sheet.cells.drop(columns=totals))
    sheet = stacked(sheet, [{"answer": name} for name in fitting], list(fitting.values()))
    # Such a clip was not played to that listener, so this is no empty transcript or list of tags.
    return sheet.without(sheet.cells["answer"] == "", "from empty cells")


def stacked(sheet: Sheet, slots: Sequence[Mapping[str, str]], fields: Sequence[Fields]) -> Sheet:
    """A row for each slot of each row.

    A slot gives, for `answer` and any further new column, the header that its cell is under. Its
    `fields` give the texts of yet other new columns. All remaining columns are repeated.
    """
    cells, width = sheet.cells, len(slots)
    rest = cells.drop(columns=list({header for slot in slots for header in slot.values()}))
    for name in (*slots[0], *fields[0]):
        if taken := replace(sheet, cells=rest).find(name):
            cause = f"{sheet.origin.name}: '{name}' would come both from a column and from headers."
            raise Ambiguous(cause, [Cure("If the headers are right", "ignore", (taken,))])
    refuse_many_cells(sheet.origin.name, len(cells) * width, rest.shape[1] + len(fields[0]) + 1)
    rows = np.repeat(np.arange(len(cells)), width)
    new = {
        name: cells[[slot[name] for slot in slots]].to_numpy(object).ravel() for name in slots[0]
    }
    for name in fields[0]:
        new[name] = np.tile(np.array([own[name] for own in fields], object), len(cells))
    long = pd.concat([rest.iloc[rows].reset_index(drop=True), pd.DataFrame(new, dtype=str)], axis=1)
    headers = [slot["answer"] for slot in slots]
    places = sheet.places.iloc[rows].reset_index(drop=True)
    places["column"] = np.tile(np.array(headers, object), len(cells))
    # A column that does not belong is likeliest at either end.
    shown = headers if width < 10 else [*headers[:4], "…", *headers[-4:]]
    before = joined(f"{count(n, 'row')} {reason}" for reason, n in sheet.left_out.items())
    told = (
        *sheet.told,
        *([f"First, it left out {before}."] if before else []),
        f"{count(len(cells), 'row')} had answers in {count(width, 'column')} "
        f"({joined(shown, most=9)}), which made {count(len(long), 'row')} of one answer each.",
    )
    return Sheet(long, replace(sheet.origin, places=places), told)


def _is_total(header: str, fields: Fields, keep: Sequence[str]) -> bool:
    """By its whole name or its last field, as in a_mean, since a system may be called "mean"."""
    word = next(reversed(fields.values()), header)
    return (
        bool(TOTALS.fullmatch(word)) and word.casefold() != "max" and not matching([header], keep)
    )
