"""The columns that an analysis needs, and the checks on them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from earmark_analysis.answers.codes import refuse_codes_in
from earmark_analysis.answers.guessing import guess_columns
from earmark_analysis.answers.numbers import parse_numbers
from earmark_analysis.answers.sheet import Origin, Sheet, is_filled
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import ArgumentError, Cure, listing


@dataclass(frozen=True)
class Role:
    name: str
    #: An optional role is left out of the answers when its column is missing or wholly empty.
    optional: bool = False
    #: Whether a cell may be empty. It is then "", or NaN in a number, where a code may stand too.
    blank: bool = False
    number: bool = False
    #: The only values allowed, in lower case. They match in any case.
    choices: tuple[str, ...] = ()


def require_columns(sheet: Sheet, roles: Sequence[Role]) -> None:
    if absent := [r.name for r in roles if not r.optional and r.name not in sheet.cells]:
        headers = (sheet.origin.headers.get(name, name) for name in sheet.cells.columns)
        raise ArgumentError(
            f"{sheet.origin.name}: no column for {listing(absent)}. The columns are: "
            f"{listing(headers)}.",
            f"{_cure(sheet, absent, roles)} In Python, that is `columns=`."
            + "".join(f" {cure}" for cure in _reshapings(sheet, absent)),
            "columns",
        )


def _cure(sheet: Sheet, absent: Sequence[str], roles: Sequence[Role]) -> Cure:
    taken = {*sheet.origin.headers, *(role.name for role in roles)}
    guesses = guess_columns((name for name in sheet.cells.columns if name not in taken), absent)
    likely = joined(f"'{header}' holds the {role}" for role, header in guesses.items())
    when = f"If {likely}" if guesses else "To say which one it is"
    return Cure(when, "columns", tuple(f"{r}={guesses.get(r, 'HEADER')}" for r in absent))


def _reshapings(sheet: Sheet, absent: Sequence[str]) -> Iterator[Cure]:
    if "answer" in absent and sum("_" in header for header in sheet.cells.columns) > 3:
        yield Cure("If each clip has a column", "wide", ("{system}_{sentence}",))
    elif "answer" in absent and sheet.cells.shape[1] > 3:
        yield Cure("If each system has a column", "wide", ("{system}",))
        yield Cure("If each listener has a column", "wide", ("{listener}",))
    for name, cells in sheet.cells.head(1).items() if "system" in absent else ():
        if path := re.search(r"[/\\][^/\\]+(\.\w+)$", "".join(cells)):
            pattern = (
                f"{sheet.origin.headers.get(str(name), name)}={{system}}/{{sentence}}{path[1]}"
            )
            yield Cure("If a clip's folder names its system", "split", (pattern,))


def checked_answers(sheet: Sheet, roles: Sequence[Role]) -> pd.DataFrame:
    """The sheet with each role checked and converted, less the empty columns of other parts."""
    required = {role.name for role in roles if not role.optional}
    columns: dict[str, pd.Series[Any]] = {
        str(name): cells
        for name, cells in sheet.cells.items()
        if name in required or is_filled(cells)
    }
    for role in roles:
        if role.name in columns:
            columns[role.name] = checked_column(columns[role.name], role, sheet.origin)
    return pd.DataFrame(columns)


def checked_column(cells: "pd.Series[str]", role: Role, origin: Origin) -> "pd.Series[Any]":
    if not role.blank and (empty := cells.isin([""])).any():
        raise origin.error(cells[empty], "the cell is empty. Fill it in, or delete the row.")
    if role.number:
        numbers = parse_numbers(cells, origin)
        if role.blank:
            refuse_codes_in(numbers, origin)
        return numbers
    if role.choices:
        folded = cells.map({text: text.casefold() for text in cells.unique()}).astype(str)
        if (wrong := ~folded.isin(["", *role.choices])).any():
            raise origin.error(cells[wrong], f"{{}} is not one of: {listing(role.choices)}.")
        return folded
    return cells
