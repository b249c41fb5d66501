"""The settings shared by parts that ask for labels."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.protocol.designs.base import Clips
from earmark_experiments.protocol.paradigms.capabilities import HasExamples
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.suggestions import LABELS, varying
from earmark_experiments.protocol.types.answers import Answer
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.protocol.types.remark import DealtPart, Remark
from earmark_experiments.protocol.types.schema import (
    Attribute,
    Item,
    Mark,
    OneOrMany,
    Schema,
    Text,
    Wording,
    refuse_repeats,
)
from earmark_experiments.protocol.types.simulated import SimulatedListener
from earmark_experiments.protocol.types.stimulus import Stimulus, values_of
from earmark_experiments.protocol.types.trial import Trial

SEVERAL = "several"


class Label(Schema):
    name: Text
    """What is the label?"""
    description: Wording = ""
    """What is shown under it?"""
    exclusive: bool = False
    """Does it rule out the others?"""


def _read_labels(labels: Any) -> Any:
    """Labels from a list of names or of whole labels, or from names with their descriptions."""
    if isinstance(labels, dict):
        return [
            {"name": name, **(rest if isinstance(rest, dict) else {"description": rest})}
            for name, rest in labels.items()
        ]
    if isinstance(labels, list):
        return [label if isinstance(label, dict | Label) else {"name": label} for label in labels]
    return labels


Labels = Annotated[
    tuple[Item, ...],
    Field(min_length=1, max_length=200),
    BeforeValidator(_read_labels),
    Mark.ANSWERS,
]


class FollowUp(Schema):
    """A second question, asked only after some answers."""

    when: OneOrMany[Text] = (SEVERAL,)
    """After which labels is it asked? The word 'several' stands for any answer with more than one
    label."""
    question: Wording
    """What is the second question?"""
    labels: Annotated[tuple[Text, ...], Mark.ANSWERS] = Field(min_length=2, max_length=20)
    """Which answers does it offer?"""

    def is_asked(self, chosen: Sequence[str]) -> bool:
        several = SEVERAL in self.when and len(chosen) > 1
        return several or any(label in self.when for label in chosen if label != SEVERAL)


class LabelPart(ListeningPart, HasExamples):
    labels: Labels[Label]
    """Which labels do listeners choose from?"""
    truth: Attribute | None = None
    """Which attribute holds the right label? Choose none if there is no right answer."""
    follow_up: FollowUp | None = None
    """Should some answers lead to a second question?"""

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        """Labels only from an attribute that is plainly meant to be one."""
        truths = [name for name in varying(stimuli, LABELS) if name in LABELS]
        if not truths:
            return {}
        labels: dict[str, str] = {}
        for name in (n.strip() for cell in values_of(stimuli, truths[0]) for n in cell.split("|")):
            labels.setdefault(name.casefold(), name)
        return {"truth": truths[0], "labels": [{"name": name} for name in labels.values()]}

    @cached_property
    def names(self) -> list[str]:
        return [label.name for label in self.labels]

    @cached_property
    def _names_by_folded(self) -> dict[str, str]:
        return {name.casefold(): name for name in self.names}

    @model_validator(mode="after")
    def _labels_are_sound(self) -> Self:
        refuse_repeats(self.names, "labels")
        for label in self.follow_up.when if self.follow_up else ():
            if label != SEVERAL and label not in self.names:
                cure = suggestion(label, [SEVERAL, *self.names])
                raise ValueError(f"the follow-up waits for '{label}', which is no label. {cure}")
        return self

    def labels_in(self, cell: str) -> list[str]:
        """The labels that a cell of the stimuli table names, in any letter case."""
        typed = filter(None, (text.strip() for text in cell.split("|")))
        return [self._names_by_folded.get(text.casefold(), text) for text in typed]

    def true_labels(self, trial: Trial) -> list[str]:
        (clip,) = self.judged(trial)
        return self.labels_in(trial.expected or (clip[self.truth] if self.truth else ""))

    def right_answer(self, clips: Clips) -> str:
        return clips[0][self.truth] if self.truth else ""

    def can_be_answered(self, expected: str) -> bool:
        return set(self.labels_in(expected)) <= set(self.names)

    def compared_attributes(self) -> list[tuple[str, ...]]:
        return super().compared_attributes() + ([(self.truth,)] if self.truth else [])

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        if not self.truth:
            return
        for clip in stimuli:
            for label in self.labels_in(clip[self.truth]) if clip.role == "test" else ():
                if label not in self.names:
                    raise LocatedError(
                        f"the {self.truth} of {clip.file} is '{label}', which listeners cannot "
                        f"choose. Add it to the labels, or correct it. "
                        f"{suggestion(label, self.names)}",
                        "truth",
                    )

    def examples(self, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
        return [
            Stimulus(clip.file, role=clip.role, expected=label)
            for clip in stimuli
            if clip.role == "example"
            for label in self.labels_in(clip.expected)
            if label in self.names
        ]

    def outline_answers(self) -> list[str]:
        shown = joined((f"“{name}”" for name in self.names), most=12)
        sentences = [f"The labels will be {shown}."]
        if self.truth:
            sentences.append(f"Answers will be scored against each clip's {self.truth}.")
        if self.follow_up:
            sentences.append(f"Some answers will be followed by: “{self.follow_up.question}”")
        return sentences

    def remarks(self, dealt: DealtPart) -> Iterator[Remark]:
        yield from super().remarks(dealt)
        if not self.truth and (attribute := self._seeming_truth(dealt.clips)):
            yield Remark(
                "unused-truth",
                f"The values of {attribute} are among the labels, but answers will not be scored "
                f"as right or wrong. Choose {attribute} as the right label, if it is.",
                ("truth",),
            )
        shown = {clip.expected for clip in self.examples(dealt.stimuli)}
        wanted = [label.name for label in self.labels if not label.exclusive]
        if shown and (bare := [name for name in wanted if name not in shown]):
            yield Remark(
                "label-without-example",
                f"Some labels will have an example to play, but not {joined(bare)}. That may "
                "draw answers to the others. Give every label one.",
            )

    def _seeming_truth(self, clips: Sequence[Stimulus]) -> str:
        for attribute in clips[0].attributes if clips else ():
            named = {one for cell in values_of(clips, attribute) for one in self.labels_in(cell)}
            if len(named) > 1 and named <= set(self.names):
                return attribute
        return ""

    def display(self) -> dict[str, Any]:
        return super().display() | self.model_dump(include={"labels", "follow_up"})

    def further_questions(self) -> list[str]:
        return [self.follow_up.question] if self.follow_up else []

    def read_follow_up(self, sent: Mapping[str, Any], chosen: Sequence[str]) -> Answer:
        given = sent.get("follow_up")
        if not (self.follow_up and self.follow_up.is_asked(chosen)):
            if given is not None:
                raise InputError("'follow_up' is not asked after this answer. Leave it out.")
            return {}
        if given not in self.follow_up.labels:
            raise InputError(f"'follow_up' must be one of: {listing(self.follow_up.labels)}.")
        return {"follow_up": given}

    def simulate_label(self, trial: Trial, listener: SimulatedListener) -> str:
        """Mostly the true label, or where there is none, one that other listeners hear too."""
        if listener.noise() > 0.9 + 0.3 * listener.taste(self.name):
            return listener.random.choice(self.names)
        file = self.judged(trial)[0].file
        true = [label for label in self.true_labels(trial) if label in self.names]
        return true[0] if true else self.names[int(1e6 * listener.trait(file)) % len(self.names)]

    def simulate_follow_up(self, chosen: Sequence[str], listener: SimulatedListener) -> Answer:
        if self.follow_up and self.follow_up.is_asked(chosen):
            return {"follow_up": listener.random.choice(self.follow_up.labels)}
        return {}

    def passes(self, trial: Trial, answer: Answer) -> bool:
        given = answer["answer"]
        return {*self.true_labels(trial)} == ({given} if isinstance(given, str) else {*given})

    def keeps_unfinished(self) -> bool:
        # A label stands by itself, where a rating depends on what else the listener heard.
        return self.analyze_unfinished is not False

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        truth = {"truth": self.truth} if self.truth else {}
        return super().columns(attributes) | truth | ({"follow_up": None} if self.follow_up else {})

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        truth = {"truth": "|".join(self.true_labels(trial))} if self.truth else {}
        return super().stimulus_roles(trial) | truth

    def choices(self) -> dict[str, str]:
        return {label.name: label.description for label in self.labels}

    def methods(self) -> list[str]:
        sentences = super().methods()
        if self.follow_up:
            sentences.append(
                f"Some answers were followed by the question “{self.follow_up.question}” "
                f"({', '.join(self.follow_up.labels)})."
            )
        return sentences
