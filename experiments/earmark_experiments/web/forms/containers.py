"""The widgets that hold others. Each is given a function that makes those within it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from earmark_experiments.protocol.types.locations import Location
from earmark_experiments.web.forms.widgets import ABSENT, Choice, Flag, Slot, Widget

Maker = Callable[[Slot], Widget]
#: How many fields a row of a list may have, and still fit on one line.
MOST_ON_A_LINE = 3


def within(slot: Slot, key: object, initial: Any, **changes: Any) -> Slot:
    inner = Slot(slot.sheet, f"{slot.name}.{key}", initial, above=slot.title, locked=slot.locked)
    return replace(inner, **changes)


class Container(Widget):
    def value(self) -> Any:
        # A locked container keeps its structure, and may still hold wording that is not locked.
        return self.entered()

    def by_key(self) -> Mapping[Any, Widget]:
        """The widgets within, by their keys in `value`."""
        raise NotImplementedError

    def blame(self, location: Location, message: str) -> None:
        if location and (inner := self.by_key().get(location[0])):
            inner.blame(location[1:], message)
        else:
            self.errors.append(message)

    def children(self) -> Iterable[Widget]:
        return self.by_key().values()


class Group(Container):
    """A model's keys. `kept` holds those that have no control."""

    template = "group"

    def __init__(self, slot: Slot, widgets: dict[str, Widget], kept: dict[str, Any]) -> None:
        super().__init__(slot)
        self.widgets, self.kept = widgets, kept
        self.inner = sorted(widgets.values(), key=lambda one: one.slot.default is not ABSENT)
        #: Whether it is a list's row that fits on one line.
        self.is_small = len(widgets) <= MOST_ON_A_LINE and slot.name.rpartition(".")[2].isdecimal()

    def by_key(self) -> Mapping[Any, Widget]:
        return self.widgets

    def entered(self) -> Any:
        values = {key: widget.value() for key, widget in self.widgets.items()}
        return self.kept | {key: value for key, value in values.items() if value is not ABSENT}


class Pair(Group):
    """A list of fixed length."""

    def entered(self) -> Any:
        return list(super().entered().values())


class Switch(Container):
    """A control that decides which widget follows it, if any."""

    template = "switch"

    def __init__(
        self, slot: Slot, control: Choice | Flag, inner: Widget | None, other: Any
    ) -> None:
        super().__init__(slot)
        self.control, self.inner = control, inner
        #: The value where there is no widget.
        self.other = other

    def entered(self) -> Any:
        return self.inner.value() if self.inner else self.other

    def blame(self, location: Location, message: str) -> None:
        (self.inner or self.control).blame(location, message)

    def children(self) -> Iterable[Widget]:
        return filter(None, (self.control, self.inner))


def bare(slot: Slot, key: str, initial: Any) -> Slot:
    """For a widget that stands in for its container, under the container's label."""
    return within(slot, key, initial)
