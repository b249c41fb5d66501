"""Rewords a message about a study file's keys for someone who sees only a form."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel

from earmark_analysis.paradigms import find_analysis
from earmark_experiments.protocol.designs import DESIGNS
from earmark_experiments.protocol.designs.base import Design
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.annotations import is_model
from earmark_experiments.protocol.types.help_text import Note, note_of, summary_of
from earmark_experiments.protocol.types.locations import Location

Model = type[BaseModel]

#: In this order. Most are the schema library's own wording.
_REWORDED = {
    r"this key is needed\. Add it\.|String should have at least 1 character.*": "This is needed.",
    # The branches of a union that the form did not choose.
    r"should (be '|be text|be a list|hold keys).*? Or: ": "",
    r" Or: should (be '|be text|be a list|hold keys).*": "",
    r"(list|Value) should have at least 1 item.*": "Give at least one.",
    r"(?:list|Value) should have (at \w+ \d+) items?.*": r"Give \1.",
    r"String should have (at most \d+ characters).*": r"This may have \1.",
    r"a valid integer(, got a number with a fractional part)?": "a whole number",
    r"greater than or equal to": "at least",
    r"less than or equal to": "at most",
    r"^should ": "This should ",
    r", as in (`[^`]*`|\[[^\]]*\])": "",
    r"\[([^\]]*)\]": r"“\1”",
    r"\b1 clip\(s\)": "1 clip",
    r"clip\(s\)": "clips",
    r"` with (`\w+`)": r"`, and add \1",
    r"design '([\w-]+)'": r"design `\1`",
    r"(?:^|(?<=: ))([a-z]+_[a-z_]+)(?= is \d)": r"`\1`",
}
#: Code, with the word before it.
_CODE = re.compile(r"(?:\b(needs a|Give it|design's|\w+) )?`([^`]*)`")
#: How a field is spoken of after each word, where that is not as "the answer to" its question.
_LEADS = {
    "remove": "clear the answer to",
    "drop": "clear the answer to",
    "add": "give an answer to",
    "give it": "give an answer to",
    "needs": "needs an answer to",
    "needs a": "needs an answer to",
    "another": "another answer to",
    "its": "its answer to",
    "own": "own answer to",
    "design's": "design's answer to",
    "to": "under",
    "from": "from",
    "with": "under",
    "in": "under",
}


def in_form_words(message: str, model: Model = Protocol, location: Location = ()) -> str:
    """Keys become their labels. Of several with one name, that nearest to `location` is meant."""
    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    message = _CODE.sub(lambda code: _spoken(code[1] or "", code[2], model, location), message)
    return re.sub(r"(?:^|(?<=\. ))(?:the answer to|^[a-z]+\b(?![-_/.]\w))", _capital, message)


def _capital(match: re.Match[str]) -> str:
    return match[0].capitalize()


def _spoken(lead: str, code: str, model: Model, location: Location) -> str:
    if code in DESIGNS.kinds:
        return f"{lead} “{summary_of(DESIGNS.kinds[code]).rstrip('.')}”".lstrip()
    key, _, value = code.partition(": ")
    if value.startswith("{"):
        key, value = value.strip("{}").partition(":")[0], ""
    if (note := _note_near(key, model, location)) is None:
        return f"{lead} “{code}”".lstrip()
    if value:
        answer = {"true": "Yes", "false": "No", **note.options}.get(value, value)
        verb = "choose" if lead.lower() in ("add", "use") else lead.lower()
        words = f"{verb} “{answer}” under".lstrip()
    else:
        words = _LEADS.get(lead.lower(), f"{lead} the answer to".lstrip())
    return f"{words[0].upper() + words[1:] if lead[:1].isupper() else words} “{note.label}”"


def _note_near(key: str, model: Model, location: Location) -> Note | None:
    path: list[list[Model]] = [[model]]
    for step in location:
        path.append([inner for outer in path[-1] for inner in _held(outer, str(step))] or path[-1])
    near = (one for models in reversed(path) for one in models)
    for models in (near, models_within([model]), models_within([Protocol])):
        if owner := next((one for one in models if key in one.model_fields), None):
            return note_of(owner, key)
    return None


def models_within(models: Iterable[Model]) -> Iterator[Model]:
    """These, and then all that their fields can hold, from the outside in."""
    waiting = list(models)
    for model in waiting:
        yield model
        held = (inner for key in model.model_fields for inner in _held(model, key))
        waiting += [inner for inner in dict.fromkeys(held) if inner not in waiting]


@cache
def _held(model: Model, key: str) -> list[Model]:
    if key not in model.model_fields:
        return []
    if key == "analysis" and (analysis := find_analysis(model.model_fields["paradigm"].default)):
        return [analysis.options_type]
    return list(_models_in(model.model_fields[key].annotation))


def _models_in(annotation: Any) -> Iterator[Model]:
    if annotation is Part:
        yield from PARADIGMS.kinds.values()
    elif annotation is Design:
        yield from DESIGNS.kinds.values()
    elif is_model(annotation):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)
