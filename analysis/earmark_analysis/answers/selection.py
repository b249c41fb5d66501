"""Choose the rows that count: one part's test trials, from listeners who are analyzed."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.answers.roles import Role, checked_column
from earmark_analysis.answers.sheet import Sheet, is_filled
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
    if "part" not in sheet.cells or sheet.cells.empty:
        if part is not None and len(sheet.cells):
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
    return part, sheet.without(sheet.cells["part"] != part, "of other parts")


def missed(sheet: Sheet) -> "pd.Series[bool]":
    """The trials whose deadline passed."""
    if "missed" not in sheet.cells:
        return pd.Series(False, index=sheet.cells.index)
    role = Role("missed", blank=True, choices=YES + NO)
    return checked_column(sheet.cells["missed"], role, sheet.origin).isin(YES)


def split_missed(sheet: Sheet) -> tuple[Sheet, pd.DataFrame | None]:
    """The answered trials, and in a speeded part, those whose deadline passed."""
    if "missed" not in sheet.cells or not is_filled(sheet.cells["missed"]):
        return sheet, None
    late = missed(sheet)
    return sheet.where(~late), sheet.cells[late]


def tested(sheet: Sheet) -> "pd.Series[bool]":
    """The rows whose answers an analysis will get."""
    return _analyzed(sheet) & _test_trials(sheet) & ~missed(sheet)


def select(sheet: Sheet) -> Selection:
    cells, analyzed, test = sheet.cells, _analyzed(sheet), _test_trials(sheet)
    kinds = {} if test.all() else cells["role"][~test].str.casefold().value_counts().to_dict()
    return Selection(
        sheet.where(analyzed & test),
        cells.assign(analyzed=analyzed)[test],
        {str(kind): n for kind, n in kinds.items()},
    )


def _analyzed(sheet: Sheet) -> "pd.Series[bool]":
    if "analyzed" not in sheet.cells:
        return pd.Series(True, index=sheet.cells.index)
    role = Role("analyzed", choices=YES + NO)
    return checked_column(sheet.cells["analyzed"], role, sheet.origin).isin(YES)


def _test_trials(sheet: Sheet) -> "pd.Series[bool]":
    if "role" in sheet.cells:
        kinds = sheet.cells["role"].str.casefold()
        # Someone else's file may use the word otherwise, as in "teacher" and "student".
        if kinds.eq("test").any() or set(kinds.unique()) <= TRIAL_ROLES:
            return kinds.isin(["", "test"])
    return pd.Series(True, index=sheet.cells.index)
