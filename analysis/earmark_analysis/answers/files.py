"""One sheet from a data frame, a file, several files or a folder."""

import gc
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import pandas as pd

from earmark_analysis.answers.matching import matching
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Origin, Sheet, sheet_from_frame
from earmark_analysis.answers.stray_rows import without_stray_rows
from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import Ambiguous, Cure, InputError, listing
from earmark_analysis.tables.encodings import UTF_8, EncodingError, encoding_warnings
from earmark_analysis.tables.grids import WORKBOOK_SUFFIXES
from earmark_analysis.tables.limits import MOST_FILES, refuse_many_cells
from earmark_analysis.tables.ordering import natural_order
from earmark_analysis.tables.reading import EmptyFileError, Table, read_sheets

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
Responses = pd.DataFrame | Paths
SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".json", ".resultsmfc", *WORKBOOK_SUFFIXES}
_NAME_IT = ", or name its encoding, as in --encoding GBK or --encoding Windows-1250"


@dataclass(frozen=True)
class Gathered:
    sheet: Sheet
    #: What was read, such as "14 rows of answers.csv".
    source: str
    #: Each file's headers. A data frame has none.
    headers: Mapping[str, Sequence[str]]


def gather(responses: Responses, likely: Sequence[str], reading: Reading) -> Gathered:
    """The `likely` headers tell a table's header from a title."""
    if isinstance(responses, pd.DataFrame):
        sheet = sheet_from_frame(responses, Origin("The data frame"), range(len(responses)))
        return Gathered(sheet, f"{count(len(responses), 'row')} of a data frame", {})
    paths = paths_of(responses)
    with _collector_paused():
        sheets, encodings = _read(paths, likely, reading)
    others = _other_tables(sheets, likely, named=_as_paths(responses))
    sheets = {name: sheet for name, sheet in sheets.items() if name not in others}
    whole = _stacked(sheets) if len(sheets) > 1 else next(iter(sheets.values()))
    root = os.path.commonpath([path.absolute().parent for path in paths])
    names = joined((os.path.relpath(name, root) for name in sheets), most=3)
    rows = count(len(whole.cells) + sum(whole.left_out.values()), "row")
    source = f"{rows} of " + (f"{len(sheets):,} tables ({names})" if len(sheets) > 1 else names)
    if encodings:
        source += f" in {joined(sorted(encodings))}"
        whole = replace(whole, told=(*chain(*encodings.values()), *whole.told))
    if others:
        names = joined(os.path.relpath(name, root) for name in others)
        whole = whole.telling(
            f"It passed over {names}, whose columns are not those of the answers."
        )
    headers = {name: list(one.cells.columns) for name, one in sheets.items() if len(one.cells)}
    return Gathered(whole, source, headers)


def _read(
    paths: Sequence[Path], likely: Sequence[str], reading: Reading
) -> tuple[dict[str, Sheet], dict[str, list[str]]]:
    """The sheets by name, and the encodings other than UTF-8, each with what to say of it."""
    sheets, encodings, rows = {}, {UTF_8: list[str]()}, 0
    is_chosen = (lambda name: bool(matching([name], reading.sheets))) if reading.sheets else None
    for path in paths:
        try:
            tables = read_sheets(path, likely, is_chosen, reading.encoding)
        except EncodingError as error:
            named = Cure("To read it as it is, in an encoding such as GBK", "encoding", ("NAME",))
            raise Ambiguous(str(error), [named]) from error
        except EmptyFileError:
            if len(paths) == 1:
                raise
            tables = {"": Table([], [], [])}
        for title, table in tables.items():
            rows += len(table.rows)
            refuse_many_cells(path, rows, len(table.columns))
            if table.encoding not in encodings:
                texts = chain(table.columns, *table.rows)
                encodings[table.encoding] = encoding_warnings(
                    path.name, table.encoding, texts, _NAME_IT
                )
            name = path / title if len(tables) > 1 else path
            sheets[str(name)] = _sheet_of(name, table)
    del encodings[UTF_8]
    return sheets, encodings


def _other_tables(
    sheets: Mapping[str, Sheet], likely: Sequence[str], named: list[Path]
) -> list[str]:
    """Such as a list of participants, in a folder. A file that is named is never passed over."""
    names = set(map(str.casefold, likely))
    own = {name: set(map(str.casefold, sheet.cells.columns)) for name, sheet in sheets.items()}
    uses = Counter(map(frozenset, own.values()))
    best = max(uses, key=lambda headers: (uses[headers] > len(own) / 2, len(headers & names)))
    # Where no kind of table is the commonest, two kinds may both hold answers.
    fewest = len(best & names) * (1 if uses[best] > len(own) / 2 else 0.4)
    return [
        name
        for name, headers in own.items()
        if len(sheets[name].cells) and Path(name) not in named
        if len(headers & best) < len(best) / 2 and len(headers & names) < fewest
    ]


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


def paths_of(responses: Paths) -> list[Path]:
    """The files that are named, and the tables in the folders that are. Each comes once."""
    paths = [file for path in _as_paths(responses) for file in _files_in(path)]
    if not paths:
        raise InputError("Name a file of answers.")
    if len(paths) > MOST_FILES:
        raise InputError(f"There are {len(paths):,} files, and the most is {MOST_FILES:,}.")
    return list({path.resolve(): path for path in paths}.values())


def _as_paths(given: Paths) -> list[Path]:
    return [*map(Path, [given] if isinstance(given, str | os.PathLike) else given)]


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Excel's lock files begin with ~.
    own, deeper = (
        [
            file
            for file in sorted(path.glob(pattern), key=lambda file: natural_order(str(file)))
            if file.suffix.lower() in SUFFIXES and file.is_file() and not _is_no_table(file, path)
        ]
        for pattern in ("[!.~]*", "[!.]*/[!.~]*")
    )
    # Some tools give each listener a folder.
    if (
        len({file.parent for file in deeper}) > max(2, len(own))
        and not (path / "report.html").exists()
    ):
        return [*own, *deeper]
    if own or deeper:
        return own or deeper
    raise InputError(
        f"{path}: the folder holds no table. Those end in {listing(sorted(SUFFIXES))}."
    )


def _is_no_table(file: Path, folder: Path) -> bool:
    """A text about the data, or part of a report that was written into the folder."""
    in_report = file.parent != folder and (file.parent / "report.html").exists()
    return in_report or file.stem.casefold() in ("readme", "license", "licence")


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
    if headers and all(re.fullmatch(r"[-+]?\d+([.,]\d+)?", name) for name in headers):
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
