"""What differs between two protocols, and whether it would change what an answer means."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel

from earmark_experiments.protocol.types.annotations import is_correctable
from earmark_experiments.protocol.types.help_text import as_words


class Change(NamedTuple):
    location: str
    before: Any
    after: Any
    correctable: bool

    def __str__(self) -> str:
        return f"Changed {self.location} from {_quoted(self.before)} to {_quoted(self.after)}."


def without_values(text: str) -> str:
    """A change as the log has it, with only its location. The values may be codes or links.

    >>> without_values(str(Change("welcome", "Hello", "Your code is 7", True)))
    'Changed welcome.'
    """
    return re.sub(r"(?s)^(Changed .*?) from .*", r"\1.", text)


def changes(
    before: Any, after: Any, location: str = "", correctable: bool = False
) -> Iterator[Change]:
    if isinstance(before, BaseModel) and type(before) is type(after):
        for key, field in type(before).model_fields.items():
            inside = correctable or is_correctable(key, field)
            yield from changes(
                getattr(before, key), getattr(after, key), _at(location, key), inside
            )
    elif _holds_settings(before) and isinstance(after, tuple) and len(before) == len(after):
        for number, (old, new) in enumerate(zip(before, after, strict=True), start=1):
            name = getattr(old, "name", f"#{number}")
            yield from changes(old, new, _at(location, name), correctable)
    elif before != after or (
        isinstance(before, dict) and not correctable and [*before] != [*after]
    ):
        yield Change(location, before, after, correctable)


def _holds_settings(value: Any) -> bool:
    return isinstance(value, tuple) and all(isinstance(item, BaseModel) for item in value)


def _at(location: str, key: str) -> str:
    return f"{location} > {key}" if location else key


def _quoted(value: Any) -> str:
    return f"“{words}”" if (words := as_words(value)) else "nothing"
