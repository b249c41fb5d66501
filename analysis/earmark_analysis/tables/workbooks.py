"""Read the sheets of an XLSX, XLS or ODS file."""

import tempfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from earmark_analysis.errors import InputError
from earmark_analysis.tables.limits import SAVE_AS
from earmark_analysis.tables.stray_cells import Shape, close_gaps, refuse_scattered_ods, shapes_in

MOST_UNPACKED_BYTES = 5 * 10**9
#: Real sheets pack 10 to 100 times. Any packing is allowed up to `_SMALL_BYTES`.
MOST_PACKING = 300
_SMALL_BYTES = 50 * 10**6
_DAMAGE = (OSError, EOFError, BadZipFile, zlib.error, RuntimeError, ValueError)


class _NumberTexts(dict[float, str]):
    """Answers repeat a few numbers, and writing each afresh would take a third of the time."""

    def __missing__(self, number: float) -> str:
        text = cell_text(number)
        if len(self) < 100_000:
            self[number] = text
        return text


@dataclass(frozen=True)
class Worksheet:
    name: str
    cells: Sequence[Sequence[Any]]
    #: Whether empty rows are left out, and each other row begins with its number.
    numbered: bool

    def rows(self) -> Iterator[list[str]]:
        done, numbers = 0, _NumberTexts()
        for row in self.cells:
            texts = [
                cell.strip()
                if type(cell) is str
                else numbers[cell]
                if type(cell) is float
                else cell_text(cell)
                for cell in row
            ]
            if self.numbered and texts[0]:
                number = int(texts.pop(0))
                yield from ([] for _ in range(number - done - 1))
                done = number
            yield texts


def read_worksheets(path: Path) -> list[Worksheet]:
    from python_calamine import CalamineError

    try:
        with path.open("rb") as file:
            is_zip = file.read(2) == b"PK"
        if not is_zip:
            return _worksheets(path, merged=True)
        with ZipFile(path) as book:
            _refuse_large(path, book)
            if "content.xml" in book.namelist():
                refuse_scattered_ods(path, book.read("content.xml"))
            if Shape.GAPS not in (shapes := shapes_in(book)):
                return _worksheets(path, merged=Shape.MERGED_CELLS in shapes)
            with tempfile.TemporaryFile() as copy:
                close_gaps(path, book, copy)
                copy.seek(0)
                return _worksheets(copy, numbered=True)
    except InputError:
        raise
    except BaseException as error:
        # Calamine panics at some damage, and the class of that exception cannot be imported.
        if isinstance(error, (CalamineError, *_DAMAGE)) or type(error).__name__ == "PanicException":
            message = f"{path}: cannot be read as a workbook ({error}). {SAVE_AS}"
            raise InputError(message) from error
        raise


def _refuse_large(path: Path, book: ZipFile) -> None:
    unpacked = sum(member.file_size for member in book.infolist())
    if unpacked > min(MOST_UNPACKED_BYTES, max(_SMALL_BYTES, MOST_PACKING * path.stat().st_size)):
        raise InputError(
            f"{path}: unpacks to {unpacked // 10**6:,} MB, which is too much for a workbook of its "
            'size. Save the table as "CSV UTF-8".'
        )


def _worksheets(
    source: Path | IO[bytes], *, numbered: bool = False, merged: bool = False
) -> list[Worksheet]:
    """Looking for `merged` cells makes calamine read a sheet twice."""
    from python_calamine import CalamineWorkbook

    sheets = []
    with CalamineWorkbook.from_object(source) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merged)
            cells = sheet.to_python(skip_empty_area=False)
            for (top, column), (bottom, _) in sheet.merged_cell_ranges if merged else ():
                _fill_down(cells, column, top, min(bottom, len(cells) - 1))
            sheets.append(Worksheet(name, cells, numbered))
    return sheets


def _fill_down(cells: list[list[Any]], column: int, top: int, bottom: int) -> None:
    """A cell merged downward holds for each of its rows. One merged across is a title."""
    for number in range(top + 1, bottom + 1):
        row = cells[number]
        if column >= len(row) or row[column] != "" or all(cell == "" for cell in row):
            break
        row[column] = cells[top][column]


def cell_text(value: object) -> str:
    """A cell as its author typed it: spreadsheets and data frames keep 4 as 4.0.

    >>> cell_text(4.0), cell_text(True)
    ('4', 'true')
    """
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip()
