"""What every paradigm provides. A part of a study is one paradigm with its settings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from earmark_experiments.vocabulary.schema import Name, Prose, Schema
from earmark_experiments.vocabulary.simulated import SimulatedListener
from earmark_experiments.vocabulary.stimulus import Stimulus
from earmark_experiments.vocabulary.trial import Trial

#: `answer`, and whatever was asked beside it.
Answer = dict[str, Any]


class Row(NamedTuple):
    """A part's share of one row of responses.csv."""

    #: The answer, and the analysis's roles.
    cells: dict[str, Any]
    #: The stimuli's attributes, under the part's `attribute_names`.
    attributes: Mapping[str, str]


class Part(Schema):
    name: Name
    """Names the part in exports and reports. Listeners do not see it."""
    paradigm: str
    instructions: Prose = ""
    """Shown before the part begins, in Markdown."""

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

    def choices(self) -> dict[str, str]:
        """Each answer on offer with its label, for the report."""
        return {}

    def methods(self) -> list[str]:
        """Sentences for the report's methods paragraph."""
        return []
