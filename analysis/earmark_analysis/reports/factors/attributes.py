"""The values of the attributes that `by` names, and whether groups are what they tell apart."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from earmark_analysis.paradigms.base import Analysis
from earmark_analysis.paradigms.two_way import Crosses

SIDES = ("first", "second")


def attributes(analysis: Analysis[Any]) -> dict[str, "pd.Series[str]"]:
    """Each answer's value of each, which is "" for none. An unknown name is refused."""
    names = analysis.options.by if isinstance(analysis, Crosses) else ()
    found = {name: _values(analysis, name) for name in names}
    # Labels are broken down by the system too, which is no second factor.
    labeled = bool(analysis.label_columns)
    return {name: own for name, own in found.items() if not (labeled and own.name == "system")}


def possible_columns(cells: pd.DataFrame, name: str) -> list[str]:
    """Those that may hold the attribute, before any analysis has checked the name."""
    names = [f"{side}{name}".casefold() for side in ("", *(f"{side}_" for side in SIDES))]
    return [column for column in cells.columns if column.casefold() in names]


def columns_of(analysis: Analysis[Any], name: str) -> list[str]:
    """The column of that name, or else its columns for the two clips of a trial."""
    columns = {str(column).casefold() for column in analysis.answers.columns}
    sides = [f"{side}_{name}".casefold() for side in SIDES]
    paired = name.casefold() not in columns and columns.issuperset(sides)
    return [str(analysis.column(one).name) for one in (sides if paired else [name])]


def _values(analysis: Analysis[Any], name: str) -> "pd.Series[str]":
    """A trial of two clips has the value of both, or both their values, as in "female + male"."""
    a, *others = (analysis.answers[column].astype(str) for column in columns_of(analysis, name))
    if not others:
        return a
    (b,) = others
    low, high = a.where(a < b, b), b.where(a < b, a)
    return high.where((low == high) | (low == ""), low + " + " + high).rename(name)


def follows_groups(values: "pd.Series[str]", groups: Sequence[Analysis[Any]]) -> bool:
    """Whether there are several groups, and none has more than one of these values."""
    own = (values[group.answers.index] for group in groups)
    return len(groups) > 1 and all(one[one != ""].nunique() < 2 for one in own)


def together(whole: Analysis[Any], groups: Sequence[Analysis[Any]]) -> Analysis[Any]:
    """The groups as one analysis. The same name in two groups is two people."""

    def apart(rows: pd.DataFrame) -> pd.DataFrame:
        people = rows.groupby(["group", "listener"]).ngroup().astype(str)
        return rows.assign(listener=people + " " + rows["group"])

    joined = whole.on(apart(pd.concat([group.answers for group in groups])))
    if screened_out := [group.screened_out for group in groups if len(group.screened_out)]:
        others = apart(pd.concat(screened_out))
        joined.screened_out = others.assign(listener="screened " + others["listener"])
    return joined
