"""One clip, any number of labels."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from earmark_analysis.errors import InputError, listing
from earmark_experiments.protocol.paradigms.labels import LabelPart
from earmark_experiments.protocol.types.answers import Answer, Row
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _

_SAYS_NONE = re.compile(r"none( of (these|them|the above)| apply)?|nothing|no (tags?|labels?)")


class Tagging(LabelPart):
    """Listeners choose any number of labels for each clip."""

    paradigm: Literal["tagging"] = "tagging"

    purpose: ClassVar[str] = "Which labels fit each clip?"
    fewest_labels: ClassVar[int] = 1
    answer_seconds: ClassVar[float] = 5.0
    answer_note: ClassVar[str] = "The labels chosen are joined by |."
    player_words: ClassVar[dict[str, str]] = {
        "none_apply": _("None of these"),
        "tick": _("Tick all that apply."),
    }

    @classmethod
    def default_question(cls, keys: Mapping[str, Any]) -> str:
        return _("Which of these apply?")

    @model_validator(mode="after")
    def _labels_can_be_joined(self) -> Self:
        for name in self.names:
            if "|" in name:
                raise ValueError(f"'{name}' holds a |, which joins tags in exports. Rename it.")
        return self

    def outline_answers(self) -> list[str]:
        return [*super().outline_answers(), "They will tick any number of them, or none."]

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        yield from super().remarks(dealt)
        button = dealt.words["none_apply"]
        for name in self.names:
            plain = re.sub(r"[-_\s]+", " ", name.casefold()).strip(" .")
            if plain == button.casefold() or _SAYS_NONE.fullmatch(plain):
                yield Remark(
                    "label-doubles-none",
                    f"The label “{name}” will stand beside the button “{button}”, which is always "
                    "there. Listeners who mean the same will be split between the two. Remove "
                    "the label.",
                    ("labels",),
                )

    def _excluding(self, chosen: list[str]) -> list[str]:
        return [label.name for label in self.labels if label.exclusive and label.name in chosen]

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        given = sent.get("answer")
        if not self.labels_from:
            chosen = _in_order(given, self.names)
        elif isinstance(given, list) and all(isinstance(label, str) for label in given):
            chosen = sorted(set(given))
        else:
            raise InputError("The answer must be a list of the step's labels.")
        if len(chosen) > 1 and (excluding := self._excluding(chosen)):
            raise InputError(f"'{excluding[0]}' cannot be chosen with another label.")
        return {"answer": chosen, **self.read_follow_up(sent, chosen)}

    def fit(self, answer: Answer, trial: Trial) -> Answer:
        _in_order(answer["answer"], self.offered(trial))
        return answer

    def known_answer(self, trial: Trial) -> str:
        """A bare | says that none applies."""
        return super().known_answer(trial) or "|" * self.has_right_answers()

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        heard = {self.simulate_label(trial, listener), *self.true_labels(trial)[1:]}
        names = sorted(self.offered(trial)) if self.labels_from else self.names
        if listener.random.random() < 0.1:
            heard.add(listener.random.choice(names))
        chosen = [name for name in names if name in heard]
        chosen = self._excluding(chosen)[:1] or chosen
        return {"answer": chosen, **self.simulate_follow_up(chosen, listener)}

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        return super().rows(trial, answer | {"answer": "|".join(answer["answer"])})


def _in_order(given: Any, names: Sequence[str]) -> list[str]:
    if not isinstance(given, list) or not all(label in names for label in given):
        raise InputError(f"The answer must be a list of labels from: {listing(names)}.")
    return [name for name in names if name in given]
