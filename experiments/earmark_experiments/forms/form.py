"""A whole form for one model: a study's settings, or a part."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from earmark_experiments.forms.annotations import shape_of
from earmark_experiments.forms.building import group_for
from earmark_experiments.forms.containers import Rows
from earmark_experiments.forms.widgets import Sheet, Slot
from earmark_experiments.protocol.faults import Fault

_IN_A_FORM = {"this key is needed. Add it.": "This is needed."}


class SchemaForm:
    """`hidden` keys keep their values. `folded` ones are tucked away unless they are in use."""

    def __init__(
        self,
        model: type[BaseModel],
        keys: dict[str, Any],
        sheet: Sheet,
        *,
        locked: bool = False,
        hidden: Collection[str] = (),
        folded: Collection[str] = (),
        context: dict[str, Any] | None = None,
    ) -> None:
        self.model, self.hidden, self.context = model, hidden, context
        keys = self._spelled_out(keys)
        self.root = group_for(model, Slot(sheet, "keys", keys, locked=locked), hidden)
        self._apply_preset()
        unused = {key for key in folded if _is_default(self.root.widgets.get(key))}
        self.shown = [widget for key, widget in self.root.widgets.items() if key not in unused]
        self.folded = [widget for key, widget in self.root.widgets.items() if key in unused]
        self.has_faults = False

    def keys(self) -> dict[str, Any]:
        return dict(self.root.value())

    def blame(self, faults: Iterable[Fault]) -> None:
        for fault in faults:
            message = _IN_A_FORM.get(fault.message, fault.message)
            self.root.blame(fault.place, message[:1].upper() + message[1:])
            self.has_faults = True

    def _spelled_out(self, keys: dict[str, Any]) -> dict[str, Any]:
        """A new part's keys may name a preset, where the form has a row for each entry."""
        for key, field in self.model.model_fields.items():
            preset = keys.get(key, field.default)
            if shape_of(field).origin is tuple and preset in (field.examples or ()):
                keys = self._filled_in_by(key, preset) | {k: v for k, v in keys.items() if k != key}
        return keys

    def _filled_in_by(self, key: str, preset: str) -> dict[str, Any]:
        try:
            alone = self.model.model_validate({"name": "a", key: preset}, context=self.context)
        except ValidationError:
            entries = TypeAdapter(self.model.model_fields[key].rebuild_annotation())
            spelled = entries.validate_python(preset, context=self.context)
            return {key: entries.dump_python(spelled, mode="json")}
        return alone.model_dump(mode="json", include=alone.model_fields_set - {"name"})

    def _apply_preset(self) -> None:
        """A list's examples are presets. The model says what one fills in, a question included."""
        slot = self.root.slot
        for key, widget in self.root.widgets.items():
            preset = slot.sheet.sent.get(f"{widget.slot.name}:preset")
            if isinstance(widget, Rows) and preset in widget.slot.examples and not slot.locked:
                filled = self._filled_in_by(key, preset)
                sent = slot.sheet.sent.copy()
                for name in list(sent):
                    if name.replace(":", ".").split(".")[1:2] in [[one] for one in filled]:
                        del sent[name]
                sheet = replace(slot.sheet, sent=sent)
                slot = replace(slot, sheet=sheet, initial=slot.initial | filled)
                self.root = group_for(self.model, slot, self.hidden)


def _is_default(widget: Any) -> bool:
    return widget is not None and widget.slot.start == widget.slot.default
