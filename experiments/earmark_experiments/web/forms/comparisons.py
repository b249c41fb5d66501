"""The planned comparisons, each as two menus of the part's own names."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from earmark_analysis.errors import InputError
from earmark_analysis.scoring.planned_pairs import read_pair
from earmark_experiments.web.forms.containers import Group, within
from earmark_experiments.web.forms.rows import Rows
from earmark_experiments.web.forms.widgets import ABSENT, Choice, Slot, as_text

SIDES = {"first": "Compare", "second": "with"}


class Comparison(Group):
    def __init__(self, slot: Slot) -> None:
        super().__init__(slot, {}, {})
        self.offer(())

    def offer(self, names: Sequence[str]) -> None:
        pair = as_text(self.slot.initial), ""
        with suppress(InputError):
            pair = read_pair(pair[0], names)
        self.widgets = {
            key: Choice(within(self.slot, key, name, label=label), {one: one for one in names})
            for (key, label), name in zip(SIDES.items(), pair, strict=True)
        }
        self.inner = list(self.widgets.values())

    def entered(self) -> Any:
        chosen = super().entered()
        return " vs ".join(chosen.get(key, "") for key in SIDES) if chosen else ABSENT


class Comparisons(Rows):
    is_ordered = False

    def __init__(self, slot: Slot) -> None:
        super().__init__(slot, Comparison, "Add a comparison")

    def items(self) -> list[Any]:
        """An empty row asks the question better than a link does."""
        return super().items() or [ABSENT]

    def offer(self, names: Sequence[str]) -> None:
        """The names depend on the rest of the form, and so come once that has been read."""
        for row in self.rows.values():
            if isinstance(row, Comparison):
                row.offer(names)
