"""Building blocks of the protocol's schema.

A study file's scalars arrive as text, and these types convert them.
"""

from collections import Counter
from collections.abc import Iterable
from enum import Enum
from math import isfinite
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator

from earmark_analysis.errors import suggestion

Item = TypeVar("Item")

NOTHING = ("", "null", "~")


class Mark(Enum):
    """What a key is, beyond its type."""

    #: Names an attribute of the stimuli.
    ATTRIBUTE = "attribute"
    #: May be corrected in an open study, since it does not change what an answer means.
    WORDING = "wording"
    #: Markdown, of any number of lines.
    PROSE = "prose"
    #: Names a file beside the study file, which a form takes as an upload.
    FILE = "file"
    #: Filled in by the schema, and so in no form.
    DERIVED = "derived"
    #: A list of answers on offer, which a form can fill in from an attribute's values.
    ANSWERS = "answers"
    #: Has a default only for those types of its model that do without it.
    REQUIRED = "required"
    #: Left empty, it stands for the player's word of the same name. A mapping's keys name those.
    WORD = "word"
    #: A language's code, which a form offers in a menu.
    LANGUAGE = "language"


class UnknownKeyError(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        # All of them, since a paradigm's own keys come last.
        super().__init__(f"there is no key '{key}'. {suggestion(key, known, len(known))}")
        self.key = key


class Schema(BaseModel):
    """Frozen settings, in which a misspelt key is an error."""

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        read = {}
        for key, value in data.items():
            if key not in cls.model_fields:
                raise UnknownKeyError(key, list(cls.model_fields))
            optional = type(None) in get_args(cls.model_fields[key].annotation)
            read[key] = None if optional and value in NOTHING else value
        return read


def is_number(text: Any) -> bool:
    try:
        return isfinite(float(text))
    except (TypeError, ValueError):
        return False


def refuse_repeats(names: Iterable[str], things: str) -> None:
    """In any letter case, since such names become columns and folders."""
    for name, times in Counter(map(str.casefold, names)).items():
        if times > 1:
            raise ValueError(f"two {things} are named '{name}'. Give each its own name.")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


OneOrMany = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
#: Safe in a URL and as the name of a folder.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=50)]
#: Attributes are matched in any letter case, so they are kept in lower case.
Attribute = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1), Mark.ATTRIBUTE
]
Wording = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500), Mark.WORDING]
Prose = Annotated[str, StringConstraints(max_length=50_000), Mark.WORDING, Mark.PROSE]
#: Alternatives, each giving the values that it accepts for some attributes. Empty accepts all.
Filter = OneOrMany[dict[Attribute, OneOrMany[str]]]
