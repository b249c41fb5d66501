"""A table of answers as text, which remembers where each cell came from."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.tables.reading import read_table
from earmark_analysis.tables.workbooks import cell_text


@dataclass(frozen=True)
class Origin:
    """Where answers came from, for messages. A frame's index holds its row numbers."""

    name: str
    #: The header that the file gives each renamed column.
    headers: Mapping[str, str] = field(default_factory=dict)
    decimal_comma: bool = False

    def error(self, bad: "pd.Series[Any]", cause: str) -> InputError:
        """An error at the first of the `bad` cells, in which `{}` stands for that cell's text."""
        column = self.headers.get(str(bad.name), bad.name)
        others = len(bad) - 1
        more = f" The same goes for {others:,} more row{'s' * (others > 1)}." if others else ""
        cause = cause.replace("{}", f"'{cell_text(bad.iloc[0])[:80]}'", 1)
        return InputError(f"{self.name}, row {bad.index[0]}, column '{column}': {cause}{more}")


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame
    origin: Origin

    def where(self, keep: "pd.Series[bool]") -> "Sheet":
        return replace(self, cells=self.cells[keep])

    def named(self, roles: Sequence[str], columns: Mapping[str, str]) -> "Sheet":
        """Give columns their roles' names: as `columns` says, or else by name in any case."""
        # Sorted, so that "system" wins over "System" where a data frame has both.
        present = {header.casefold(): header for header in sorted(self.cells.columns)}
        headers = {}
        for typed, header in columns.items():
            if (role := typed.strip().casefold()) not in roles:
                raise InputError(f"'{typed}' is not a role here. {suggestion(typed, roles)}")
            if (folded := _text(header).casefold()) not in present:
                raise InputError(
                    f"{self.origin.name}: no column is named '{header}'. "
                    f"{suggestion(header, present.values())}"
                )
            headers[role] = present[folded]
        chosen = set(headers.values())
        for role in roles:
            if role in present and present[role] not in chosen:
                headers.setdefault(role, present[role])
        cells = {role: self.cells[header] for role, header in headers.items()}
        for header in self.cells.columns:
            if header not in headers.values():
                name = f"stimulus_{header}" if header.casefold() in roles else header
                cells.setdefault(name, self.cells[header])
        return Sheet(pd.DataFrame(cells), replace(self.origin, headers=headers))


def sheet_from_file(path: Path, likely: Sequence[str]) -> Sheet:
    table = read_table(path, likely=likely)
    frame = pd.DataFrame(table.rows, columns=table.columns, dtype=object)
    origin = Origin(str(path), decimal_comma=table.decimal_comma)
    return Sheet(_as_text(frame, table.row_numbers, origin), origin)


def sheet_from_frame(frame: pd.DataFrame, name: str, first_row: int) -> Sheet:
    origin = Origin(name)
    return Sheet(_as_text(frame, range(first_row, first_row + len(frame)), origin), origin)


def _as_text(frame: pd.DataFrame, row_numbers: Sequence[int], origin: Origin) -> pd.DataFrame:
    columns = {}
    for header, column in frame.items():
        if _text(header) in columns:
            raise InputError(f"{origin.name}: two columns are named '{header}'. Rename one.")
        try:
            codes, values = pd.factorize(column)
        except TypeError as error:
            raise InputError(
                f"{origin.name}, column '{header}': a cell holds a list. Join its items with |."
            ) from error
        # A missing cell has the code -1, and so takes the empty text at the end.
        columns[_text(header)] = np.array([*map(_text, values.tolist()), ""], dtype=object)[codes]
    return pd.DataFrame(columns, index=pd.Index(row_numbers), dtype=str)


def _text(value: object) -> str:
    # macOS stores é as e plus an accent; both spellings are one name.
    return unicodedata.normalize("NFC", cell_text(value))
