"""The choices that decide which fields follow them: a union's kind, a design, a language."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

from django.conf.locale import LANG_INFO

from earmark_experiments.protocol.planning.design_offers import DesignOffer
from earmark_experiments.protocol.types.annotations import Shape, is_model, shape_of
from earmark_experiments.protocol.types.schema import Mark
from earmark_experiments.web.forms.containers import Switch, bare
from earmark_experiments.web.forms.widgets import ABSENT, Choice, Entry, Slot, Widget, as_text
from earmark_frontend.translation import LANGUAGES, primary

_OTHER = "other"
#: What a union's branch is called, unless the field's docstring has other words for it.
_BRANCHES = {
    "attribute": "An attribute",
    "number": "A number",
    "named": "One for each name",
    "list": "A list",
    "flag": "Yes or no",
    "text": "A text",
    "group": "Settings of its own",
}


class DesignCards(Choice):
    template = "designs"

    def __init__(self, slot: Slot, offers: Sequence[DesignOffer]) -> None:
        super().__init__(slot, {offer.name: offer.summary for offer in offers}, redraws=True)
        self.offer = next((offer for offer in offers if offer.name == self.chosen), None)
        offers = [one for one in offers if one is self.offer or not slot.locked]
        self.first = [one for one in offers if one is self.offer or not one.obstacle]
        self.others = [one for one in offers if one not in self.first]


def language_menu(slot: Slot) -> Widget:
    """The languages that the player speaks, and a field for the code of any other."""
    names = {primary(code): one["name"] for code, one in LANG_INFO.items() if "name" in one}
    names |= {code: one["name"] for code, one in LANG_INFO.items() if "name" in one}
    options = {code: names.get(code, code) for code in LANGUAGES} | {"zh": "Chinese"}
    options = dict(sorted(options.items(), key=lambda option: option[1]))
    current = slot.start if slot.start in options else _OTHER
    listed = options | {_OTHER: "Another language…"}
    control = Choice(replace(slot, initial=current), listed, redraws=True)
    if control.chosen != _OTHER:
        return Switch(slot, control, None, control.chosen)
    code = replace(
        bare(slot, "code", slot.start if current == _OTHER else ABSENT),
        label="What is its code?",
        help="Such as pt or de-AT. Whatever Earmark has no translation for is shown in English, "
        "until you reword it under “More settings”.",
        required=True,
    )
    return Switch(slot, control, _Code(code, "text"), None)


class _Code(Entry):
    def entered(self) -> Any:
        # Left out, it would quietly become English.
        return self.text.strip()


def union_menu(shape: Shape, slot: Slot, widget_for: Callable[[Any, Slot], Widget]) -> Widget:
    """A list of the union's fixed values and its other kinds, and then the chosen kind's widget."""
    fixed: list[str] = []
    kinds, current = {}, as_text(slot.start)
    for branch in shape.branches:
        own = shape_of(branch)
        if own.origin is Literal:
            fixed += map(as_text, own.inner)
            continue
        name, holds = _kind_of(own)
        kinds[name] = branch
        if isinstance(slot.start, holds) and slot.start not in fixed:
            current = name
    options = slot.worded(fixed) | {name: slot.words.get(name, _BRANCHES[name]) for name in kinds}
    control = Choice(replace(slot, initial=current), options, redraws=True)
    if control.chosen not in kinds:
        return Switch(slot, control, None, control.chosen or slot.empty)
    initial = slot.start if control.chosen == current else ABSENT
    location = f"as{list(kinds).index(control.chosen)}"
    return Switch(
        slot, control, widget_for(kinds[control.chosen], bare(slot, location, initial)), None
    )


def _kind_of(shape: Shape) -> tuple[str, Any]:
    """The name of one branch of a union, and the type of its values in JSON."""
    if is_model(shape.origin):
        return "group", dict
    if Mark.ATTRIBUTE in shape.marks:
        return "attribute", str
    if shape.origin in (int, float):
        return "number", int | float
    kinds = {dict: ("named", dict), tuple: ("list", list), bool: ("flag", bool)}
    return kinds.get(shape.origin, ("text", str))
