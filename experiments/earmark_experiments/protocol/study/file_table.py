"""A table with a row for each clip: which column names the files, and which file a row means."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from earmark_analysis.errors import InputError, listing
from earmark_analysis.tables.encodings import UTF_8, encoding_warnings
from earmark_analysis.tables.reading import read_table

AUDIO = (
    *(".wav", ".wave", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".aifc", ".au"),
    *(".caf", ".w64", ".rf64", ".sph", ".nist", ".m4a", ".mp4", ".aac", ".webm", ".weba"),
)
FILE_COLUMNS = frozenset(
    name.replace(" ", joint)
    for joint in (" ", "_", "-", "")
    for name in (
        *("file", "files", "file name", "file path", "path", "audio", "audio file", "audio path"),
        *("sound", "sound file", "wav", "wav file", "wav path", "clip", "stimulus", "recording"),
    )
)

_Path = tuple[str, ...]


def is_audio(name: str) -> bool:
    return name.lower().endswith(AUDIO)


@dataclass(frozen=True)
class FileTable:
    name: str
    #: In lower case.
    columns: list[str]
    rows: list[list[str]]
    #: Each row's number as a spreadsheet shows it.
    numbers: list[int]
    #: The one that names the files, or "" while that is not known.
    column: str
    #: Whether a comma in a number is a decimal mark.
    decimal_comma: bool = False
    encoding: str = UTF_8

    @classmethod
    def read(cls, path: Path, name: str = "") -> "FileTable":
        table = read_table(path, likely=sorted(FILE_COLUMNS))
        columns = [column.lower() for column in table.columns]
        column = _file_column(columns, table.rows)
        name, numbers = name or path.name, table.row_numbers
        return cls(name, columns, table.rows, numbers, column, table.decimal_comma, table.encoding)

    def warnings(self) -> list[str]:
        return encoding_warnings(self.name, self.encoding, chain(self.columns, *self.rows))

    def require_column(self) -> None:
        if not self.column:
            raise InputError(
                f"{self.name}: no column is named 'file'. Give that name to the one that holds the "
                f"audio files' names. Its columns are: {listing(self.columns)}."
            )

    @property
    def attributes(self) -> list[str]:
        return [c for c in self.columns if c not in (self.column, "file", "role", "expected")]

    def entries(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each row's place, as a message names it, and its cells, with the file's under `file`."""
        for number, row in zip(self.numbers, self.rows, strict=True):
            cells = dict(zip(self.columns, row, strict=True))
            file = cells.pop(self.column)
            yield f"{self.name}, row {number}", cells | {"file": file}


def _file_column(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if "file" in columns:
        return "file"
    sounding = [
        name for n, name in enumerate(columns) if 2 * sum(is_audio(r[n]) for r in rows) > len(rows)
    ]
    usual = [name for name in sounding or columns if name in FILE_COLUMNS]
    return next((names[0] for names in (sounding, usual) if len(names) == 1), "")


def path_of(file: str) -> _Path:
    names = unicodedata.normalize("NFC", file).replace("\\", "/").split("/")
    return tuple(name for name in names if name not in ("", "."))


def _loose_path(file: str) -> _Path:
    folded = file.casefold()
    return path_of(folded.rpartition(".")[0] if is_audio(folded) else folded)


class FileFinder:
    """A cell may have more folders in front than its file, or fewer, or no extension."""

    def __init__(self, files: Iterable[str], table: FileTable | None = None) -> None:
        self._files = list(files)
        self._indexes: dict[Callable[[str], _Path], _Index] = {}
        self._namesakes: dict[str, list[dict[str, str]]] = defaultdict(list)
        for _, cells in table.entries() if table else ():
            self._namesakes[cells["file"]].append(cells)
        #: For a name that recurs: its files' folders, and the most of them that any row names.
        self._rivals: dict[str, tuple[list[_Path], int]] = {}

    def find(self, cells: dict[str, str]) -> str:
        """The row's file, or "" if it is not there.

        Where a bare name recurs, the row's other cells often name the file's folder.
        """
        name, files = cells["file"], self.fitting(cells["file"])
        rows = self._namesakes.get(name, [cells])
        if not files or len(files) == len(rows) == 1:
            return files[0] if files else ""
        if name not in self._rivals:
            folders = [_loose_path(file)[:-1] for file in files]
            self._rivals[name] = folders, max(max(_folders_named(row, folders)) for row in rows)
        folders, best = self._rivals[name]
        scores = _folders_named(cells, folders)
        if max(scores) < best:
            # These files are those of its namesakes.
            return ""
        if scores.count(max(scores)) > 1:
            raise InputError(f"'{name}' could be any of {listing(files, 3)}. Give its folder too.")
        return files[scores.index(max(scores))]

    def fitting(self, name: str) -> list[str]:
        for spelling in (path_of, _loose_path):
            if spelling not in self._indexes:
                self._indexes[spelling] = _Index(self._files, spelling)
            if files := self._indexes[spelling].fitting(name):
                return files
        return []


class _Index:
    def __init__(self, files: Iterable[str], spelling: Callable[[str], _Path]) -> None:
        self._spelling = spelling
        self._whole: dict[_Path, list[str]] = defaultdict(list)
        self._ends: dict[_Path, list[str]] = defaultdict(list)
        for file in files:
            self._whole[names := spelling(file)].append(file)
            for start in range(1, len(names)):
                self._ends[names[start:]].append(file)

    def fitting(self, cell: str) -> list[str]:
        names = self._spelling(cell)
        longer = (self._whole.get(names[start:]) for start in range(1, len(names)))
        return self._whole.get(names) or self._ends.get(names) or next(filter(None, longer), [])


def _folders_named(cells: dict[str, str], folders: Sequence[_Path]) -> list[int]:
    """How many of each file's folders the row names."""
    values = {unicodedata.normalize("NFC", value.casefold()) for value in cells.values()}
    return [len(values.intersection(own)) for own in folders]
