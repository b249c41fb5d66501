"""The keys shared by parts that play stimuli, and which of them go together."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializeAsAny,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from earmark_analysis.errors import listing, suggestion
from earmark_experiments.protocol.designs import DESIGNS
from earmark_experiments.protocol.designs.base import Design
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.shown_attributes import in_braces
from earmark_experiments.protocol.paradigms.timing import Timing
from earmark_experiments.protocol.types.language import Carried, in_study_language
from earmark_experiments.protocol.types.schema import (
    Attribute,
    Filter,
    OneOrMany,
    Schema,
    Text,
    Wording,
)

ROLES = ("system", "sentence", "speaker")
REPLAY_KEY = "R"
_YES_OR_NO = TypeAdapter(bool)

Key = Annotated[str, StringConstraints(to_upper=True, pattern=r"^\S$")]


def _read_feedback(value: Any) -> Any:
    """A study file's yes or no arrives as text."""
    with suppress(ValidationError):
        return _YES_OR_NO.validate_python(value)
    return value


class Reference(Schema):
    """A clip that is played first in each trial, to judge against."""

    where: Filter = ()
    """Which clips may serve as the reference? By default, those whose role is reference, or all if
    there are none."""
    match: OneOrMany[Attribute] = ()
    """What must it share with the judged clip?"""
    differ: OneOrMany[Attribute] = ()
    """In what must it differ from the judged clip?"""


def _refuse_list(expected: object) -> object:
    if isinstance(expected, list):
        raise ValueError('should be one text. Join several answers with |, as in "2|5".')
    return expected


class FixedTrial(Schema):
    """A practice or check trial of several clips."""

    files: OneOrMany[Text]
    """Which clips does it play? Give their file names, in playing order."""
    expected: Annotated[str, BeforeValidator(_refuse_list)] = ""
    """What is the right answer?"""


class ListeningKeys(Part):
    question: Wording = ""
    """What are listeners asked at every trial? An attribute in braces is filled in for each clip,
    as in “Did you hear {word}?”"""
    fill_question: bool = True
    """Should attributes in a question's braces be filled in? If not, it is shown as typed."""
    show_text: Attribute | None = None
    """Should a text be shown with each trial? Choose the attribute that holds it."""
    comment: bool = False
    """May listeners add a comment to each trial? Comments stay out of anonymous exports."""
    where: Filter = ()
    """Should it play only some of the clips? By default, it plays all. With filters, it plays those
    that pass any one of them."""
    design: SerializeAsAny[Design] = Field(default={"type": "every"}, validate_default=True)
    """Who hears what?"""
    reference: Reference | None = None
    """Should each trial begin with a reference clip?"""
    repeats: int = Field(default=1, ge=1, le=100)
    """How many times does a listener get each trial?"""
    grouped: bool = True
    """Should each group hear only its own clips? If not, every group hears this part whole."""
    practice: tuple[FixedTrial, ...] = ()
    """Should it begin with practice trials? They are not analyzed."""
    feedback: Annotated[Literal[False, True, "always"], BeforeValidator(_read_feedback)] = False
    """Should listeners be told the right answer?

    `false`: No
    `true`: After each practice trial
    `always`: After every trial, for training
    """
    checks: tuple[FixedTrial, ...] = ()
    """Should it hold attention checks? These are trials with a known answer, spread through every
    list."""
    replays: Annotated[int, Field(ge=0)] | None = None
    """How many times may a clip be played again? Leave it empty for any number of times."""
    timing: Timing = Timing()
    """How is a trial paced?"""
    response_keys: tuple[Key, ...] = ()
    """Which keys give the answers? Give a letter or digit for each answer, in the order shown. By
    default, they are digits."""
    roles: dict[str, OneOrMany[Attribute]] = Field(default={}, examples=list(ROLES))
    """Which attributes does the analysis take as system, sentence and speaker? By default, those
    that the design names, or those with these names."""
    analyze_unfinished: bool | None = None
    """Should listeners who left early be analyzed? By default, only where they chose labels."""
    analysis: dict[str, Any] = {}
    """How should the answers be analyzed?"""

    #: How many clips a trial holds, a reference aside. None for any number.
    clips: ClassVar[int | None] = 1
    #: How many of those it adds itself, in `deal`, to the design's.
    added_clips: ClassVar[int] = 0
    #: Defaults of this paradigm's own, for those designs that have the keys.
    design_defaults: ClassVar[dict[str, Any]] = {}

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        """In English, for a part with these keys that has no question of its own."""
        return ""

    @model_validator(mode="before")
    @classmethod
    def _ask_the_default_question(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, dict) and not data.get("question"):
            return data | {"question": in_study_language(cls.default_question(data), info)}
        return data

    @field_validator("design", mode="before")
    @classmethod
    def _read_design(cls, value: Any, info: ValidationInfo) -> Any:
        keys = {"type": value} if isinstance(value, str) else value
        if not isinstance(keys, dict):
            return keys
        kind = DESIGNS.kind(keys.get("type", "every"))
        defaults = {k: v for k, v in cls.design_defaults.items() if k in kind.model_fields}
        return kind.model_validate(defaults | keys, context=info.context)

    @field_validator("roles")
    @classmethod
    def _known_roles(cls, roles: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        for role in roles:
            if role not in ROLES:
                raise ValueError(f"there is no role '{role}'. {suggestion(role, ROLES)}")
        return roles

    @model_validator(mode="after")
    def _design_fits(self) -> Self:
        dealt = self.clips and self.clips - self.added_clips
        if dealt is not None and self.design.clips not in (None, dealt):
            fitting = [name for name, kind in DESIGNS.kinds.items() if kind.clips == dealt] or [
                "listed"
            ]
            raise ValueError(
                f"a {self.paradigm} trial has {dealt} clip(s), and the design "
                f"'{self.design.type}' deals {self.design.clips}. Use one of: {', '.join(fitting)}."
            )
        return self

    @model_validator(mode="after")
    def _pace_fits(self) -> Self:
        keys, speeded = self.response_keys, self.timing.speeded
        if (speeded or keys) and not self.can_be_speeded():
            raise ValueError(
                "`answer_from: onset`, `deadline_ms` and `response_keys` need answers that are "
                "chosen from one row of buttons, and this part has none. Remove them."
            )
        if speeded and self.comment:
            raise ValueError("a speeded trial leaves no time to type. Remove `comment`.")
        if speeded and self.replays:
            raise ValueError("a speeded trial is played once. Remove `replays`.")
        if keys and not len(keys) == len(set(keys)) == len(self.keyed_choices()):
            raise ValueError(
                "`response_keys` needs a different key for each of: "
                f"{listing(self.keyed_choices())}."
            )
        if REPLAY_KEY in keys and not speeded and self.replays != 0:
            raise ValueError("R plays the clip again. Choose another key, or add `replays: 0`.")
        return self

    def translate_defaults(self, keys: dict[str, Any], carried: Carried) -> None:
        """In `keys`, which are its own, puts its default texts into another language."""
        (keys["question"],) = carried([keys["question"]], [[self.default_question(keys)]])

    def keep_settled(self, keys: dict[str, Any]) -> dict[str, Any]:
        return keys if self.fill_question else {"fill_question": False} | keys

    def further_questions(self) -> list[str]:
        """Those that a trial may ask below its `question`."""
        return []

    def filled_attributes(self, attributes: Collection[str]) -> list[str]:
        """Those of the stimuli's attributes that its questions show."""
        return [name for name in self.names_in_braces if name in attributes]

    @property
    def names_in_braces(self) -> list[str]:
        asked = [self.question, *self.further_questions()] if self.fill_question else []
        return list(dict.fromkeys(name for question in asked for name in in_braces(question)))

    def choices(self) -> dict[str, str]:
        """Each answer on offer with its label, for the report."""
        return {}

    def keyed_choices(self) -> list[str]:
        """What the keys give, in the order shown."""
        return list(self.choices())

    def can_be_speeded(self) -> bool:
        """Whether its answer is chosen from one row of buttons."""
        return self.clips is not None
