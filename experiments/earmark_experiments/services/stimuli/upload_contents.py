"""Works out what an unpacked upload holds: a whole study, or else clips, a table, or both."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from earmark_analysis.errors import InputError, listing
from earmark_analysis.tables.encodings import as_utf8
from earmark_analysis.tables.grids import WORKBOOK_SUFFIXES
from earmark_experiments.protocol.study.file_table import FileTable, is_audio
from earmark_experiments.protocol.study.stimuli_table import refuse_too_many, visible_files
from earmark_experiments.protocol.webmushra.finding import is_config

TABLES = (".csv", ".tsv", ".csv.gz", *sorted(WORKBOOK_SUFFIXES))


@dataclass(frozen=True)
class Contents:
    #: By their paths within the upload.
    audio: dict[str, Path]
    table: FileTable | None
    #: Why its table cannot be read, or told from its other tables.
    table_fault: str
    #: Files that are neither.
    passed_over: list[str]


def study_file_in(root: Path) -> Path | None:
    names = [name for name in visible_files(root) if _is_study_file(root / name)]
    if len(names) > 1:
        raise InputError(f"The upload has more than one study file: {listing(names)}. Keep one.")
    return root / names[0] if names else None


def contents_of(root: Path) -> Contents:
    names = visible_files(root)
    audio = {name: root / name for name in names if is_audio(name)}
    refuse_too_many(len(audio))
    table, fault = None, ""
    try:
        table = _table_in(root, [name for name in names if name.lower().endswith(TABLES)])
    except InputError as error:
        if not audio:
            raise
        fault = str(error).replace(str(root / "x")[:-1], "")
    if not (audio or table):
        raise InputError(
            f"The upload holds no audio, only: {listing(names) or 'empty folders'}. "
            "Clips are files such as WAV, FLAC, MP3, Ogg or M4A."
        )
    others = [name for name in names if name not in audio and not (table and name == table.name)]
    return Contents(audio, table, fault, others)


def _table_in(root: Path, names: list[str]) -> FileTable | None:
    """The only one, or else the one that is plainly meant to describe clips."""
    # Excel keeps a file such as ~$stimuli.xlsx beside a workbook that is open.
    names = [name for name in names if not Path(name).name.startswith("~$")]
    names = [name for name in names if Path(name).name.lower().startswith("stimuli.")] or names
    if len(names) == 1:
        return FileTable.read(root / names[0], names[0])
    tables = [table for name in names if (table := _readable(root, name)) and table.column]
    tables = [table for table in tables if table.column == "file"] or tables
    if len(tables) > 1:
        raise InputError(
            f"The upload has more than one table: {listing(table.name for table in tables)}. "
            "Upload the right one by itself."
        )
    return tables[0] if tables else None


def _readable(root: Path, name: str) -> FileTable | None:
    try:
        return FileTable.read(root / name, name)
    except InputError:
        return None


def _is_study_file(path: Path) -> bool:
    """A model's config.yaml often lies beside its samples."""
    if path.suffix.lower() not in (".yaml", ".yml") or is_config(path):
        return False
    if path.stem == "study":
        return True
    with path.open("rb") as file, suppress(InputError):
        text = as_utf8(file.read(2**20), path.name, "")[0].decode("utf-8-sig")
        return bool(re.search(r"(?m)^parts:", text))
    return False
