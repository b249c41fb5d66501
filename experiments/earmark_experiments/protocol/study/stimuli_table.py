"""Finds a study's stimuli, in a table or by a pattern of file names, and what that leaves out."""

import os
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from earmark_analysis.errors import InputError, listing, suggestion
from earmark_analysis.tables.patterns import read_names
from earmark_experiments.protocol.study.file_table import FileFinder, FileTable, is_audio
from earmark_experiments.protocol.study.schema import StimulusFolder
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.stimulus import NOT_ATTRIBUTES, ROLES, Stimulus

MOST_STIMULI = 100_000
MOST_ROWS_BLAMED = 10


@dataclass(frozen=True)
class FoundStimuli:
    #: Each stimulus, with the path of its audio.
    paths: dict[Stimulus, Path]
    #: The audio files beside them that are no stimuli, each with the reason.
    unlisted: dict[str, str]
    table: FileTable | None = None


def find_stimuli(source: str | StimulusFolder, folder: Folder) -> FoundStimuli:
    return _in_table(source, folder) if isinstance(source, str) else _in_folder(source, folder)


def refuse_too_many(clips: int) -> None:
    if clips > MOST_STIMULI:
        raise InputError(f"A study may have at most {MOST_STIMULI:,} stimuli.")


def not_listed_in(table: str) -> str:
    return f"not listed in {table}"


def stimulus_from(cells: dict[str, str]) -> Stimulus:
    if not cells["file"]:
        raise InputError("the file cell is empty. Fill it, or remove the row.")
    role = cells.get("role", "").lower() or "test"
    if role not in ROLES:
        raise InputError(f"there is no role '{cells['role']}'. {suggestion(role, ROLES)}")
    expected = cells.get("expected", "")
    if role in ("check", "example") and not expected:
        raise InputError(f"a clip whose role is {role} needs an expected answer. Fill it in.")
    # macOS spells an accented letter in a file name as two characters, and people type one.
    attributes = {
        name: unicodedata.normalize("NFC", value)
        for name, value in cells.items()
        if name not in NOT_ATTRIBUTES
    }
    return Stimulus(cells["file"], attributes, role, expected)


def _in_table(name: str, folder: Folder) -> FoundStimuli:
    table, base = _read_table(name, folder)
    finder = cache(lambda: FileFinder(filter(is_audio, visible_files(base.path)), table))
    found: dict[Stimulus, Path] = {}
    faults = []
    for place, cells in table.entries():
        try:
            stimulus = stimulus_from(cells)
            try:
                path = base.find(stimulus.file)
            except InputError:
                if not (file := finder().find(cells)):
                    raise
                stimulus, path = stimulus_from(cells | {"file": file}), base.find(file)
            if stimulus in found:
                raise InputError(f"'{stimulus.file}' is listed twice. Remove one row.")
            found[stimulus] = path
        except InputError as error:
            faults.append(f"{place}: {error}")
            if len(faults) == MOST_ROWS_BLAMED:
                break
    if faults:
        raise InputError("\n".join(faults))
    if not found:
        raise InputError(f"{name} lists no clips. Add a row for each.")
    unlisted = dict.fromkeys(_beside(found.values(), base.path), not_listed_in(name))
    return FoundStimuli(found, unlisted, table)


def _read_table(name: str, folder: Folder) -> tuple[FileTable, Folder]:
    with naming("stimuli"):
        path = folder.find(name)
        if path.is_dir():
            raise InputError(
                f"'{name}' is a folder. Say how its files are named, as in "
                f'`stimuli: {{folder: {name}, pattern: "{{system}}/{{sentence}}.wav"}}`.'
            )
    table = FileTable.read(path, name)
    table.require_column()
    refuse_too_many(len(table.rows))
    return table, folder.beside(path)


def _beside(paths: Collection[Path], base: Path) -> list[str]:
    """The other audio where a table's clips lie, named from the table's folder `base`."""
    base = Path(os.path.normpath(base.absolute()))
    listed = {os.path.normpath(path.absolute()) for path in paths}
    folders = {Path(name) for name in set(map(os.path.dirname, listed))}
    if all(folder.is_relative_to(base) for folder in folders):
        root = base.joinpath(*Path(os.path.commonpath(folders)).relative_to(base).parts[:1])
        near = [root / name for name in visible_files(root)]
    else:
        # Elsewhere, the folder that holds them all might be the whole disk.
        parents = {folder.parent for folder in folders}
        siblings = len(folders) > len(parents) == 1
        folders |= {f for f in parents.pop().glob("[!.]*") if f.is_dir()} if siblings else set()
        near = [file for folder in sorted(folders) for file in sorted(folder.glob("[!.]*"))]
    # Some file systems find a file by any letter case, and by either spelling of an accent.
    known = {_folded(name) for name in listed}
    others = [file for file in near if is_audio(file.name) and _folded(str(file)) not in known]
    return [
        Path(os.path.relpath(file, base) if file.anchor == base.anchor else file).as_posix()
        for file in others
    ]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _in_folder(source: StimulusFolder, folder: Folder) -> FoundStimuli:
    with naming("stimuli"):
        root = Folder(folder.find(source.folder), folder.fence)
        files = visible_files(root.path)
        names = read_names(files, source.pattern)
        names.refuse_unsettled()
        if not names.read:
            raise InputError(
                f"no file in '{source.folder}' matches '{source.pattern}'. "
                f"Fit the pattern to what is there: {listing(files[:4]) or 'nothing'}."
            )
    refuse_too_many(len(names.read))
    found = {}
    for file, cells in names.read.items():
        with naming(file):
            found[stimulus_from(cells | {"file": file})] = root.find(file)
    missed = [file for file in files if is_audio(file) and file not in names.read]
    return FoundStimuli(found, dict.fromkeys(missed, f"not fitting the pattern {source.pattern}"))


def visible_files(root: Path) -> list[str]:
    """The files under `root`, without those that operating systems leave there."""
    names = []
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name != "__MACOSX"]
        prefix = "".join(f"{name}/" for name in Path(folder).relative_to(root).parts)
        names += [prefix + name for name in files if name[0] != "."]
    return sorted(names)
