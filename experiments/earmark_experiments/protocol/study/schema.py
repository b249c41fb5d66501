"""The schema of a study, which the study file, the admin and the API all edit."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
    model_validator,
)

from earmark_analysis.errors import suggestion
from earmark_experiments.protocol.paradigms import PARADIGMS, PLAYER_WORDS
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import DescribesListener
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study.recruitment import Completion, Panel
from earmark_experiments.protocol.study.rounds import Rounds
from earmark_experiments.protocol.study.screening import Screening
from earmark_experiments.protocol.study.stop_early import StopEarly
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.protocol.types.schema import (
    Attribute,
    Filter,
    Mark,
    Name,
    OneOrMany,
    Prose,
    Schema,
    Text,
    Wording,
    refuse_repeats,
)
from earmark_frontend.translation import translate

MOST_LISTENERS = 20_000
Kind = TypeVar("Kind")


class StimulusFolder(Schema):
    """Stimuli whose attributes stand in their folder and file names."""

    folder: Text
    pattern: Text
    """Such as `{system}/{sentence}.wav`. A `*` stands for any text within one name."""


class Breaks(Schema):
    """When listeners are invited to rest."""

    minutes: Annotated[float, Field(gt=0)] | None = 45
    """After how many minutes?"""
    trials: Annotated[int, Field(ge=1)] | None = None
    """After how many trials?"""


def _read_part(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, dict):
        return value
    context = {**(info.context or {}), "language": info.data.get("language", "en")}
    return PARADIGMS.kind(value.get("paradigm")).model_validate(value, context=context)


def _from_digits(value: object) -> object:
    """A form sends its choice as text."""
    return int(value) if isinstance(value, str) and value.isdecimal() else value


class Protocol(Schema):
    slug: Name
    """The study's name in its link and in commands."""
    title: Wording = ""
    """What is the study's title? Listeners see it, and it stands on the report."""
    seed: int = 0
    """Which number starts the random order? The same study and number give the same lists."""
    stimuli: Text | StimulusFolder = "stimuli.csv"
    """A table of clips and their attributes, or a folder and a pattern."""
    listeners: int = Field(default=20, ge=1, le=MOST_LISTENERS)
    """How many listeners do you need? Only those who finish count. With groups, each group gets
    this many."""
    groups: Attribute | dict[Text, Filter] | None = None
    """Should listeners be divided into groups that hear different clips?

    `attribute`: Yes, one for each value of an attribute
    `named`: Yes, groups that I name
    `nothing`: No
    """
    loudness: Literal["keep"] | Annotated[float, Field(ge=-70, le=0)] | None = None
    """Should the clips be brought to one loudness? Usual targets are -26 and -23 LUFS.

    `keep`: No, keep them as they are
    `number`: Yes, to a target in LUFS
    `nothing`: Ask me if they differ
    """
    bit_depth: Annotated[Literal[16, 24], BeforeValidator(_from_digits)] | None = None
    """At how many bits are leveled or resampled clips sent? By default, at those of your files."""
    sound_only: bool = False
    """If some files are videos, is their sound all that you want? Listeners see no picture."""
    idle_minutes: float = Field(default=30, gt=0, le=1_000_000)
    """After how many silent minutes is a listener's place offered again?"""
    invited_only: bool = False
    """Should only people with a personal invitation be admitted?"""
    screening: Screening = Screening()
    """Which listeners should be excluded? Those who are only flagged stay in the analysis."""
    panel: Panel | None = None
    """Do listeners come from a recruitment panel, such as Prolific?"""
    overbook: bool | None = None
    """Should newcomers be admitted while the last places are still in use? You may then get a few
    listeners more than you asked for. By default, this is done only for Prolific."""
    not_after: OneOrMany[Name] = ()
    """Should the participants of earlier studies be kept out? Name each study as it stands in its
    link."""
    only_after: OneOrMany[Name] = ()
    """Should only those who have finished earlier studies be admitted? Name each study as it stands
    in its link. People are known again by their participant id, or their invitation's name."""
    completion: Completion = Completion()
    """Which codes do listeners take back to their panel?"""
    breaks: Breaks = Breaks()
    """When are listeners invited to rest?"""
    language: Annotated[
        str, Field(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$"), Mark.LANGUAGE
    ] = "en"
    """Which language do listeners read? Buttons, default questions and default texts follow it."""
    words: Annotated[dict[str, Wording], Mark.WORD] = Field(default={}, examples=list(PLAYER_WORDS))
    """Do you want to reword any of the buttons and messages?"""
    welcome: Annotated[Prose, Mark.WORD] = ""
    """How are listeners welcomed? This is the text of the first page. You can use Markdown, such as
    **bold**."""
    consent: Annotated[Prose, Mark.WORD] = ""
    """What do listeners agree to? They must accept this before they start."""
    part_order: Literal["fixed", "balanced"] = "fixed"
    """In which order do the listening parts come?

    `fixed`: The same order for everyone
    `balanced`: Counterbalanced over the listeners
    """
    separate: Attribute | None = None
    """What should a listener never meet in two parts? Choose sentence, for instance, and nobody
    hears a sentence again in a later part."""
    rounds: Rounds | None = None
    """Should the best conditions go on to further rounds? One part then runs again with new
    listeners, on those conditions alone."""
    stop_early: StopEarly | None = None
    """Should the study close as soon as its planned comparisons are settled? It looks at them after
    each quarter of the lists, and the number of listeners is then the most that it will take."""
    parts: tuple[Annotated[SerializeAsAny[Part], BeforeValidator(_read_part)], ...] = Field(
        min_length=1, max_length=100
    )

    @field_validator("stimuli", mode="before")
    @classmethod
    def _read_folder(cls, value: Any) -> Any:
        # Left to the union, a fault in the mapping would be reported as "not text".
        return StimulusFolder.model_validate(value) if isinstance(value, dict) else value

    @field_validator("words")
    @classmethod
    def _known_words(cls, words: dict[str, str]) -> dict[str, str]:
        for name in words:
            if name not in PLAYER_WORDS:
                raise ValueError(
                    f"the player has no word '{name}'. {suggestion(name, PLAYER_WORDS)}"
                )
        return words

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        refuse_repeats((part.name for part in self.parts), "parts")
        refuse_repeats(self.listener_attributes(), "questions")
        for slug in (slug for slug in self.only_after if slug in self.not_after):
            cause = f"those who finished '{slug}' are kept out by `not_after`. Remove it from one."
            raise LocatedError(cause, "only_after")
        return self

    @property
    def needs_participant(self) -> bool:
        return bool(self.panel or self.not_after or self.only_after)

    @property
    def overbooks(self) -> bool:
        if self.overbook is not None:
            return self.overbook
        return self.panel is not None and self.panel.preset == "prolific"

    def parts_with(self, capability: type[Kind]) -> list[Kind]:
        return [part for part in self.parts if isinstance(part, capability)]

    @property
    def takes_comments(self) -> bool:
        return any(part.comment for part in self.listening_parts.values())

    @property
    def screening_parts(self) -> list[str]:
        """The names of those that can turn a listener away."""
        return [p.name for p in self.parts if isinstance(p, DescribesListener) and p.decides()]

    def printed_names(self, part: ListeningPart) -> dict[str, str]:
        """What the report prints in this part, which the other parts' names serve too."""
        parts = [*self.listening_parts.values(), part]
        return {name: printed for one in parts for name, printed in one.printed_names().items()}

    def as_analyzed(self, part: ListeningPart) -> ListeningPart:
        """The part with the margin by which the study stops among its analysis options."""
        if (rule := self.stop_early) and rule.part == part.name and rule.margin:
            return part.model_copy(update={"analysis": part.analysis | {"margin": rule.margin}})
        return part

    def listener_attributes(self) -> list[str]:
        parts = self.parts_with(DescribesListener)
        return [name for part in parts for name in part.listener_attributes()]

    def player_words(self) -> dict[str, str]:
        return {
            name: translate(text, self.language) for name, text in PLAYER_WORDS.items()
        } | self.words

    def consent_text(self) -> str:
        """What listeners agree to, in Markdown, and the words by which they do."""
        words = self.player_words()
        return f"{self.consent.strip() or words['consent']}\n\n[x] {words['agree']}"

    @cached_property
    def parts_by_name(self) -> dict[str, Part]:
        return {part.name: part for part in self.parts}

    @cached_property
    def listening_parts(self) -> dict[str, ListeningPart]:
        """Those that play stimuli, by name."""
        return {part.name: part for part in self.parts_with(ListeningPart)}
