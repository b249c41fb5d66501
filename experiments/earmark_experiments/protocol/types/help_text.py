"""Labels and help, taken from the schema itself."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from textwrap import dedent

from pydantic import BaseModel

_CODE = re.compile(r"`([^`]*)`")
_OPTION = re.compile(r"^ *`([\w-]+)`: (.+)$", re.MULTILINE)
_COMMENTED_FIELD = re.compile(r"((?:^ +#:.*\n)+) +(\w+):", re.MULTILINE)
_DOCUMENTED_FIELD = re.compile(
    r'^    (\w+): .*\n(?:(?: {8}|    [)\]]).*\n)*    """([^\0]*?)"""', re.MULTILINE
)


def label_of(key: str) -> str:
    words = re.sub(r"_ms$", " (ms)", key).replace("_", " ")
    return words[:1].upper() + words[1:]


def noun_of(kind: type) -> str:
    """`trial` for a FixedTrial."""
    return re.split(r"(?=[A-Z])", kind.__name__)[-1].lower()


def with_labels(message: str) -> str:
    """A message that was written for a study file, with its keys called as a form calls them."""
    return _CODE.sub(lambda code: f"“{code[1].replace('_', ' ')}”", message)


@dataclass(frozen=True)
class Note:
    """What a field's docstring says."""

    #: The question with which it begins, or else the key in words.
    label: str
    help: str
    #: What to call each of its fixed values, from lines such as "`end`: After the clip".
    options: Mapping[str, str]


@cache
def note_of(model: type[BaseModel], key: str) -> Note:
    """From the field's docstring or `#:` comment, or else that of the field which it overrides."""
    owners = (o for o in model.__mro__ if issubclass(o, BaseModel) and key in o.model_fields)
    text = next(filter(None, (_notes(owner).get(key) for owner in owners)), "")
    prose = " ".join(_OPTION.sub("", text).split())
    question, mark, rest = prose.partition("?")
    label, rest = (question + mark, rest.strip()) if mark else (label_of(key), prose)
    return Note(label, with_labels(rest), dict(_OPTION.findall(text)))


def as_words(value: object) -> str:
    """A setting or an answer, without JSON's brackets."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {as_words(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(as_words, value))
    return "" if value is None else str(value)


def summary_of(kind: type) -> str:
    return " ".join((kind.__doc__ or "").partition("\n\n")[0].split())


@cache
def _notes(model: type[BaseModel]) -> dict[str, str]:
    """Pydantic can read docstrings too, but only on import, which would slow every command."""
    source = dedent(inspect.getsource(model))
    comments = {name: text.replace("#:", "") for text, name in _COMMENTED_FIELD.findall(source)}
    return comments | dict(_DOCUMENTED_FIELD.findall(source))
