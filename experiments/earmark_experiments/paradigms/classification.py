"""One clip, one label."""

from collections.abc import Mapping
from typing import Any, Literal

from earmark_analysis.errors import InputError, listing
from earmark_experiments.paradigms.labels import LabelPart
from earmark_experiments.vocabulary.answers import Answer
from earmark_experiments.vocabulary.simulated import SimulatedListener
from earmark_experiments.vocabulary.trial import Trial
from earmark_frontend.translation import gettext_noop as _


class Classification(LabelPart):
    """Listeners choose one label for each clip, such as its accent."""

    paradigm: Literal["classification"] = "classification"

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("Which of these do you hear?")

    def labels_in(self, cell: str) -> list[str]:
        return [cell] if cell in self.names else super().labels_in(cell)

    def can_be_answered(self, expected: str) -> bool:
        return len(self.labels_in(expected)) == 1 and super().can_be_answered(expected)

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        label = sent.get("answer")
        if label not in self.names:
            raise InputError(f"The answer must be one of: {listing(self.names)}.")
        return {"answer": label, **self.read_follow_up(sent, [str(label)])}

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        label = self.simulate_label(trial, listener)
        return {"answer": label, **self.simulate_follow_up([label], listener)}
