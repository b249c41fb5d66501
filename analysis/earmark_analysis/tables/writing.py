"""Write CSV that a spreadsheet opens as it is meant, and never runs."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from types import NoneType
from typing import Any

# Text that already starts with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
#: In texts that each follow a null character.
_MAY_NEED_CARE = re.compile(rf"{_NEEDS_QUOTES.pattern}|\0{_FORMULA.pattern}")
_NUMBER = int, float
#: How much of a file is held back to see whether it needs a byte-order mark.
MOST_BYTES_HELD = 10 * 2**20


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula.

    >>> defuse("=1+1"), defuse("-2")
    ("'=1+1", '-2')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def restore(text: str) -> str:
    """Undo `defuse`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_csv(target: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Stream `rows` to `target` as UTF-8. None and NaN are empty; booleans are true and false."""
    with target.open("w", encoding="utf-8", newline="") as file:
        file.writelines(csv_chunks(columns, rows))


def csv_chunks(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The text of that file, a thousand rows at a time."""
    return map(_lines, chain(in_columns([columns]), in_columns(rows)))


def in_columns(rows: Iterable[Sequence[object]]) -> Iterator[list[Sequence[object]]]:
    """The columns of a thousand rows at a time. Cells of one kind are far quicker to convert."""
    remaining = iter(rows)
    while batch := list(islice(remaining, 1000)):
        yield list(zip(*batch, strict=True))


def _lines(columns: Sequence[Sequence[object]]) -> str:
    """As `csv` would write their rows, without looking at every character."""
    fields = list(map(_fields, columns))
    if len(fields) == 1:
        # Readers skip an empty line.
        fields = [[field or '""' for field in fields[0]]]
    return "\r\n".join(map(",".join, zip(*fields, strict=True))) + "\r\n"


def _fields(cells: Sequence[object]) -> Sequence[str]:
    texts = cell_texts(cells)
    if not _MAY_NEED_CARE.search("\0" + "\0".join(set(texts))):
        return texts
    field = cache(_field)
    return [t if isinstance(c, _NUMBER) else field(t) for c, t in zip(cells, texts, strict=True)]


def _field(text: str) -> str:
    text = defuse(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def cell_texts(cells: Sequence[Any]) -> Sequence[str]:
    """A column as a reader of the file gets it.

    >>> cell_texts([2, None, True, "=1"])
    ['2', '', 'true', '=1']
    """
    kinds = set(map(type, cells))
    if kinds == {str}:
        return cells
    if len(kinds) == 1:
        return list(map(_writer_of(*kinds), cells))
    writers = {kind: _writer_of(kind) for kind in kinds}
    return [writers[type(cell)](cell) for cell in cells]


def _writer_of(kind: type) -> Callable[[Any], str]:
    if issubclass(kind, bool | NoneType):
        return {True: "true", False: "false", None: ""}.__getitem__
    if issubclass(kind, float):
        return lambda number: str(number) if number == number else ""
    # Whole numbers repeat from row to row.
    return cache(str) if kind is int else str


def for_excel(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same file behind a byte-order mark, without which Excel does not take it for UTF-8.

    The mark spoils the first column's name in Python's `csv`, so a file of ASCII goes without,
    unless it is too long to wait for.
    """
    remaining, held, size = iter(chunks), [], 0
    for chunk in remaining:
        held.append(chunk)
        size += len(chunk)
        if not chunk.isascii() or size > MOST_BYTES_HELD:
            yield codecs.BOM_UTF8
            break
    yield from chain(held, remaining)


def mark_for_excel(path: Path) -> None:
    """Do that to a file that has just been written."""
    path.write_bytes(b"".join(for_excel([path.read_bytes()])))
