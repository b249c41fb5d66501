"""A list's examples are presets. Its model says what one fills in, a question included."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from earmark_experiments.protocol.types.annotations import shape_of
from earmark_experiments.protocol.types.schema import Mark
from earmark_experiments.web.forms.widgets import Sheet, Slot

#: A list of one's own, which may bring a default question too.
_NO_PRESET = [1, 2]


def with_presets(model: type[BaseModel], slot: Slot) -> Slot:
    """The slot of a model's keys, with each preset that is named or just chosen spelled out."""
    keys, sheet = slot.start if isinstance(slot.start, dict) else {}, slot.sheet
    for key, field in model.model_fields.items():
        presets = (field.examples or ()) if shape_of(field).origin is tuple else ()
        chosen = sheet.sent.get(f"{slot.name}.{key}:preset", "")
        if chosen in presets and not slot.locked:
            filled = _filled_in(model, key, chosen, sheet)
            for name in filled.keys() - {key}:
                if _is_typed(model, key, name, sheet.sent.get(f"{slot.name}.{name}", ""), sheet):
                    del filled[name]
            keys = keys | filled
            sheet = _without(sheet, [f"{slot.name}.{name}" for name in filled])
        elif (named := keys.get(key, field.default)) in presets:
            others = {name: value for name, value in keys.items() if name != key}
            keys = _filled_in(model, key, named, sheet) | others
    return replace(slot, initial=keys, sheet=sheet)


def _is_typed(model: type[BaseModel], key: str, name: str, text: str, sheet: Sheet) -> bool:
    """Whether the text sent for `name` is the experimenter's own, and none that `key` fills in."""
    if Mark.WORDING not in shape_of(model.model_fields[name]).marks or not text.strip():
        return False
    lists = [*(model.model_fields[key].examples or ()), _NO_PRESET]
    return all(text.strip() != _filled_in(model, key, one, sheet).get(name) for one in lists)


def _filled_in(model: type[BaseModel], key: str, preset: Any, sheet: Sheet) -> dict[str, Any]:
    context = {"language": sheet.language}
    try:
        alone = model.model_validate({"name": "any", key: preset}, context=context)
    except ValidationError:
        # The model needs more than that, so only the list itself can be filled in.
        entries: TypeAdapter[Any] = TypeAdapter(model.model_fields[key].rebuild_annotation())
        spelled = entries.validate_python(preset, context=context)
        return {key: entries.dump_python(spelled, mode="json")}
    return alone.model_dump(mode="json", include=alone.model_fields_set - {"name"})


def _without(sheet: Sheet, names: list[str]) -> Sheet:
    """As if these controls, and those within them, had not been sent."""
    sent = sheet.sent.copy()
    for control in sheet.sent:
        if any(f"{control}.".startswith(f"{name}.") for name in names):
            del sent[control]
    return replace(sheet, sent=sent)
