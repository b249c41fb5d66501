"""The schema of a study, which the study file, the admin and the API all edit."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
    model_validator,
)

from earmark_experiments.paradigms import PARADIGMS
from earmark_experiments.paradigms.base import Part
from earmark_experiments.vocabulary.schema import (
    Attribute,
    Filter,
    Name,
    Prose,
    Schema,
    Text,
    Wording,
)

MOST_LISTENERS = 20_000


class StimulusFolder(Schema):
    """Stimuli whose attributes stand in their folder and file names."""

    folder: Text
    pattern: Text
    """Such as `{system}/{sentence}.wav`. A `*` stands for any text within one name."""


class Completion(Schema):
    """The codes that listeners take back to a recruitment panel."""

    finished: Text | None = None
    screened_out: Text | None = None


class Breaks(Schema):
    """When listeners are invited to rest."""

    minutes: Annotated[float, Field(gt=0)] | None = 45
    trials: Annotated[int, Field(ge=1)] | None = None


def _read_part(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, dict):
        return value
    return PARADIGMS.kind(value.get("paradigm")).model_validate(value, context=info.context)


class Protocol(Schema):
    slug: Name
    """The study's name in its link and in commands."""
    title: Wording = ""
    """Shown to listeners, and on the report."""
    seed: int = 0
    """The same study and seed give the same lists."""
    stimuli: Text | StimulusFolder = "stimuli.csv"
    """A table of clips and their attributes, or a folder and a pattern."""
    listeners: int = Field(default=20, ge=1, le=MOST_LISTENERS)
    """How many finished listeners are wanted, in each group."""
    groups: Attribute | dict[Text, Filter] | None = None
    """An attribute of which each listener hears one value, or named filters."""
    loudness: Literal["keep"] | Annotated[float, Field(ge=-70, le=0)] | None = None
    """`keep`, or a target in LUFS, such as -23."""
    idle_minutes: float = Field(default=30, gt=0, le=1_000_000)
    """How long a listener may be silent before their list is offered again."""
    invited_only: bool = False
    """Admits only those who have a personal invitation link."""
    screening: bool = True
    """Whether the rules that exclude listeners apply."""
    completion: Completion = Completion()
    breaks: Breaks = Breaks()
    welcome: Prose = ""
    """The first page's text, in Markdown."""
    consent: Prose = ""
    """What listeners agree to, in Markdown."""
    part_order: Literal["fixed", "balanced"] = "fixed"
    """`balanced` counterbalances the order of the parts that play stimuli."""
    separate: Attribute | None = None
    """An attribute, such as sentence, of which no value occurs in two parts of one list."""
    parts: tuple[Annotated[SerializeAsAny[Part], BeforeValidator(_read_part)], ...] = Field(
        min_length=1, max_length=100
    )

    @field_validator("stimuli", mode="before")
    @classmethod
    def _read_folder(cls, value: Any) -> Any:
        # Left to the union, a fault in the mapping would be reported as "not text".
        return StimulusFolder.model_validate(value) if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _part_names_differ(self) -> Self:
        # In any letter case, since each names a folder of tables.
        names = [part.name.casefold() for part in self.parts]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two parts are named '{twice[0]}'. Give each its own name.")
        return self

    @cached_property
    def parts_by_name(self) -> dict[str, Part]:
        return {part.name: part for part in self.parts}
