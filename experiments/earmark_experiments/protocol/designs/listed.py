"""The experimenter's own trials."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from random import Random
from typing import Annotated, Any, ClassVar, Literal

from pydantic import ValidationInfo, model_validator

from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.tables.reading import read_table
from earmark_experiments.protocol.designs.base import Clips, Design, Material, refuse_long_list
from earmark_experiments.protocol.designs.dealing.cells import key_of
from earmark_experiments.protocol.designs.dealing.exchanges import Marks
from earmark_experiments.protocol.designs.dealing.subsets import (
    diagonally,
    lists_to_cover,
    shuffled,
    subsets,
)
from earmark_experiments.protocol.designs.tally import ALL_LISTS, Tally, clip_tally, system_tally
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.protocol.types.schema import Mark, Schema, Text
from earmark_experiments.protocol.types.tense import Tense, past

NUMBERS = ("list", "position", "slot")


class ListedTrials(Schema):
    """One list's trials of one part. An empty group or part stands for any."""

    group: str
    part: str
    trials: tuple[tuple[str, ...], ...]


class Listed(Design):
    """Listeners take turns at lists that you wrote yourself.

    They are in the form that `earmark plan` writes.
    """

    type: Literal["listed"] = "listed"
    file: Annotated[Text, Mark.FILE]
    """Which table holds your lists? It needs the column file, and may have list, position,
    slot, group and part."""
    contents: Annotated[tuple[ListedTrials, ...], Mark.DERIVED]
    """The file's lists, read from it so that the stored study needs no file."""

    clips: ClassVar[int | None] = None
    verbatim: ClassVar[bool] = True
    narrows: ClassVar[bool] = False

    @model_validator(mode="before")
    @classmethod
    def _read_file(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict) or data.get("contents"):
            return data
        if not (name := data.get("file")) or not isinstance(name, str):
            return data | {"contents": ()}
        if not (folder := (info.context or {}).get("folder")):
            raise InputError(f"'{name}' was not given. Supply it together with the study.")
        return data | {"contents": _read_lists(name, folder)}

    def lists(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        for shares in cycle([self._shares(t, material, rng) for t in self._own(material)]):
            trials = next(shares)
            refuse_long_list(len(trials) * material.repeats)
            yield trials * material.repeats

    def _own(self, material: Material) -> list[list[Clips]]:
        """The lists of this part and group."""
        own = [one for one in self.contents if one.part in ("", material.part)]
        if not own:
            cure = suggestion(material.part, (one.part for one in self.contents))
            raise LocatedError(
                f"{self.file} has no row whose part is '{material.part}'. {cure}", "file"
            )
        if not (own := [one for one in own if one.group in ("", material.group)]):
            raise LocatedError(
                f"{self.file} has no list whose group is '{material.group}'. Add one, or empty "
                "the group column for lists that any group may hear.",
                "file",
            )
        for file in (file for one in own for files in one.trials for file in files):
            if file not in material.table:
                cure = suggestion(file, material.table)
                raise LocatedError(
                    f"{self.file} names '{file}', which is not a stimulus. {cure}", "file"
                )
        return [[tuple(material.table[f] for f in files) for files in one.trials] for one in own]

    def _shares(
        self, trials: list[Clips], material: Material, rng: Random
    ) -> Iterator[list[Clips]]:
        """What each listener gets of one list, in its order. All get its practice and checks."""

        def marks(place: int) -> Marks:
            clip = trials[place][-1]
            return key_of(clip, material.system), clip[self.spread or ""]

        tests = [place for place, clips in enumerate(trials) if _is_test(clips)]
        order = diagonally(shuffled(tests, rng), marks)
        others = set(range(len(trials))).difference(tests)
        dealt = subsets(order, self.list_length(len(order)), marks, rng)
        return ([trials[place] for place in sorted([*subset, *others])] for subset in dealt)

    def set_size(self, material: Material) -> int:
        lengths = [sum(map(_is_test, trials)) for trials in self._own(material)]
        if not all(lengths):
            raise LocatedError(
                f"a list in {self.file} has no trial of test clips. Add one.", "file"
            )
        return len(lengths) * max(lists_to_cover(n, self.list_length(n)) for n in lengths)

    def tallies(self, material: Material) -> list[Tally]:
        # A trial's last clip is never its reference.
        last = {clips[-1] for trials in self._own(material) for clips in trials}
        stimuli = [clip for clip in material.stimuli if clip in last]
        tallies = [clip_tally("stimulus", ALL_LISTS, stimuli, lambda clip: clip.file)]
        if stimuli and any(key_of(stimuli[0], material.system)):
            tallies.append(system_tally(stimuli, material.system))
        return tallies + self.spread_tallies(material)

    def describe(self, tense: Tense = past) -> str:
        return (
            f"The trials and their order {tense('were')} listed by the experimenter."
            + self.describe_share(tense)
        )


def _is_test(clips: Clips) -> bool:
    return clips[-1].role == "test"


def _read_lists(name: str, folder: Folder) -> list[dict[str, Any]]:
    table = read_table(folder.find(name), required=["file"], likely=NUMBERS)
    columns = [column.lower() for column in table.columns]
    lists: dict[tuple[int, str, str], dict[int, dict[int, str]]] = defaultdict(dict)
    for row, cells in zip(table.row_numbers, table.rows, strict=True):
        found = {"list": "1", "position": str(row), "slot": "1", "group": "", "part": ""}
        found |= zip(columns, cells, strict=True)
        for column in NUMBERS:
            if not (found[column].isdecimal() and len(found[column]) < 10):
                raise InputError(
                    f"{name}, row {row}: the {column} should be a whole number, "
                    f"not '{found[column]}'."
                )
        number, position, slot = (int(found[column]) for column in NUMBERS)
        slots = lists[number, found["group"], found["part"]].setdefault(position, {})
        if slot in slots:
            raise InputError(
                f"{name}, row {row}: list {number} already has a clip at position {position}, "
                f"slot {slot}. Give this one another position or slot."
            )
        slots[slot] = found["file"]
    if not lists:
        raise InputError(f"{name} lists no trials. Add a row for each clip played.")
    return [
        {"group": group, "part": part, "trials": [_in_order(slots) for slots in _in_order(trials)]}
        for (_, group, part), trials in sorted(lists.items())
    ]


def _in_order(numbered: dict[int, Any]) -> list[Any]:
    return [numbered[number] for number in sorted(numbered)]
