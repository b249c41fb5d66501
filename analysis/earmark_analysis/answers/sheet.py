"""A table of answers as text, which remembers where each cell came from and what was done to it."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from earmark_analysis.errors import Ambiguous, Cure, InputError, suggestion
from earmark_analysis.tables.workbooks import cell_text


@dataclass(frozen=True, eq=False)
class Origin:
    """Where answers came from, for messages."""

    name: str
    #: The header that the file gives each renamed column.
    headers: Mapping[str, str] = field(default_factory=dict)
    decimal_comma: bool = False
    #: Each row's `file` and `row`, and in a wide table its answer's `column`. Without this, a
    #: frame's index holds its row numbers.
    places: pd.DataFrame | None = None
    #: The names that several columns had, case-folded. Those are now "Other (1)" and "Other (2)".
    repeated: frozenset[str] = frozenset()
    #: Whether every value is meant as it stands, as in a study's own answers. None is then doubted.
    exact: bool = False
    #: In any other file, the values that the researcher says are meant.
    kept: Sequence[str] = ()

    def error(self, bad: "pd.Series[Any]", cause: str, *cures: Cure) -> InputError:
        """An error at the first of the `bad` cells, in which `{}` stands for that cell's text."""
        place: dict[str, Any] = {"file": self.name, "row": bad.index[0]}
        if self.places is not None:
            place = {str(key): one for key, one in self.places.loc[bad.index[0]].items()}
        own = place.get("column") if bad.name == "answer" else None
        column = own or self.headers.get(str(bad.name), bad.name)
        others = len(bad) - 1
        more = f" The same goes for {others:,} more row{'s' * (others > 1)}." if others else ""
        cause = cause.replace("{}", f"'{cell_text(bad.iloc[0])[:80]}'", 1)
        fact = f"{place['file']}, row {place['row']}, column '{column}': {cause}{more}"
        return Ambiguous(fact, cures) if cures else InputError(fact)


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame
    origin: Origin
    #: Whole sentences on what reading has done so far.
    told: tuple[str, ...] = ()
    #: How many rows it has left out, by a reason that can follow "2 rows", as "with no answer".
    left_out: Mapping[str, int] = field(default_factory=dict)

    def where(self, keep: "pd.Series[bool]") -> "Sheet":
        return replace(self, cells=self.cells[keep])

    def without(self, rows: "pd.Series[bool]", reason: str) -> "Sheet":
        """Leave those rows out, and count them."""
        if not (number := int(rows.sum())):
            return self
        left_out = {**self.left_out, reason: self.left_out.get(reason, 0) + number}
        return replace(self, cells=self.cells[~rows], left_out=left_out)

    def telling(self, sentence: str) -> "Sheet":
        return replace(self, told=(*self.told, sentence))

    def with_columns(self, columns: Mapping[str, Any]) -> "Sheet":
        return replace(self, cells=self.cells.assign(**columns))

    @property
    def places(self) -> pd.DataFrame:
        """Each row's `file` and `row`."""
        if self.origin.places is not None:
            return self.origin.places.loc[self.cells.index]
        return pd.DataFrame({"file": self.origin.name, "row": self.cells.index}, self.cells.index)

    def find(self, name: str) -> str | None:
        """The header that `name` is in any letter case."""
        folded = as_text(name).casefold()
        # The last, so that "system" wins over "System" where a data frame has both.
        found = max((one for one in self.cells.columns if one.casefold() == folded), default=None)
        if found is None and folded in self.origin.repeated:
            raise InputError(f"{self.origin.name}: two columns are named '{name}'. Rename one.")
        return found

    def require(self, name: str) -> str:
        if (header := self.find(name)) is None:
            cure = suggestion(name, self.cells.columns)
            raise InputError(f"{self.origin.name}: no column is named '{name}'. {cure}")
        return header

    def named(self, roles: Sequence[str], columns: Mapping[str, str]) -> "Sheet":
        """Give columns their roles' names: as `columns` says, or else by name in any case."""
        headers = {}
        for typed, header in columns.items():
            if (role := typed.strip().casefold()) not in roles:
                raise InputError(f"'{typed}' is not a role here. {suggestion(typed, roles)}")
            headers[role] = self.require(header)
        chosen = set(headers.values())
        for role in roles:
            if role not in headers and (own := self.find(role)) and own not in chosen:
                headers[role] = own
        cells = {role: self.cells[header] for role, header in headers.items()}
        for header in self.cells.columns:
            if header not in headers.values():
                name = f"stimulus_{header}" if header.casefold() in roles else header
                cells.setdefault(name, self.cells[header])
        return replace(
            self, cells=pd.DataFrame(cells), origin=replace(self.origin, headers=headers)
        )


def sheet_from_frame(frame: pd.DataFrame, origin: Origin, row_numbers: Sequence[int]) -> Sheet:
    headers = [as_text(header) for header in frame.columns]
    repeats = pd.Series(headers).duplicated(keep=False).tolist()
    columns, seen = {}, dict[str, int]()
    for header, repeated, (_, column) in zip(headers, repeats, frame.items(), strict=True):
        try:
            codes, values = pd.factorize(column)
        except TypeError as error:
            raise InputError(
                f"{origin.name}, column '{header}': a cell holds a list. Join its items with |."
            ) from error
        if repeated:
            seen[header] = seen.get(header, 0) + 1
            header = f"{header} ({seen[header]})"
        # A missing cell has the code -1, and so takes the empty text at the end.
        columns[header] = np.array([*map(as_text, values.tolist()), ""], dtype=object)[codes]
    cells = pd.DataFrame(columns, index=pd.Index(np.asarray(row_numbers, int)), dtype=str)
    return Sheet(cells, replace(origin, repeated=frozenset(map(str.casefold, seen))))


def is_filled(cells: "pd.Series[str]") -> bool:
    """Whether any of them has text."""
    return any(np.asarray(cells))


def as_text(value: object) -> str:
    # macOS stores é as e plus an accent; both spellings are one name.
    return unicodedata.normalize("NFC", value.strip() if type(value) is str else cell_text(value))
