"""What differs between two protocols, and whether it would change what an answer means."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel

from earmark_experiments.forms.annotations import is_correctable
from earmark_experiments.forms.words import as_words


class Change(NamedTuple):
    place: str
    before: Any
    after: Any
    correctable: bool

    def __str__(self) -> str:
        return f"Changed {self.place} from {_quoted(self.before)} to {_quoted(self.after)}."


def changes(
    before: Any, after: Any, place: str = "", correctable: bool = False
) -> Iterator[Change]:
    if isinstance(before, BaseModel) and type(before) is type(after):
        for key, field in type(before).model_fields.items():
            inside = correctable or is_correctable(key, field)
            yield from changes(getattr(before, key), getattr(after, key), _at(place, key), inside)
    elif _holds_settings(before) and isinstance(after, tuple) and len(before) == len(after):
        for number, (old, new) in enumerate(zip(before, after, strict=True), start=1):
            name = getattr(old, "name", f"#{number}")
            yield from changes(old, new, _at(place, name), correctable)
    elif before != after or (
        isinstance(before, dict) and not correctable and [*before] != [*after]
    ):
        yield Change(place, before, after, correctable)


def _holds_settings(value: Any) -> bool:
    return isinstance(value, tuple) and all(isinstance(item, BaseModel) for item in value)


def _at(place: str, key: str) -> str:
    return f"{place} > {key}" if place else key


def _quoted(value: Any) -> str:
    return f"“{words}”" if (words := as_words(value)) else "nothing"
