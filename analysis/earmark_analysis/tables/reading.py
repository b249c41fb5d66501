"""Read a table as people save it: CSV, TSV, gzip or a workbook, with its text as typed."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_low

from earmark_analysis.errors import Ambiguous, Cure, InputError, listing, suggestion
from earmark_analysis.tables.grids import Grid, grids
from earmark_analysis.tables.limits import refuse_many_cells
from earmark_analysis.tables.writing import restore

ROWS_SEARCHED_FOR_HEADER = 40
_BOM = "\ufeff"


class EmptyFileError(InputError):
    pass


@dataclass(frozen=True)
class Table:
    columns: list[str]
    #: Stripped text, as many cells in each row as there are columns. Empty rows are left out.
    rows: list[list[str]]
    #: Each row's number as a spreadsheet shows it.
    row_numbers: list[int]
    #: Whether cells were separated by semicolons, so that a comma in a number is a decimal mark.
    decimal_comma: bool = False
    encoding: str = "UTF-8"
    #: How often the header came again, as it does where files were joined.
    further_headers: int = 0


@dataclass(frozen=True)
class _Header:
    grid: Grid
    number: int
    cells: list[str]
    names_found: int
    #: How well the rows agree with the header: their usual width, and how many are no wider.
    fit: tuple[int, int]


def read_table(path: Path, *, required: Sequence[str] = (), likely: Sequence[str] = ()) -> Table:
    """Read the table in `path`, refusing it if a `required` column is missing.

    Names match in any letter case. They and the `likely` ones find the header below a title.
    """
    header, *others = _best_headers(grids(path), path, [*required, *likely])
    if others:
        raise InputError(
            f"{_on_several_sheets(path, [header, *others])} "
            "Put their rows on one sheet, or save the one you mean as a file of its own."
        )
    table = _rows_below(path, header)
    present = Counter(name.casefold() for name in table.columns)
    for name in table.columns:
        if present[name.casefold()] > 1:
            raise InputError(
                f"{path}, row {header.number}: two columns are named '{name}'. Rename one."
            )
    for name in required:
        if name.casefold() not in present:
            raise InputError(
                f"{path}, row {header.number}: no column is named '{name}'. "
                f"{suggestion(name, table.columns)}"
            )
    return table


def read_sheets(
    path: Path, likely: Sequence[str], chosen: Callable[[str], bool] | None, encoding: str
) -> dict[str, Table]:
    """The tables on the `chosen` sheets, by name, or the only one. Headers may be repeated."""
    candidates = grids(path, encoding)
    if chosen and candidates[0].sheet:
        names = [grid.sheet for grid in candidates]
        if not (candidates := [grid for grid in candidates if chosen(grid.sheet)]):
            raise InputError(f"{path}: it has no such sheet. Its sheets are: {listing(names)}.")
    headers = _best_headers(candidates, path, likely, every=bool(chosen))
    if len(headers) > 1 and not chosen:
        cures = [Cure(f"To read {h.grid.sheet}", "sheets", (h.grid.sheet,)) for h in headers[:3]]
        cures.append(Cure("To read them all as one table", "sheets", ("*",)))
        raise Ambiguous(_on_several_sheets(path, headers), cures)
    return {header.grid.sheet: _rows_below(path, header) for header in headers}


def _on_several_sheets(path: Path, headers: Sequence[_Header]) -> str:
    return f"{path}: several sheets hold such a table ({listing(h.grid.sheet for h in headers)})."


def _best_headers(
    candidates: list[Grid], path: Path, likely: Sequence[str], *, every: bool = False
) -> list[_Header]:
    """One, unless several sheets have as many of the `likely` names. With `every`, none will do."""
    names = {name.casefold() for name in likely}
    headers = [header for grid in candidates if (header := _header_of(grid, names))]
    if not headers:
        for grid in candidates[:1]:
            next(filter(any, grid.rows()), None)  # Raises if a bad quote hid the first row.
        raise EmptyFileError(
            f"{path}: the file is empty. It needs a header row and a row per entry."
        )
    best = max(headers, key=lambda h: (h.names_found, h.fit))
    if not (best.grid.sheet and (best.names_found or every)):
        return [best]
    return [h for h in headers if h.names_found == best.names_found or (every and h.names_found)]


def _header_of(grid: Grid, names: set[str]) -> _Header | None:
    """The row with the most of `names`; among equals, the first that spans the table."""
    top: list[tuple[int, list[str]]] = []
    with suppress(InputError):  # Quotes look misplaced under the wrong separator.
        for number, row in islice(enumerate(grid.rows(), 1), ROWS_SEARCHED_FOR_HEADER):
            if any(row):
                top.append((number, row))
    if not top:
        return None
    usual_width = median_low(_width(row) for _, row in top)

    def found(row: list[str]) -> int:
        return len(names.intersection(cell.casefold() for cell in row))

    number, cells = max(top, key=lambda item: (found(item[1]), _width(item[1]) >= usual_width))
    width = _width(cells)
    fit = min(width, usual_width), sum(_width(row) <= width for _, row in top)
    return _Header(grid, number, cells[:width], found(cells), fit)


def _rows_below(path: Path, header: _Header) -> Table:
    width = len(header.cells)
    refuse_many_cells(path, header.grid.height, width)
    if "\0" in "".join(header.cells):
        raise _holds_nul(path, header.number)
    # In a workbook, what lies beyond an empty column is a note or a slip, and not of the table.
    unnamed = slice(width, None if header.grid.separator else width + 1)
    rows, numbers = [], []
    starts = {f"{mark}{name}" for name in header.cells if name for mark in ("", _BOM)}
    starts |= {f'{_BOM}"{name}"' for name in header.cells}
    further_headers, order = 0, list[int]()
    for number, row in islice(enumerate(header.grid.rows(), 1), header.number, None):
        if not any(row):
            continue
        if len(row) != width:
            if any(row[unnamed]):
                column = _width(row[: unnamed.stop])
                raise InputError(
                    f"{path}, row {number}, column {column}: '{row[column - 1]}' has no "
                    f"column name above it in row {header.number}. Name the column, or put "
                    "quotation marks around a cell that holds the separator."
                )
            row = row[:width] + [""] * (width - len(row))
        if not (text := "".join(row)):
            continue
        if "\0" in text:
            raise _holds_nul(path, number)
        if row[0] in starts and (own := _order_of_header(row, header.cells)) is not None:
            further_headers, order = further_headers + 1, own
            continue
        if order:
            row = [row[i] if i >= 0 else "" for i in order]
        rows.append(list(map(restore, row)) if "'" in text else row)
        numbers.append(number)
    columns = [restore(name) or f"column {i}" for i, name in enumerate(header.cells, 1)]
    decimal_comma, encoding = header.grid.separator == ";", header.grid.encoding
    return Table(
        columns, rows, numbers, decimal_comma, encoding=encoding, further_headers=further_headers
    )


def _order_of_header(row: list[str], names: list[str]) -> list[int] | None:
    """If `row` heads a further file: where each of `names` stands in it, or [] if as before."""
    row = [row[0].removeprefix(_BOM).strip('"'), *row[1:]]
    if row == names:
        return [] if len(names) > 1 else None
    own = [cell for cell in row if cell]
    # In a table of confusions, rows are named as columns are, but no row holds only names.
    if len(own) < 3 or len(set(own)) < len(own) or not set(own) <= set(names):
        return None
    return [row.index(name) if name in own else -1 for name in names]


def _holds_nul(path: Path, number: int) -> InputError:
    return InputError(f"{path}, row {number}: a cell holds a NUL character. Type it again.")


def _width(row: list[str]) -> int:
    return max((i for i, cell in enumerate(row, 1) if cell), default=0)
