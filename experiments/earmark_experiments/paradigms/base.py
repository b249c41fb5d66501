"""What every paradigm provides. A part of a study is one paradigm with its settings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from earmark_experiments.vocabulary.schema import Name, Prose, Schema
from earmark_experiments.vocabulary.simulated import SimulatedListener
from earmark_experiments.vocabulary.stimulus import Stimulus
from earmark_experiments.vocabulary.trial import Trial

#: `answer`, and whatever was asked beside it.
Answer = dict[str, Any]


class Part(Schema):
    name: Name
    """Names the part in exports and reports. Listeners do not see it."""
    paradigm: str
    instructions: Prose = ""
    """Shown before the part begins, in Markdown."""

    #: Whether the answers of a listener who left early are analyzed by default.
    analyzes_unfinished: ClassVar[bool] = False

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        """Raise InputError if the part cannot run on these, the stimuli that its filter passes."""

    def own_trials(self) -> list[Trial]:
        """The trials of a part that no design deals out."""
        return [Trial()]

    def examples(self, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
        """The clips on view at every trial, each under its `expected` label."""
        return []

    def display(self) -> dict[str, Any]:
        """What the player's module needs. Every listener receives it."""
        return {}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        """The answer in its one stored form, so that a repeat compares equal, or InputError."""
        raise NotImplementedError

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        raise NotImplementedError

    def rows(self, trial: Trial, answer: Answer) -> Iterator[dict[str, Any]]:
        """The answer's rows in responses.csv: its columns, and the analysis's roles."""
        yield dict(answer)

    def attribute_columns(self, trial: Trial) -> dict[str, str]:
        """The attributes of the trial's stimuli, by their names in responses.csv."""
        return {}

    def choices(self) -> dict[str, str]:
        """Each answer on offer with its label, for the report."""
        return {}

    def methods(self) -> list[str]:
        """Sentences for the report's methods paragraph."""
        return []
