"""Choose the rows that count: one part's test trials, from listeners who are analyzed."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.answers.roles import Role, checked_column
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import ArgumentError, InputError, listing, suggestion

#: Columns that mean the same in every paradigm.
SHARED_ROLES = ("part", "round", "group", "role", "analyzed", "reason", "excluded_by", "missed")
#: What became of each row's listener, where a study says so.
OUTCOME = "outcome of the listener"
TRIAL_ROLES = {"", "test", "practice", "check", "example", "reference"}
YES, NO = ("true", "yes", "1"), ("false", "no", "0")


@dataclass(frozen=True)
class Selection:
    kept: Sheet
    #: Every row of the part, with the column `analyzed` as booleans.
    given: pd.DataFrame
    #: How many rows were set aside for each kind of trial that is not a test.
    other_trials: Mapping[str, int]


def one_part(sheet: Sheet, part: str | None) -> tuple[str, Sheet]:
    """The part's name and rows. Parts ask different questions, so several are never pooled."""
    name = sheet.origin.name
    if sheet.cells.empty:
        raise InputError(f"{name}: there are no rows below the header.")
    if "part" not in sheet.cells:
        if part is not None:
            raise ArgumentError(f"{name}: there is no column 'part'.", "Leave out --part.", "part")
        return "", sheet
    parts = sheet.cells["part"].unique().tolist()
    if part is None:
        if len(parts) > 1:
            raise ArgumentError(
                f"{name} has several parts: {listing(parts)}.",
                "Choose one with --part, or in Python with `part=`.",
                "part",
            )
        return parts[0], sheet
    if part not in parts:
        raise InputError(f"{name}: no part is named '{part}'. {suggestion(part, parts)}")
    checked_column(sheet.cells["part"], Role("part"), sheet.origin)
    return part, sheet.where(sheet.cells["part"] == part)


def split_missed(sheet: Sheet) -> tuple[Sheet, pd.DataFrame | None]:
    """The answered trials, and in a speeded part, those whose deadline passed."""
    cells = sheet.cells
    if "missed" not in cells or not any(cells["missed"].array):
        return sheet, None
    role = Role("missed", blank=True, choices=YES + NO)
    missed = checked_column(cells["missed"], role, sheet.origin).isin(YES)
    return sheet.where(~missed), cells[missed]


def select(sheet: Sheet) -> Selection:
    cells = sheet.cells
    analyzed = pd.Series(True, index=cells.index)
    if "analyzed" in cells:
        flags = checked_column(cells["analyzed"], Role("analyzed", choices=YES + NO), sheet.origin)
        analyzed = flags.isin(YES)
    test = pd.Series(True, index=cells.index)
    other_trials: dict[str, int] = {}
    if "role" in cells:
        kinds = cells["role"].str.casefold()
        # Someone else's file may use the word otherwise, as in "teacher" and "student".
        if kinds.eq("test").any() or set(kinds.unique()) <= TRIAL_ROLES:
            test = kinds.isin(["", "test"])
            other_trials = {str(kind): n for kind, n in kinds[~test].value_counts().items()}
    return Selection(
        sheet.where(analyzed & test), cells.assign(analyzed=analyzed)[test], other_trials
    )
