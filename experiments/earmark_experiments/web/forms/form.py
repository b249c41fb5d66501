"""A whole form for one model: a study's settings, or a part."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from pydantic import BaseModel

from earmark_experiments.protocol.study.faults import Fault
from earmark_experiments.protocol.study.form_words import in_form_words
from earmark_experiments.web.forms.comparisons import Comparisons
from earmark_experiments.web.forms.containers import Group
from earmark_experiments.web.forms.fields import group_for
from earmark_experiments.web.forms.rows import Rows
from earmark_experiments.web.forms.widgets import Sheet, Slot, Widget


class SchemaForm:
    """`hidden` keys keep their values. `folded` ones are tucked away unless they are in use.

    Keys stand in the model's order, between those named in `first` and those in `last`.
    """

    def __init__(
        self,
        model: type[BaseModel],
        keys: dict[str, Any],
        sheet: Sheet,
        *,
        locked: bool = False,
        hidden: Collection[str] = (),
        folded: Collection[str] = (),
        first: Sequence[str] = (),
        last: Sequence[str] = (),
    ) -> None:
        self.model, self.sheet = model, sheet
        self.root = group_for(model, Slot(sheet, "keys", keys, locked=locked), hidden)
        own = self.root.widgets
        middle = [key for key in own if key not in (*first, *last)]
        order = [key for key in (*first, *middle, *last) if key in own]
        unused = {key for key in folded if _is_default(own.get(key))}
        self.shown = [own[key] for key in order if key not in unused]
        self.folded = [own[key] for key in order if key in unused]
        self.has_faults = False

    @property
    def is_unfolded(self) -> bool:
        return any(widget.is_blamed() for widget in self.folded)

    def ask_for_comparisons(self, names: Sequence[str]) -> None:
        """Where a part has `names` to compare, its plan is asked for openly, after its design."""
        analysis = self.root.widgets.get("analysis")
        if not isinstance(analysis, Group) or len(names) < 2:
            return
        if isinstance(planned := analysis.widgets.get("planned"), Comparisons):
            planned.offer(names)
            asked = [planned, analysis.widgets["margin"]]
            analysis.inner = [widget for widget in analysis.inner if widget not in asked]
            place = self.shown.index(analysis) if analysis in self.shown else len(self.shown)
            self.shown[place:place] = asked

    def keys(self) -> dict[str, Any]:
        return dict(self.root.value())

    def set_aside(self) -> list[tuple[str, str]]:
        """What was typed in fields that another type or design has replaced, for their return."""
        widgets = list(self.root.walk())
        drawn = {widget.slot.name for widget in widgets}
        lists = [widget for widget in widgets if isinstance(widget, Rows)]
        return [
            (name, value)
            for name, values in self.sheet.sent.lists()
            # A colon marks a list's tools, which act once.
            if name.startswith("keys.") and ":" not in name and name not in drawn
            if not any(rows.has_dropped(name) for rows in lists)
            for value in values
        ]

    def blame(self, faults: Iterable[Fault]) -> None:
        for fault in faults:
            message = in_form_words(fault.message, self.model, fault.location)
            self.root.blame(fault.location, message)
            self.has_faults = True

    def blamed(self) -> list[Widget]:
        return [widget for widget in self.root.walk() if widget.errors]


def _is_default(widget: Any) -> bool:
    return widget is not None and widget.slot.start == widget.slot.default
