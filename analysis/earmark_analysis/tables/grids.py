"""Turn a file's bytes into grids of text: one for each sheet, or for each possible separator."""

import csv
import gzip
import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from earmark_analysis.errors import InputError

LARGEST_MEGABYTES = 500
SEPARATORS = ",;\t"
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
SAVE_AS = 'Save it as XLSX, or as "CSV UTF-8".'


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows of stripped cells. `rows` starts afresh at each call."""

    rows: Callable[[], Iterator[list[str]]]
    separator: str = ""
    sheet: str = ""


def grids(path: Path) -> list[Grid]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check its name and folder.")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _sheets(path)
    text = _text(path)
    return [Grid(partial(_split, path, text, mark), separator=mark) for mark in SEPARATORS]


def _text(path: Path) -> str:
    limit = LARGEST_MEGABYTES * 2**20
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({error}). {SAVE_AS}") from error
    if len(content) > limit:
        raise InputError(f"{path}: holds over {LARGEST_MEGABYTES} MB of text. Split it by part.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        row = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, row {row}: this is not UTF-8 text. {SAVE_AS}") from error
    if "\0" in text:
        row = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, row {row}: a NUL character, so not plain UTF-8 text. {SAVE_AS}")
    return text


def _split(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    # Strict, since an unclosed quote would otherwise swallow every later row.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    done = 0
    try:
        for row in reader:
            yield list(map(str.strip, row))
            done += 1
    except csv.Error as error:
        raise InputError(
            f"{path}, row {done + 1}: a quotation mark is not closed where its cell ends "
            f"({error}). Close it, or double it if it belongs to the text."
        ) from error


def _sheets(path: Path) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
            }
    except (CalamineError, OSError) as error:
        raise InputError(f"{path}: cannot be read as a workbook ({error}). {SAVE_AS}") from error
    return [Grid(partial(_as_typed, cells), sheet=name) for name, cells in sheets.items()]


def _as_typed(cells: Sequence[Sequence[object]]) -> Iterator[list[str]]:
    return ([cell_text(value) for value in row] for row in cells)


def cell_text(value: object) -> str:
    """A cell as its author typed it: spreadsheets and data frames keep 4 as 4.0.

    >>> cell_text(4.0), cell_text(True)
    ('4', 'true')
    """
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()
