"""Read CSV and TSV files, gzipped or not."""

import csv
import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_analysis.tables.encodings import UTF_8, as_utf8
from earmark_analysis.tables.json_files import is_json
from earmark_analysis.tables.limits import MOST_COLUMNS, MOST_ROWS, SAVE_AS

LARGEST_MEGABYTES = 500
_MEGABYTE = 2**20


def read_text(path: Path, named: str) -> tuple[bytes, int, str]:
    """The file's text as UTF-8, how many lines it has, and the name of its own encoding.

    That is the `named` one, if any is.
    """
    content, lines, holds_json = io.BytesIO(), 0, False
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while piece := file.read(_MEGABYTE):
                breaks = _breaks(piece)
                holds_json = holds_json if content.tell() else is_json(piece)
                if not breaks and len(piece) == _MEGABYTE and not holds_json:
                    raise InputError(f"{path}, row {lines + 1}: it is over 1 MB long. {_shorten()}")
                content.write(piece)
                lines += breaks
                _refuse_large(path, content.tell(), lines)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({error}). {SAVE_AS}") from error
    text, encoding = as_utf8(content.getvalue(), str(path), SAVE_AS, named)
    if encoding != UTF_8:
        lines = _breaks(text)
        _refuse_large(path, len(text), lines)
    _refuse_nul(path, text)
    return text, lines, encoding


def _breaks(text: bytes) -> int:
    return max(text.count(mark) if mark in text else 0 for mark in (b"\n", b"\r"))


def _refuse_large(path: Path, size: int, lines: int) -> None:
    if size > LARGEST_MEGABYTES * _MEGABYTE:
        raise InputError(f"{path}: holds over {LARGEST_MEGABYTES} MB of text. Split it by part.")
    if lines > MOST_ROWS:
        raise InputError(
            f"{path}: has over {MOST_ROWS:,} rows, counting empty ones. "
            "Delete the empty rows, or split it by part."
        )


def _refuse_nul(path: Path, text: bytes) -> None:
    if b"\0" in text:
        row = text.count(b"\n", 0, text.index(b"\0")) + 1
        raise InputError(f"{path}, row {row}: a NUL character, so not plain text. {SAVE_AS}")


def split(path: Path, text: bytes, separator: str) -> Iterator[list[str]]:
    done = 0
    try:
        for row in _reader(_lines(text), separator):
            done += 1
            if len(row) > MOST_COLUMNS:
                raise InputError(
                    f"{path}, row {done}: has over {MOST_COLUMNS:,} columns, counting empty ones. "
                    "Delete those that you do not need."
                )
            yield list(map(str.strip, row))
    except csv.Error as error:
        if _quotes_are_closed(text, separator, done):
            raise InputError(f"{path}, row {done + 1}: a cell is too long. {_shorten()}") from error
        raise InputError(
            f"{path}, row {done + 1}: a quotation mark is not closed where its cell ends. "
            "Close it, or double it if it belongs to the text."
        ) from error


def _lines(text: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", newline="")


def _reader(lines: io.TextIOWrapper, separator: str) -> Iterator[list[str]]:
    # Strict, since an unclosed quote would otherwise swallow every later row.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _quotes_are_closed(text: bytes, separator: str, rows_before: int) -> bool:
    """In the row that failed. An unclosed quote also ends as a cell that is too long."""
    lines = _lines(text)
    deque(islice(_reader(lines, separator), rows_before), maxlen=0)
    cell = rf' *+(?:"(?:[^"]++|"")*+"|(?!")[^{separator}\r\n]*+)'
    return bool(re.match(rf"{cell}(?:{separator}{cell})*+(?:[\r\n]|\Z)", lines.read()))


def _shorten() -> str:
    return f"A cell may hold {csv.field_size_limit():,} characters. Shorten it."
