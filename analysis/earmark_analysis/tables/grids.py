"""Turn a file's bytes into grids of text: one for each sheet, or for each possible separator."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_analysis.tables.encodings import UTF_8
from earmark_analysis.tables.json_files import is_json, json_rows
from earmark_analysis.tables.praat_files import is_praat, praat_rows
from earmark_analysis.tables.text_files import read_text, split
from earmark_analysis.tables.workbooks import read_worksheets

SEPARATORS = ",;\t"
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows of stripped cells. `rows` starts afresh at each call."""

    rows: Callable[[], Iterator[list[str]]]
    #: How many rows may hold anything below a header.
    height: int
    separator: str = ""
    sheet: str = ""
    #: As people call it, such as "Windows-1252".
    encoding: str = UTF_8


def grids(path: Path, encoding: str = "") -> list[Grid]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check its name and folder.")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return [Grid(one.rows, len(one.cells), sheet=one.name) for one in read_worksheets(path)]
    text, lines, encoding = read_text(path, encoding)
    if is_json(text) or is_praat(text):
        rows = json_rows(path, text) if is_json(text) else praat_rows(path, text)
        return [Grid(partial(iter, rows), len(rows), encoding=encoding)]
    return [
        Grid(partial(split, path, text, mark), lines, separator=mark, encoding=encoding)
        for mark in SEPARATORS
    ]
