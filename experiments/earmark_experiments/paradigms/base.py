"""What every paradigm provides. A part of a study is one paradigm with its settings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from earmark_experiments.vocabulary.answers import Answer, Finding, Judgment, Row
from earmark_experiments.vocabulary.schema import Name, Prose, Schema
from earmark_experiments.vocabulary.simulated import SimulatedListener
from earmark_experiments.vocabulary.stimulus import Stimulus
from earmark_experiments.vocabulary.trial import Trial


class Part(Schema):
    name: Name
    """Names the part in exports and reports. Listeners do not see it."""
    paradigm: str
    instructions: Prose = ""
    """Shown before the part begins, in Markdown."""

    #: Whether its answers are about the listener, and so have a `finding`.
    describes_listener: ClassVar[bool] = False
    #: Whether a step's clips are sent at one size, since their sizes would give them away.
    hides_sizes: ClassVar[bool] = False

    # Planning

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        """The keys with which a new part starts in the admin, given the study's test stimuli."""
        return {}

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        """Raise InputError if the part cannot run on these, the stimuli that its filter passes."""

    def own_trials(self) -> list[Trial]:
        """The trials of a part that no design deals out."""
        return [Trial()]

    # Asking

    def display(self) -> dict[str, Any]:
        """What the player's module needs. Every listener receives it."""
        return {}

    def player_module(self) -> str:
        """The name of its module and style sheet among the player's paradigms."""
        return self.paradigm

    def variants(self) -> list[dict[str, Any]]:
        """Additions to `display`, of which each list gets one, and all equally often."""
        return []

    def display_trial(self, trial: Trial) -> dict[str, Any]:
        """What it needs for one trial. This must never tell a check from a test."""
        return {}

    def examples(self, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
        """The clips on view at every trial, each under its `expected` label."""
        return []

    def made_clips(self) -> int:
        """How many clips the part makes for each step, after those of the trial's stimuli."""
        return 0

    def make_clip(self, slot: int, secret: str, rate: int, loudness: float) -> bytes:
        """FLAC. `secret` differs for each listener and step, and only the server knows it."""
        raise NotImplementedError

    def versions(self, stimuli: Sequence[Stimulus]) -> list[tuple[Stimulus, str]]:
        """The named versions of stimuli that it plays. They are made once, as the study opens."""
        return []

    def make_version(self, version: str, flac: bytes) -> bytes:
        raise NotImplementedError

    def played_versions(self, trial: Trial) -> list[str]:
        """Which version of each of the trial's stimuli is played: "" for the stimulus itself."""
        return [""] * len(trial.stimuli)

    def take_seconds(self) -> float:
        """The longest take that answers a step, or 0 if its answers are not sound."""
        return 0

    def has_deadline(self) -> bool:
        """If so, a step may be answered with MISSED, which only `missed_rows` is ever given."""
        return False

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        """The answer in its one stored form, so that a repeat compares equal, or InputError."""
        raise NotImplementedError

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        raise NotImplementedError

    # Learning about the listener

    def listener_attributes(self) -> list[str]:
        return []

    def free_text(self) -> set[str]:
        """Those of its attributes that a listener typed, and that could tell who they are."""
        return set()

    def decides(self) -> bool:
        """Whether what follows depends on the answer, and so is not handed out before it."""
        return False

    def finding(self, answer: Answer, secret: str) -> Finding:
        raise NotImplementedError

    # Screening

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        return iter(())

    def scale_span(self) -> float:
        """The range of its scale, or 0 if its answers are not numbers."""
        return 0

    def agree(self, one: float | str, other: float | str) -> bool:
        """Numbers agree within a quarter of the scale."""
        span = self.scale_span()
        return abs(float(one) - float(other)) <= span / 4 if span else one == other

    def passes(self, trial: Trial, answer: Answer) -> bool:
        """Whether the answer to a check trial is the expected one, or near enough."""
        return self.agree(answer["answer"], trial.expected)

    def required_seconds(self, trial: Trial) -> float:
        """The least listening that the player lets anyone get away with."""
        return 0

    def broken_rules(self, answered: Sequence[tuple[Trial, Answer]]) -> list[str]:
        """The paradigm's own reasons to exclude a listener, treated like failed checks."""
        return []

    # Exporting and reporting

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        """The cells of its rows besides `answer`, each with the attribute it copies, if any."""
        return {}

    def attribute_names(self, attributes: Sequence[str]) -> list[str]:
        return []

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        yield Row(answer, {})

    def missed_rows(self, trial: Trial) -> Iterator[Row]:
        raise NotImplementedError

    def clip_score(self, rows: Sequence[Mapping[str, Any]]) -> tuple[str, float] | None:
        """A measure's name, and how well one clip did, where the usual measures do not fit."""
        return None

    def keeps_unfinished(self) -> bool:
        """Whether the answers of a listener who left early are analyzed."""
        return False

    def analysis_options(self) -> dict[str, Any]:
        return {}

    def summary(self, listeners: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
        """A table for the report, from listeners' attributes."""
        return []

    def choices(self) -> dict[str, str]:
        """Each answer on offer with its label, for the report."""
        return {}

    def describe_trials(self, trials: Sequence[Trial], *, rules_exclude: bool) -> list[str]:
        """Methods sentences on the trials analyzed. `rules_exclude` is about `broken_rules`."""
        return []

    def methods(self) -> list[str]:
        """Sentences for the report's methods paragraph."""
        return []
