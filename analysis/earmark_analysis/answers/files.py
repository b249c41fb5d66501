"""One sheet from a data frame, a file, several files or a folder."""

import gc
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import pandas as pd

from earmark_analysis.answers.sheet import Origin, Sheet, sheet_from_frame
from earmark_analysis.answers.stray_rows import without_stray_rows
from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import InputError, listing
from earmark_analysis.tables.encodings import UTF_8, encoding_warnings
from earmark_analysis.tables.grids import WORKBOOK_SUFFIXES
from earmark_analysis.tables.limits import MOST_FILES, refuse_many_cells
from earmark_analysis.tables.ordering import natural_order
from earmark_analysis.tables.reading import Table, read_table

Responses = pd.DataFrame | str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".json", ".resultsmfc", *WORKBOOK_SUFFIXES}


@dataclass(frozen=True)
class Gathered:
    sheet: Sheet
    #: What was read, such as "14 rows of answers.csv".
    source: str
    #: Each file's headers. A data frame has none.
    headers: Mapping[str, Sequence[str]]


def gather(responses: Responses, likely: Sequence[str]) -> Gathered:
    """The `likely` headers tell a table's header from a title above it."""
    if isinstance(responses, pd.DataFrame):
        sheet = sheet_from_frame(responses, Origin("The data frame"), range(len(responses)))
        return Gathered(sheet, f"{count(len(responses), 'row')} of a data frame", {})
    paths = paths_of(responses)
    sheets, encodings, rows = {}, dict[str, list[str]](), 0
    for path in paths:
        with _collector_paused():
            table = read_table(path, likely=likely, unique=False)
            rows += len(table.rows) + table.further_headers
            refuse_many_cells(path, rows, len(table.columns))
            if table.encoding not in encodings:
                texts = chain(table.columns, *table.rows) if table.encoding != UTF_8 else ()
                encodings[table.encoding] = encoding_warnings(path.name, table.encoding, texts)
            sheets[str(path)] = _sheet_of(path, table)
            del table
    whole = _stacked(sheets) if len(sheets) > 1 else sheets[str(paths[0])]
    names = joined((path.name for path in paths), most=3)
    source = f"{count(rows, 'row')} of " + (
        f"{len(paths):,} files ({names})" if paths[1:] else names
    )
    if others := sorted(encodings.keys() - {UTF_8}):
        source += f", in {joined(others)},"
        whole = replace(whole, told=(*chain(*encodings.values()), *whole.told))
    headers = {name: list(one.cells.columns) for name, one in sheets.items() if len(one.cells)}
    return Gathered(whole, source, headers)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A list for each row would wake the garbage collector for a third of the time, in vain."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def paths_of(responses: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]) -> list[Path]:
    """The files that are named, and the tables in the folders that are. Each comes once."""
    given = [responses] if isinstance(responses, str | os.PathLike) else responses
    paths = [file for path in map(Path, given) for file in _files_in(path)]
    if not paths:
        raise InputError("Name a file of answers.")
    if len(paths) > MOST_FILES:
        raise InputError(f"There are {len(paths):,} files, and the most is {MOST_FILES:,}.")
    return list({path.resolve(): path for path in paths}.values())


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Some tools give each listener a folder. Excel's lock files begin with ~.
    for pattern in ("[!.~]*", "[!.]*/[!.~]*"):
        if files := [f for f in path.glob(pattern) if f.suffix.lower() in SUFFIXES and f.is_file()]:
            return sorted(files, key=lambda file: natural_order(str(file)))
    raise InputError(
        f"{path}: the folder holds no table. Those end in {listing(sorted(SUFFIXES))}."
    )


def _sheet_of(path: Path, table: Table) -> Sheet:
    _refuse_headless(path, table.columns)
    spellings: dict[str, str] = {}
    headers = [spellings.setdefault(name.casefold(), name) for name in table.columns]
    frame = pd.DataFrame(table.rows, columns=headers, dtype=object)
    origin = Origin(str(path), decimal_comma=table.decimal_comma)
    sheet = sheet_from_frame(frame, origin, table.row_numbers)
    if table.further_headers:
        sheet = replace(sheet, left_out={"repeating the header": table.further_headers})
    return without_stray_rows(sheet)


def _refuse_headless(path: Path, headers: list[str]) -> None:
    """Columns may be numbered, but then they count upward."""
    if all(re.fullmatch(r"[-+]?\d+([.,]\d+)?", name) for name in headers):
        numbers = [int(name) for name in headers if name.isdigit()]
        if len(headers) == 1 or len(numbers) < len(headers) or numbers != sorted(set(numbers)):
            raise InputError(
                f"{path}: the header is missing. The first row holds only numbers "
                f"({listing(headers, 4)}). Add a row above it that names each column."
            )


def _stacked(sheets: Mapping[str, Sheet]) -> Sheet:
    spellings: dict[str, str] = {}
    frames, left_out = [], dict[str, int]()
    for sheet in sheets.values():
        frames.append(sheet.cells.rename(columns=lambda h: spellings.setdefault(h.casefold(), h)))
        for reason, number in sheet.left_out.items():
            left_out[reason] = left_out.get(reason, 0) + number
    cells = pd.concat(frames, keys=list(sheets), names=["file", "row"]).fillna("").astype(str)
    origins = [sheet.origin for sheet in sheets.values()]
    origin = Origin(
        _common_name(sheets),
        decimal_comma=all(one.decimal_comma for one in origins),
        places=cells.index.to_frame(index=False),
        repeated=frozenset().union(*(one.repeated for one in origins)),
    )
    whole = Sheet(cells.reset_index(drop=True), origin, left_out=left_out)
    if empty := [Path(name).name for name, sheet in sheets.items() if sheet.cells.empty]:
        whole = whole.telling(f"There were no rows in {joined(empty)}.")
    return whole


def _common_name(files: Iterable[str]) -> str:
    folders = {Path(file).absolute().parent for file in files}
    return (str(folders.pop()) if len(folders) == 1 else "") or "The files"


def require_in_each_file(gathered: Gathered, headers: Iterable[str]) -> None:
    """A file that calls a column otherwise would seem to hold nothing but skipped answers."""
    known = {file: set(map(str.casefold, own)) for file, own in gathered.headers.items()}
    for header in headers:
        lacking = [file for file, own in known.items() if header.casefold() not in own]
        if 0 < len(lacking) < len(known):
            raise InputError(
                f"{listing(lacking, 5)}: no column is named '{header}', as one is in the other "
                "files. Give it that name, or leave out the files that hold no answers."
            )
