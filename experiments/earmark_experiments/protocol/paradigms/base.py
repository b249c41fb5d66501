"""What every paradigm provides. A part of a study is one paradigm with its settings.

One that plays stimuli extends `ListeningPart`, and `capabilities` has what any may add.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from earmark_experiments.protocol.types.answers import Answer, Row
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.schema import Name, Prose, Schema
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial


class Part(Schema):
    name: Name
    """What is this part called? The name stands in exports and reports, and listeners do not see
    it. Use letters, digits, - and _."""
    paradigm: str
    instructions: Prose = ""
    """What should listeners read before it begins? You can use Markdown, such as **bold**."""

    #: What its player module says beyond the player's own words, by name and in English.
    player_words: ClassVar[dict[str, str]] = {}
    #: For one of the few tests that a new study offers first: the question that it answers.
    purpose: ClassVar[str] = ""
    #: For a codebook: what its `answer` holds, where its question and choices do not tell.
    answer_note: ClassVar[str] = ""

    # Planning

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        """The keys with which a new part starts in the admin, given the study's test stimuli."""
        return {}

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        """Raise InputError if the part cannot run on these, the stimuli that its filter passes."""

    def keep_settled(self, keys: dict[str, Any]) -> dict[str, Any]:
        """The keys that are to replace it, with what Earmark settled for it and they leave out."""
        return keys

    def own_trials(self) -> list[Trial]:
        """The trials of a part that no design deals out."""
        return [Trial()]

    # Reviewing

    def outline(self, trials: Sequence[Trial]) -> list[str]:
        """Sentences on what a listener will do, given the part's trials in their list."""
        return []

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        """What looks unintended. Locations begin with the part's own keys."""
        return iter(())

    # Asking

    def display(self) -> dict[str, Any]:
        """What the player's module needs. Every listener receives it."""
        return {}

    def player_module(self) -> str:
        """The name of its module and style sheet among the player's paradigms."""
        return self.paradigm

    def display_trial(self, trial: Trial) -> dict[str, Any]:
        """What it needs for one trial. This must never tell a check from a test."""
        return {}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        """The answer in its one stored form, so that a repeat compares equal, or InputError."""
        raise NotImplementedError

    def answers_vary(self) -> bool:
        """Whether what can be answered differs from trial to trial. Only then is `fit` called."""
        return False

    def fit(self, answer: Answer, trial: Trial) -> Answer:
        """What `read_answer` gave, in its stored form if this trial offers it, or InputError."""
        return answer

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        raise NotImplementedError

    # Exporting and reporting

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        """The cells of its rows besides `answer`, each with the attribute it copies, if any."""
        return {}

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        yield Row(answer, {})

    def methods(self) -> list[str]:
        """Sentences for the report's methods paragraph."""
        return []
