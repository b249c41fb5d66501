"""Chooses the widget for each type in the schema."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from django.utils.text import Truncator
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from earmark_analysis.paradigms import find_analysis
from earmark_experiments.protocol.designs import DESIGNS
from earmark_experiments.protocol.designs.base import Design
from earmark_experiments.protocol.paradigms.listening_keys import ListeningKeys
from earmark_experiments.protocol.types.annotations import Shape, is_correctable, is_model, shape_of
from earmark_experiments.protocol.types.help_text import note_of, noun_of
from earmark_experiments.protocol.types.schema import Mark
from earmark_experiments.web.forms.comparisons import Comparisons
from earmark_experiments.web.forms.containers import (
    MOST_ON_A_LINE,
    Group,
    Pair,
    Switch,
    bare,
    within,
)
from earmark_experiments.web.forms.menus import DesignCards, language_menu, union_menu
from earmark_experiments.web.forms.presets import with_presets
from earmark_experiments.web.forms.rows import Columns, Entries, Lines, Rows
from earmark_experiments.web.forms.widgets import (
    ABSENT,
    Choice,
    Entry,
    Flag,
    Several,
    Slot,
    Standard,
    Upload,
    Widget,
    as_text,
)
from earmark_frontend.translation import translate


def widget_for(annotation: Any, slot: Slot, *, listed: bool = False) -> Widget:
    shape = shape_of(annotation)
    slot = replace(slot, nullable=shape.nullable, marks=shape.marks)
    if len(shape.branches) > 1:
        return union_menu(shape, slot, widget_for)
    if is_model(shape.origin):
        return _optional(shape.core, slot) if shape.nullable else group_for(shape.core, slot)
    if shape.origin in (tuple, list):
        return _list(shape, slot)
    if shape.origin is dict:
        return _mapping(shape, slot)
    if options := _options(shape, slot):
        if Mark.ATTRIBUTE in shape.marks:
            return Choice(slot, {name: slot.words.get(name, name) for name in options})
        return Choice(slot, slot.worded(options))
    if shape.core is bool:
        return Choice(slot, {"true": "Yes", "false": "No"}) if shape.nullable else Flag(slot)
    if Mark.FILE in shape.marks:
        return Upload(slot)
    if Mark.LANGUAGE in shape.marks:
        return language_menu(slot)
    if Mark.WORD in shape.marks:
        return Standard(slot, slot.sheet.words.get(slot.name.rpartition(".")[2], ""))
    if shape.core in (int, float):
        return Entry(slot, "number")
    return Entry(slot, "prose" if Mark.PROSE in shape.marks else "name" if listed else "text")


def group_for(model: type[BaseModel], slot: Slot, hidden: Collection[str] = ()) -> Group:
    slot = with_presets(model, slot)
    given = slot.initial
    widgets: dict[str, Widget] = {}
    derived = [k for k, f in model.model_fields.items() if Mark.DERIVED in shape_of(f).marks]
    for key, field in model.model_fields.items():
        if key in hidden or key in derived:
            continue
        default = field.get_default(call_default_factory=True)
        if key == "question" and issubclass(model, ListeningKeys):
            default = translate(model.default_question(given), slot.sheet.language)
        note = note_of(model, key)
        own = within(
            slot,
            key,
            given.get(key, ABSENT),
            default=default if default is ABSENT else to_jsonable_python(default),
            label=note.label,
            help=note.help,
            words=note.options,
            required=field.is_required() or Mark.REQUIRED in shape_of(field).marks,
            examples=field.examples or (),
            locked=slot.locked and not is_correctable(key, field),
        )
        if shape_of(field).core is Design:
            widgets[key] = _design(
                model, own, widgets["where"].value() if "where" in widgets else ABSENT
            )
        elif key == "planned":
            widgets[key] = Comparisons(own)
        elif key != "analysis":
            widgets[key] = widget_for(field, own)
        elif analysis := find_analysis(model.model_fields["paradigm"].default):
            widgets[key] = _AnalysisOptions(analysis.options_type, own)
    unused = _unused_keys(model, widgets)
    widgets = {key: widget for key, widget in widgets.items() if key not in unused}
    given = {key: value for key, value in given.items() if key not in unused}
    if any(isinstance(widget, Upload) and widget.file for widget in widgets.values()):
        given = {key: value for key, value in given.items() if key not in derived}
    kept = {k: v for k, v in given.items() if k in model.model_fields and k not in widgets}
    return Group(slot, widgets, kept)


def _unused_keys(model: type[BaseModel], widgets: dict[str, Widget]) -> set[str]:
    """Those that a choice does away with. Changing such a choice redraws the form."""
    unused: set[str] = set()
    by_type = getattr(model, "keys_by_type", {})
    if by_type and isinstance(kind := widgets.get("type"), Choice):
        kind.redraws = True
        unused = set().union(*by_type.values()).difference(by_type.get(kind.chosen, ()))
    for key, replaced in getattr(model, "replaced_keys", {}).items():
        if isinstance(choice := widgets.get(key), Choice):
            choice.redraws = True
            unused.update([replaced] if choice.chosen else [])
    return unused


class _AnalysisOptions(Group):
    """Keeps only what differs from the defaults, and what is untouched exactly as it was."""

    def __init__(self, options: type[BaseModel], slot: Slot) -> None:
        super().__init__(slot, group_for(options, slot).widgets, {})
        self.before = group_for(options, replace(slot, sheet=slot.sheet.unsent())).value()

    def entered(self) -> Any:
        values, stored = super().entered(), self.slot.start or {}
        same = {key for key, value in values.items() if value == self.before.get(key)}
        return {k: v for k, v in stored.items() if k in same} | {
            key: value
            for key, value in values.items()
            if key not in same and value != self.widgets[key].slot.default
        }


def _options(shape: Shape, slot: Slot) -> list[str]:
    if Mark.ATTRIBUTE in shape.marks:
        return [*slot.sheet.attributes, *slot.examples]
    if shape.core is str and slot.examples:
        return list(slot.examples)
    return list(map(as_text, shape.inner)) if shape.origin is Literal else []


def _list(shape: Shape, slot: Slot) -> Widget:
    if shape.origin is tuple and shape.inner[-1] is not Ellipsis:
        items = slot.start or [ABSENT] * len(shape.inner)
        slots = [within(slot, number, item) for number, item in enumerate(items)]
        widgets = [widget_for(*pair, listed=True) for pair in zip(shape.inner, slots, strict=True)]
        return Pair(slot, {str(number): widget for number, widget in enumerate(widgets)}, {})
    item = shape_of(shape.inner[0])
    if options := _options(item, replace(slot, examples=())):
        return Several(slot, options)
    adding = "Add a filter" if item.origin is dict else "Add"
    if is_model(item.origin):
        adding = f"Add a {noun_of(item.origin)}"
    make = partial(widget_for, shape.inner[0], listed=True)
    columns = _columns(item)
    return Lines(slot, make, adding, columns) if columns else Rows(slot, make, adding)


def _columns(item: Shape) -> Columns | None:
    """None unless a list's row fits on a line."""
    if not is_model(item.origin):
        return Columns() if item.core in (str, int, float) else None
    cores = {key: shape_of(field).core for key, field in item.origin.model_fields.items()}
    if len(cores) > MOST_ON_A_LINE or not {*cores.values()} <= {str, int, float, bool}:
        return None
    keys = [key for key, core in cores.items() if core is not bool]
    return Columns(keys, numbered=cores[keys[0]] is not str) if keys else None


def _mapping(shape: Shape, slot: Slot) -> Widget:
    key_type, value_type = shape.inner
    is_filter = Mark.ATTRIBUTE in shape_of(key_type).marks and shape_of(value_type).origin is tuple
    # The player's words are known by what they say.
    said = slot.sheet.words if Mark.WORD in shape.marks else {}
    words = {name: Truncator(text).chars(70) for name, text in said.items()}

    def make(row: Slot) -> Widget:
        given = row.start or {}
        key_slot = within(row, "key", given.get("key", ABSENT), examples=slot.examples, words=words)
        if not is_filter:
            key = widget_for(key_type, key_slot, listed=True)
            value = widget_for(value_type, within(row, "value", given.get("value", ABSENT)))
            return Group(row, {"key": key, "value": value}, {})
        # The values' control is named after the attribute, so that it starts afresh with another.
        choice = Choice(key_slot, {name: name for name in slot.sheet.attributes}, redraws=True)
        initial = given["value"] if given.get("key") == choice.chosen else []
        values = slot.sheet.attributes.get(choice.chosen, [])
        several = Several(within(row, f"is.{choice.chosen}", initial), values)
        return Group(row, {"key": choice, "value": several}, {})

    return Entries(
        replace(slot, examples=()), make, "And another attribute" if is_filter else "Add"
    )


def _optional(model: type[BaseModel], slot: Slot) -> Widget:
    control = Flag(replace(slot, initial=slot.start is not None), redraws=True)
    inner = group_for(model, bare(slot, "on", slot.start)) if control.on else None
    return Switch(slot, control, inner, None)


def _design(part: Any, slot: Slot, where: Any) -> Widget:
    given = {"type": slot.start} if isinstance(slot.start, str) else slot.start
    offers = slot.sheet.designs(part, [] if where is ABSENT else where)
    control = DesignCards(replace(slot, initial=given["type"]), offers)
    if (offer := control.offer) is None:
        return Switch(slot, control, None, {"type": control.chosen})
    if offer.name == given["type"]:
        keys = part.design_defaults | given
    else:
        keys = offer.keys | {key: value for key, value in given.items() if value is not None}
    inner = bare(slot, "of", keys | {"type": offer.name})
    return Switch(slot, control, group_for(DESIGNS.kinds[offer.name], inner, ["type"]), None)
