"""Keeps a cell that lies far from its table from costing gigabytes.

Calamine holds a sheet as the whole rectangle around its cells, at 32 bytes a place, and ends the
process if that does not fit in memory. So the rectangle is measured first, in the sheet's XML.
"""

import re
import shutil
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from string import ascii_uppercase
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from earmark_analysis.errors import InputError
from earmark_analysis.tables.limits import MOST_CELLS, MOST_ROWS, refuse_many_cells

#: A rectangle of up to this many places is cheap, however few of them are filled.
SMALL = 1_000_000
#: Closing the gaps of a sheet whose cells are scattered may still leave this many places.
MOST_SCATTERED = 20_000_000
_PLACES_A_CELL = 4

_ROW_NUMBER = re.compile(rb'<row r="(\d{1,7})"')
_TAG = re.compile(rb"<(?:\w+:)?(c|row)(?=[\s/>])([^<>]*)>")
_POSITION = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,7})(\d{1,10})["']""")
_ODS_ROW = re.compile(rb"<table:table(?: |-row\b([^<>]*)>)")
_ODS_REPEAT = re.compile(rb'-repeated="(\d{1,18})"')


class Shape(Enum):
    #: It may be mostly empty.
    GAPS = auto()
    MERGED_CELLS = auto()
    PLAIN = auto()


def shapes_in(book: ZipFile) -> set[Shape]:
    """Those of the sheets of an XLSX file."""
    return {_shape(book, name) for name in book.namelist() if _is_sheet(name)}


def _is_sheet(name: str) -> bool:
    return "worksheets/" in name.lower().replace("\\", "/") and not name.endswith(".rels")


def _shape(book: ZipFile, name: str) -> Shape:
    """A quick look, for sheets that are written in the usual way."""
    height, width, cells, shape = 1, 1, 0, Shape.PLAIN
    for piece in _pieces(book, name):
        height = max(height, max(map(int, _ROW_NUMBER.findall(piece)), default=1))
        cells += piece.count(b"</c>")
        if b"<mergeCell " in piece:
            shape = Shape.MERGED_CELLS
        if b":c>" in piece:
            return Shape.GAPS
        while outside := _cell_outside(len(str(height)), width).search(piece):
            if not outside[1] or _column_number(outside[1]) <= width:
                return Shape.GAPS
            # A little more, so that a wide table needs few searches.
            width = _column_number(outside[1]) * 5 // 4
    is_compact = height * width <= min(MOST_CELLS, max(SMALL, _PLACES_A_CELL * cells))
    return shape if is_compact else Shape.GAPS


@lru_cache(64)
def _cell_outside(digits: int, width: int) -> re.Pattern[bytes]:
    """Finds a cell beyond that column or those digits of a row, or one with no usual position."""
    last = _column_letters(width)
    columns = [f"[A-Z]{{1,{len(last) - 1}}}"] if len(last) > 1 else []
    for place, letter in enumerate(last):
        rest = len(last) - place - 1
        # "@" comes before "A", so that a range can stop short of any letter.
        columns.append(f"{last[:place]}[@-{chr(ord(letter) - bool(rest))}]{'[A-Z]' * rest}")
    inside = rf' r="(?:{"|".join(columns)})\d{{1,{digits}}}"'
    return re.compile(rf'<c(?!{inside})(?: r="([A-Z]{{1,3}})|[\s/>])'.encode())


def close_gaps(path: Path, book: ZipFile, out: IO[bytes]) -> None:
    """Copy an XLSX file without its empty rows, and with one empty column for each run of them.

    Column A of the copy holds the number that each row had.
    """
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as copy:
        for name in dict.fromkeys(book.namelist()):
            with copy.open(name, "w", force_zip64=True) as member:
                if _is_sheet(name):
                    member.writelines(_without_gaps(path, book, name))
                else:
                    with book.open(name) as original:
                        shutil.copyfileobj(original, member)


def _without_gaps(path: Path, book: ZipFile, name: str) -> Iterator[bytes]:
    rows, columns, cells = set(), set(), 0
    for _, tag, row, column in _filled_cells(book, name):
        if tag:
            rows.add(row)
            columns.add(column)
            cells += 1
    columns |= {column - 1 for column in columns if column > 1}
    refuse_many_cells(path, len(rows), len(columns))
    if rows and (
        max(rows) > MOST_ROWS
        or len(rows) * len(columns) > max(MOST_SCATTERED, _PLACES_A_CELL * cells)
    ):
        raise _scattered(path, max(rows), max(columns))
    new_rows = {row: number for number, row in enumerate(sorted(rows), 1)}
    letters = {old: _column_letters(new).encode() for new, old in enumerate(sorted(columns), 2)}
    written = bytearray()
    for before, tag, row, column in _filled_cells(book, name):
        written += before
        if not tag:
            yield bytes(written)
            written.clear()
            continue
        if row in rows:
            rows.remove(row)
            written += b'<c r="A%d"><v>%d</v></c>' % (new_rows[row], row)
        start, end = tag.string[tag.start() : tag.end(1)], _POSITION.sub(b"", tag[2])
        written += b'%b r="%b%d"%b>' % (start, letters[column], new_rows[row], end)


def _filled_cells(
    book: ZipFile, name: str
) -> Iterator[tuple[bytes, re.Match[bytes] | None, int, int]]:
    """The XML before each, its tag, its row and its column. No tag follows a piece's end."""
    row = column = 0
    for piece in _pieces(book, name):
        done = 0
        for tag in _TAG.finditer(piece):
            stated = _POSITION.search(tag[2])
            if tag[1] == b"row":
                row, column = int(stated[2]) if stated else row + 1, 0
                continue
            if stated:
                row, column = int(stated[2]), _column_number(stated[1])
            else:
                column += 1
            if not tag[2].endswith(b"/"):
                yield piece[done : tag.start()], tag, row, column
                done = tag.end()
        yield piece[done:], None, row, column


def _pieces(book: ZipFile, name: str) -> Iterator[bytes]:
    """A member's XML, about a megabyte at a time, and never cut within a tag."""
    with book.open(name) as member:
        rest = b""
        while more := member.read(2**20):
            piece = rest + more
            cut = piece.rfind(b"<")
            piece, rest = (piece[:cut], piece[cut:]) if cut > 0 else (piece, b"")
            yield piece
        yield rest


def refuse_scattered_ods(path: Path, xml: bytes) -> None:
    """An ODS file gives a run of equal rows or cells once, with how often it repeats."""
    tags = list(_ODS_ROW.finditer(xml))
    row = width = cells = 0
    for tag, end in zip(tags, [*(one.start() for one in tags[1:]), len(xml)], strict=False):
        if tag[1] is None:
            row = width = cells = 0
            continue
        row += max(map(int, _ODS_REPEAT.findall(tag[1])), default=1)
        if (last := xml.rfind(b"office:value-type", tag.end(), end)) >= 0:
            filled = xml[tag.end() : xml.find(b">", last)]
            written = filled.count(b"<table:")
            width = max(width, written + sum(int(n) - 1 for n in _ODS_REPEAT.findall(filled)))
            cells += written
            if row * width > min(MOST_CELLS, max(MOST_SCATTERED, _PLACES_A_CELL * cells)):
                raise _scattered(path, row, width)


def _scattered(path: Path, row: int, column: int) -> InputError:
    return InputError(
        f"{path}: a sheet reaches row {row:,} and column {_column_letters(column)}, and most of it "
        "is empty. Delete the cells that lie far from the table, or copy the table to a new file."
    )


@lru_cache(20_000)
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _column_letters(number: int) -> str:
    """As a spreadsheet names a column.

    >>> _column_letters(26), _column_letters(16384)
    ('Z', 'XFD')
    """
    before, last = divmod(number - 1, 26)
    return _column_letters(before) + ascii_uppercase[last] if number > 0 else ""
