"""Questions about the listener, whose answers become their attributes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import DescribesListener
from earmark_experiments.protocol.paradigms.questions import Question
from earmark_experiments.protocol.types.answers import Answer, ListenerFacts, Row
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.schema import Wording, refuse_repeats
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.trial import Trial
from earmark_frontend.translation import gettext_noop as _


class Questionnaire(Part, DescribesListener):
    """A page of questions about the listener, which can decide who may take part."""

    paradigm: Literal["questionnaire"] = "questionnaire"
    title: Wording = ""
    """What is the page's heading?"""
    questions: tuple[Question, ...] = Field(min_length=1, max_length=40)
    """Which questions does it ask?"""

    player_words: ClassVar[dict[str, str]] = {
        "optional": _("(optional)"),
        "pick_one": _("Please choose at least one."),
        "clear": _("Clear this answer"),
        "unanswered": _("Please answer this question."),
        "not_a_number": _("Please enter a number."),
        "too_low": _("Please enter {min} or more."),
        "too_high": _("Please enter {max} or less."),
    }

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        refuse_repeats(self.listener_attributes(), "questions")
        return self

    def listener_attributes(self) -> list[str]:
        return [question.name for question in self.questions]

    def meanings(self) -> dict[str, str]:
        return {one.name: f"The listener's answer to “{one.question}”" for one in self.questions}

    def free_text(self) -> set[str]:
        return {question.name for question in self.questions if question.type == "text"}

    def decides(self) -> bool:
        return any(question.screens for question in self.questions)

    def outline(self, trials: Sequence[Trial]) -> list[str]:
        asked = joined(f"“{one.question}”" for one in self.questions)
        sentences = [f"They will answer {count(len(self.questions), 'question')}: {asked}."]
        if rules := [one.name for one in self.questions if one.screens]:
            sentences.append(f"Those who are not eligible by {joined(rules)} will be turned away.")
        return sentences

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        for index, question in enumerate(self.questions):
            if question.screens and question.optional:
                yield Remark(
                    "optional-question-screens",
                    f"“{question.question}” will be marked as optional, but whoever skips it "
                    "will be turned away. Make it required.",
                    ("questions", index, "optional"),
                )

    def display(self) -> dict[str, Any]:
        return {"title": self.title, "questions": [q.display() for q in self.questions]}

    def read_answer(self, sent: Mapping[str, Any], clips: int) -> Answer:
        given, names = sent.get("answer"), self.listener_attributes()
        if not isinstance(given, dict):
            raise InputError("The answer must be an object, with a key for each question.")
        for name in given.keys() - names:
            raise InputError(f"There is no question {name!a}. {suggestion(name, names)}")
        return {"answer": {q.name: q.read(given.get(q.name)) for q in self.questions}}

    def facts(self, answer: Answer, secret: str) -> ListenerFacts:
        given = answer["answer"]
        failed = [q.name for q in self.questions if not q.is_eligible(given[q.name])]
        failure = f"not eligible: {', '.join(failed)}" if failed else ""
        return ListenerFacts({name: _as_cell(value) for name, value in given.items()}, failure)

    def simulate(self, trial: Trial, listener: SimulatedListener) -> Answer:
        return {"answer": {q.name: q.simulate(listener) for q in self.questions}}

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        return {"question": None}

    def rows(self, trial: Trial, answer: Answer) -> Iterator[Row]:
        for name in self.listener_attributes():
            yield Row({"question": name, "answer": _as_cell(answer["answer"][name])}, {})

    def summary(self, listeners: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
        rows = []
        for question in self.questions:
            cells = [cell for listener in listeners if (cell := listener.get(question.name))]
            if cells:
                rows += [
                    {"question": question.question, "answer": answer, "listeners": count}
                    | {"percent": 100 * count / len(cells)}
                    for answer, count in _counts(question, cells).items()
                ]
        return rows

    def methods(self) -> list[str]:
        rules = [q.name for q in self.questions if q.screens]
        screened = f". The answers on {joined(rules)} decided who could go on" if rules else ""
        return [f"Listeners answered {count(len(self.questions), 'question')}{screened}."]


def _as_cell(value: Any) -> str:
    return "" if value is None else "|".join(value) if isinstance(value, list) else str(value)


def _counts(question: Question, cells: list[str]) -> dict[str, int]:
    if question.type == "text":
        return {"(free text, in the export)": len(cells)}
    counts = Counter(value for cell in cells for value in cell.split("|"))
    if question.choices:
        return {choice: counts[choice] for choice in question.choices}
    numbers = [float(cell) for cell in cells]
    figures = (
        f"mean {fmean(numbers):.2f}, median {median(numbers):g}, "
        f"from {min(numbers):g} to {max(numbers):g}"
    )
    poles = {1: f" ({question.left})", question.points: f" ({question.right})"}
    points = range(1, question.points + 1) if question.type == "bipolar" else ()
    return {f"{p}{poles.get(p, '')}": counts[str(p)] for p in points} | {figures: len(cells)}
