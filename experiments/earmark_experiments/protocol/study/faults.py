"""Turns the schema's errors into faults that an experimenter can act on."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from earmark_experiments.protocol.types.locations import LocatedError, Location
from earmark_experiments.protocol.types.schema import UnknownKeyError

_PLAIN_WORDS = {
    "missing": "this key is needed. Add it.",
    "string_pattern_mismatch": "use only letters, digits, - and _, as in `my-study`.",
    "tuple_type": "should be a list, as in `[a, b]`.",
    "model_type": "should hold keys, as in `{key: value}`.",
    "dict_type": "should hold keys, as in `{key: value}`.",
    "string_type": "should be text. Put quotes round text that holds a colon or a brace.",
}

_URL = "should be a whole address, beginning with https://."
_PATTERNS = {
    "url": _URL,
    "return_url": _URL,
    "language": "should be a code, such as de or zh-Hans.",
}


@dataclass(frozen=True)
class Fault:
    location: Location
    message: str

    def __str__(self) -> str:
        path = " > ".join(f"#{key + 1}" if isinstance(key, int) else key for key in self.location)
        return f"{path}: {self.message}" if path else self.message


def faults_in(error: ValidationError, keys: Any) -> list[Fault]:
    """One fault for each location in `keys`, the data that failed."""
    messages: dict[Location, list[str]] = {}
    for detail in error.errors():
        messages.setdefault(_location(detail, keys), []).append(_message(detail))
    # A list that is short only because its items failed needs no fault of its own.
    inner = {location[:end] for location in messages for end in range(len(location))}
    return [
        Fault(location, " Or: ".join(dict.fromkeys(texts)))
        for location, texts in messages.items()
        if location not in inner
    ]


def _location(detail: ErrorDetails, keys: Any) -> Location:
    """The error's location, without the names that pydantic gives to a union's branches."""
    location: list[str | int] = []
    for key in detail["loc"]:
        in_list = isinstance(keys, list) and isinstance(key, int) and key < len(keys)
        if in_list or (isinstance(keys, dict) and key in keys):
            location.append(key)
            keys = keys[key]
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKeyError):
        location.append(cause.key)
    elif isinstance(cause, LocatedError):
        location += cause.location
    elif detail["type"] == "missing":
        location.append(detail["loc"][-1])
    return tuple(location)


def _message(detail: ErrorDetails) -> str:
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if detail["type"] == "string_pattern_mismatch":
        if detail["ctx"]["pattern"] == r"^\S$":
            return "should be a single letter or digit."
        return _PATTERNS.get(str(detail["loc"][-1]), _PLAIN_WORDS[detail["type"]])
    if detail["type"] in _PLAIN_WORDS:
        return _PLAIN_WORDS[detail["type"]]
    wanted = detail["msg"].removeprefix("Input ").split(", unable to")[0].replace("Tuple", "list")
    given = f", not '{detail['input'][:60]}'" if isinstance(detail["input"], str) else ""
    return f"{wanted.replace(' after validation', '')}{given}."
