"""Lists and mappings, whose rows can be added, moved, removed and pasted."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from earmark_experiments.protocol.types.help_text import label_of
from earmark_experiments.protocol.types.locations import Location
from earmark_experiments.protocol.types.schema import Mark, is_number
from earmark_experiments.web.forms.containers import Container, Maker, within
from earmark_experiments.web.forms.widgets import ABSENT, Slot, Widget

MOST_PASTED = 300
#: The last of the bullets is Word's. A dash is none, since it may be a feature's sign: "- voice".
_BULLET = re.compile(r"^(?:[•◦▪·*\uf0b7]|(\d+)[.)])\s+")


class Rows(Container):
    """A list. Each row keeps its number in the form, whichever others are moved or removed."""

    template = "rows"
    #: Whether the order of its rows means anything.
    is_ordered = True

    def __init__(self, slot: Slot, make: Maker, adding: str = "Add") -> None:
        super().__init__(slot)
        self.make, self.adding = make, adding
        self.presets = [
            (name, slot.words.get(name) or label_of(name.replace("-", " ")))
            for name in slot.examples
        ]
        items = self.items()
        numbers = list(range(len(items)))
        if slot.sent:
            numbers = [int(text) for text in slot.sent if text.isdecimal() and len(text) < 9]
        #: No row has had it, so it has no stored value.
        self.next_number = max([len(items) - 1, *numbers]) + 1
        self.action = "" if slot.locked else slot.sheet.action
        self.rows = {
            number: make(within(slot, number, items[number] if number < len(items) else ABSENT))
            for number in self._moved(numbers)
            if self.action != f"remove {slot.name}.{number}"
        }
        if self.action == f"add {slot.name}":
            self.append(ABSENT)
        # A row that is itself a list goes with its last entry.
        self.rows = {n: row for n, row in self.rows.items() if getattr(row, "rows", True)}

    def _moved(self, numbers: list[int]) -> list[int]:
        for place, number in enumerate(numbers):
            for way, to in (("up", max(place - 1, 0)), ("down", place + 1)):
                if self.action == f"{way} {self.slot.name}.{number}":
                    others = numbers[:place] + numbers[place + 1 :]
                    return [*others[:to], number, *others[to:]]
        return numbers

    def append(self, item: Any) -> None:
        self.rows[self.next_number] = self.make(within(self.slot, self.next_number, item))
        self.next_number += 1

    def items(self) -> list[Any]:
        start = self.slot.start
        if start is None or (self.slot.required and not start):
            # A list that must be given starts with a row to fill in.
            return [] if self.slot.nullable else [ABSENT]
        if isinstance(start, str):
            return [name.strip() for name in start.split(",")]
        return list(start or ())

    def is_blank(self, row: Widget) -> bool:
        return row.value() in (ABSENT, {}, [])

    def children(self) -> Iterable[Widget]:
        return self.rows.values()

    def has_dropped(self, name: str) -> bool:
        """Whether a control of that name would lie in a row that is no longer there."""
        own, _, rest = name.partition(f"{self.slot.name}.")
        return not own and rest.partition(".")[0] not in map(str, self.rows)

    def by_key(self) -> Mapping[Any, Widget]:
        return dict(enumerate(row for row in self.rows.values() if not self.is_blank(row)))

    def entered(self) -> Any:
        return [row.value() for row in self.by_key().values()]


@dataclass(frozen=True)
class Columns:
    """What the cells of a pasted line fill."""

    #: Of a row's model. Without any, a row is one plain value.
    keys: Sequence[str] = ()
    #: Whether the first is a number, which a line may leave to its place in the list.
    numbered: bool = False

    def item(self, cells: list[str], place: int) -> Any:
        if not self.keys:
            return cells[0]
        if self.numbered and not is_number(cells[0]):
            cells = [str(place), *cells]
        return dict(zip(self.keys, cells, strict=False))

    def name(self, item: Any) -> str:
        return str(item.get(self.keys[0], "") if self.keys else item).strip()


class Lines(Rows):
    """A list whose rows each fit on a line, and so can be pasted or taken from an attribute."""

    def __init__(self, slot: Slot, make: Maker, adding: str, columns: Columns) -> None:
        super().__init__(slot, make, adding)
        self.columns = columns
        self._blank = make(within(replace(slot, sheet=slot.sheet.unsent()), 0, ABSENT)).value()
        known = slot.sheet.attributes if Mark.ANSWERS in slot.marks else {}
        #: Those that it can be filled in from.
        self.attributes = [n for n in known if n != "file" and len(known[n]) <= MOST_PASTED]
        if slot.locked:
            return
        chosen = slot.sheet.sent.get(f"{slot.name}:attribute", "")
        if chosen in self.attributes:
            self._extend([[one] for cell in known[chosen] for one in cell.split("|") if one])
        if pasted := _cells(slot.sheet.sent.get(f"{slot.name}:paste", ""), columns.numbered):
            if self.action == f"replace {slot.name}":
                self.rows = {}
            self._extend(pasted)

    def is_blank(self, row: Widget) -> bool:
        return bool(row.value() == self._blank)

    def _extend(self, lines: list[list[str]]) -> None:
        self.rows = {n: row for n, row in self.rows.items() if not self.is_blank(row)}
        there = {self.columns.name(row.value()) for row in self.rows.values()}
        # One more than any list may have, so that the schema refuses it and none is cut unseen.
        for cells in lines[: MOST_PASTED + 1]:
            item = self.columns.item(cells, len(self.rows) + 1)
            if (name := self.columns.name(item)) not in there:
                there.add(name)
                self.append(item)


def _cells(pasted: str, numbered: bool) -> list[list[str]]:
    """A line for each row, with tabs as a spreadsheet gives them, or one line with commas.

    A document's bullets are dropped, and so are its numbers unless the rows are `numbered`.
    """
    lines = pasted.strip().splitlines()
    if len(lines) == 1 and "\t" not in pasted:
        lines = re.split("[,;]", lines[0])
    lines = [line.strip() for line in lines if line.strip()]
    if len(lines) > 1 and all(map(_BULLET.match, lines)):
        lines = [_BULLET.sub(r"\1\t" if numbered else "", line).strip() for line in lines]
    return [[cell.strip() for cell in line.split("\t")] for line in lines]


class Entries(Rows):
    """A mapping, whose rows are groups of a `key` and a `value`."""

    is_ordered = False

    def items(self) -> list[Any]:
        if self.slot.start is None:
            return [ABSENT]
        return [{"key": key, "value": value} for key, value in self.slot.start.items()]

    def by_key(self) -> Mapping[Any, Widget]:
        return {key: row for row in self.rows.values() if (key := row.value().get("key"))}

    def entered(self) -> Any:
        return {key: row.value().get("value", "") for key, row in self.by_key().items()}

    def blame(self, location: Location, message: str) -> None:
        super().blame((*location[:1], "value", *location[1:]), message)
