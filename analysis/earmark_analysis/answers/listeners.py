"""Who the listener is, where no column says: a file, or a row of a wide table."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonpath
from pathlib import Path

import pandas as pd

from earmark_analysis.answers.guessing import usual_headers
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import Ambiguous, Cure
from earmark_analysis.tables.patterns import compile_pattern

#: A column that options can name, though no file has it.
FILE_NAME = "file name"
_EACH_FILE = Cure("If each file is one listener's", "columns", (f"listener={FILE_NAME}",))
_BLOCK = re.compile(r"(?i)(?<![a-z])(block|part|day|half|round|session|run)(?=[ _-]?\d)")
#: A pattern with more blanks than this could take too long to fail.
MOST_PIECES = 10
_GAPS = re.compile(r"([/_ -]+)")
_EXTENSION = re.compile(r"(?i)\.[a-z]+(\.gz)?$")


def with_file_names(sheet: Sheet) -> Sheet:
    """With as many folders as it takes to tell the files apart."""
    files = sheet.places["file"]
    paths = {file: Path(file).absolute() for file in files.unique()}
    root = commonpath([path.parent for path in paths.values()]) if paths else ""
    names = {file: path.relative_to(root).as_posix() for file, path in paths.items()}
    return sheet.with_columns({FILE_NAME: files.map(names).astype(str)})


def with_a_listener_a_row(sheet: Sheet) -> Sheet:
    """Before a wide table is turned. Its rows may be clips or pages only if a column says so."""
    places = (
        with_file_names(sheet).cells[FILE_NAME] + ", " if sheet.origin.places is not None else ""
    )
    _refuse_unnamed_listeners(sheet)
    names = places + "row " + sheet.places["row"].astype(str)
    return sheet.with_columns({"listener": names}).telling("Each row was taken as one listener.")


def with_a_listener_a_file(sheet: Sheet, trial: Sequence[str]) -> Sheet:
    """A lone file is one listener's only if no trial, as the headers `trial` tell it, recurs."""
    names = with_file_names(sheet).cells[FILE_NAME]
    likely = usual_headers(sheet.cells.columns, "listener")
    if names.nunique() > 1:
        _refuse_listeners_in_columns(sheet, names, likely)
        _refuse_blocks(sheet, names, trial)
    elif likely or not trial or sheet.cells.duplicated(list(trial)).any():
        return sheet
    stems = {name: _EXTENSION.sub("", name) for name in names.unique()}
    if len(set(stems.values())) == len(stems):
        names = names.map(stems)
    return sheet.with_columns({"listener": names}).telling("Each file was taken as one listener's.")


def _refuse_listeners_in_columns(
    sheet: Sheet, files: "pd.Series[str]", likely: Sequence[str]
) -> None:
    for header in likely:
        own = sheet.cells[header][sheet.cells[header] != ""]
        if (own.groupby(files).nunique() > 1).any():
            raise _in_a_column(sheet, header, "varies in a file", _EACH_FILE)
        if 1 < own.nunique() < files[own.index].nunique():
            raise _in_a_column(sheet, header, "is the same in several files", _EACH_FILE)


def _refuse_blocks(sheet: Sheet, files: "pd.Series[str]", trial: Sequence[str]) -> None:
    """Files whose names share a piece may be one listener's, as ann_1.csv and ann_2.csv are."""
    names = files.unique().tolist()
    for pattern, names_blocks in _patterns(names[0]):
        fits = compile_pattern(pattern).fullmatch
        owners = pd.Series({name: found["listener"] for name in names if (found := fits(name))})
        if len(owners) < len(names) or owners.is_unique:
            continue
        if names_blocks or _share_out_trials(sheet.cells[list(trial)], files, owners):
            own = owners.index[owners == owners[owners.duplicated()].iloc[0]]
            raise Ambiguous(
                f"{sheet.origin.name}: no column is named listener, and {joined(own, most=3)} may "
                "be the blocks of one listener.",
                [
                    Cure("If they are one listener's blocks", "split", (f"{FILE_NAME}={pattern}",)),
                    _EACH_FILE,
                ],
            )


def _patterns(name: str) -> Iterator[tuple[str, bool]]:
    """Each way in which a file's name may hold its listener's, and whether it speaks of a block."""
    stem = re.sub("[{}]", "*", _EXTENSION.sub("", name))
    if block := _BLOCK.search(stem):
        before, after = (re.sub(r"[^/]+", "*", text) for text in _BLOCK.split(stem, 1)[::2])
        if gap := re.search(r"(?<=[^\W_])[/_ -]+$", stem[: block.start()]):
            folders = before[: before.rfind("*")]
            yield f"{folders}{{listener}}{gap[0]}{block[0]}{after}", True
        elif gap := re.search(r"\d([/_ -]+)[^/]+$", stem[block.end() :]):
            yield f"{before}{block[0]}*{gap[1]}{{listener}}.*", True
    pieces = _GAPS.split(stem)
    for place in range(0, len(pieces), 2) if len(pieces) < 2 * MOST_PIECES else ():
        blanks = [piece if i % 2 else "*" for i, piece in enumerate(pieces)]
        blanks[place] = "{listener}"
        yield "".join(blanks) + ".*", False


def _share_out_trials(
    trials: pd.DataFrame, files: "pd.Series[str]", owners: "pd.Series[str]"
) -> bool:
    """Every owner has several files, and no trial is in two of them. Others heard it too."""
    if trials.empty or not owners.duplicated(keep=False).all():
        return False
    heard = trials.assign(**{FILE_NAME: files}).drop_duplicates()
    by_owner = heard.assign(**{FILE_NAME: heard[FILE_NAME].map(owners)})
    return bool(heard.duplicated(trials.columns).any() and not by_owner.duplicated().any())


def _refuse_unnamed_listeners(sheet: Sheet) -> None:
    """One who has several rows would count as several people."""
    for header in usual_headers(sheet.cells.columns, "listener"):
        if (cells := sheet.cells[header])[cells != ""].duplicated().any():
            each_row = Cure("If each row is one listener's", "ignore", (header,))
            raise _in_a_column(sheet, header, "has the same value in several rows", each_row)


def _in_a_column(sheet: Sheet, header: str, sign: str, otherwise: Cure) -> Ambiguous:
    return Ambiguous(
        f"{sheet.origin.name}: no column is named listener, and '{header}' {sign}.",
        [Cure("If it names the listeners", "columns", (f"listener={header}",)), otherwise],
    )
