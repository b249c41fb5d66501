"""Write CSV that a spreadsheet opens as it is meant, and never runs."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

# Text that already starts with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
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
    remaining = chain([columns], rows)
    while batch := list(islice(remaining, 1000)):
        text = io.StringIO()
        # Shortcuts for the commonest cells. Texts repeat from row to row.
        quick: dict[type, Callable[[Any], str]] = {str: cache(defuse), int: str}
        csv.writer(text).writerows([quick.get(type(c), _cell)(c) for c in row] for row in batch)
        yield text.getvalue()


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


def _cell(value: object) -> str:
    if isinstance(value, str):
        return defuse(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return str(value) if value == value else ""
    return "" if value is None else defuse(str(value))
