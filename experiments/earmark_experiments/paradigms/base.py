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

    # Planning

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        """Raise InputError if the part cannot run on these, the stimuli that its filter passes."""

    def own_trials(self) -> list[Trial]:
        """The trials of a part that no design deals out."""
        return [Trial()]

    # Asking

    def display(self) -> dict[str, Any]:
        """What the player's module needs. Every listener receives it."""
        return {}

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

    def methods(self) -> list[str]:
        """Sentences for the report's methods paragraph."""
        return []
