"""A table of stimuli for an analysis of their sound: each row's file, and its attributes."""

from dataclasses import dataclass
from pathlib import Path

from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.tables.reading import read_table


@dataclass(frozen=True, eq=False)
class Clip:
    #: As written in the table.
    file: str
    path: Path
    #: By case-folded name.
    attributes: dict[str, str]
    #: How a message names it, such as "stimuli.csv, row 3".
    place: str

    def get(self, attribute: str) -> str:
        """The value, for a name in any letter case; empty if there is none."""
        return self.attributes.get(attribute.casefold(), "")


@dataclass(frozen=True)
class Stimuli:
    #: How a message names the table.
    source: str
    #: As written, without `file`.
    attributes: list[str]
    clips: list[Clip]

    def has(self, attribute: str) -> bool:
        return attribute.casefold() in map(str.casefold, self.attributes)

    def require(self, attribute: str) -> None:
        if not self.has(attribute):
            raise InputError(
                f"{self.source}: no column is named '{attribute}'. "
                f"{suggestion(attribute, self.attributes)}"
            )


def read_stimuli(path: Path) -> Stimuli:
    """Read a table whose `file` column is relative to it. The files are not opened."""
    table = read_table(path, required=["file"])
    names = [name.casefold() for name in table.columns]
    clips: list[Clip] = []
    first_rows: dict[Path, int] = {}
    for number, row in zip(table.row_numbers, table.rows, strict=True):
        attributes, place = dict(zip(names, row, strict=True)), f"{path}, row {number}"
        if not (file := attributes.pop("file")):
            raise InputError(f"{place}: the cell under 'file' is empty. Name a sound file.")
        location = path.parent / file.replace("\\", "/")
        if (first := first_rows.setdefault(location, number)) != number:
            raise InputError(f"{place}: '{file}' is already in row {first}. Delete one of them.")
        clips.append(Clip(file, location, attributes, place))
    if not clips:
        raise InputError(f"{path}: there are no rows below the header. List the sound files.")
    return Stimuli(str(path), [name for name in table.columns if name.casefold() != "file"], clips)
