"""Who the listener is, where no column says: a file, or a row of a wide table."""

import re
from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path

from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import Ambiguous, Cure

#: A column that options can name, though no file has it.
FILE_NAME = "file name"
_OF_A_LISTENER = re.compile(
    r"(?i)(listener|rater|subj(ect)?|participant|worker|user|annotator|judge|assessor|session|pid)"
    r"[ _.-]?(id|name|code|no|uuid)?"
)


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
    if names.nunique() == 1 and (not trial or sheet.cells.duplicated(list(trial)).any()):
        return sheet
    varying = sheet.cells.groupby(names).nunique().max() > 1
    if names.nunique() == 1 and any(map(_OF_A_LISTENER.fullmatch, sheet.cells.columns)):
        return sheet
    for header in filter(_OF_A_LISTENER.fullmatch, varying.index[varying]):
        raise Ambiguous(
            f"{sheet.origin.name}: no column is named listener, and '{header}' varies in a file.",
            [
                Cure("If it names the listeners", "columns", (f"listener={header}",)),
                Cure("If each file is one listener's", "columns", (f"listener={FILE_NAME}",)),
            ],
        )
    stems = {name: re.sub(r"(?i)\.[a-z]+(\.gz)?$", "", name) for name in names.unique()}
    if len(set(stems.values())) == len(stems):
        names = names.map(stems)
    return sheet.with_columns({"listener": names}).telling("Each file was taken as one listener's.")


def _refuse_unnamed_listeners(sheet: Sheet) -> None:
    """One who has several rows would count as several people."""
    for header in filter(_OF_A_LISTENER.fullmatch, sheet.cells.columns):
        if (cells := sheet.cells[header])[cells != ""].duplicated().any():
            raise Ambiguous(
                f"{sheet.origin.name}: no column is named listener, and '{header}' has the same "
                "value in several rows.",
                [
                    Cure("If it names the listeners", "columns", (f"listener={header}",)),
                    Cure("If each row is one listener's", "ignore", (header,)),
                ],
            )
