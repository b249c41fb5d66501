"""The settings shared by parts that ask for labels."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.protocol.designs.base import Clips
from earmark_experiments.protocol.paradigms.capabilities import HasExamples
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.own_labels import (
    MOST_LABELS,
    Offer,
    Positions,
    as_offered,
    attribute_among,
    check_own,
    split_labels,
    suggested_keys,
)
from earmark_experiments.protocol.paradigms.reviewing import blank_cells
from earmark_experiments.protocol.paradigms.suggestions import LABELS, varying
from earmark_experiments.protocol.types.answers import Answer, Judgment
from earmark_experiments.protocol.types.locations import LocatedError, at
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
    Field(max_length=MOST_LABELS),
    BeforeValidator(_read_labels),
    Mark.ANSWERS,
    Mark.REQUIRED,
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
    labels: Labels[Label] = ()
    """Which labels do listeners choose from?"""
    labels_from: Attribute | None = None
    """Does each clip have labels of its own, as in a rhyme test? Choose the attribute that holds
    them, joined by |."""
    truth: Attribute | None = None
    """Which attribute holds the right label? Choose none if there is no right answer."""
    follow_up: FollowUp | None = None
    """Should some answers lead to a second question?"""

    #: Of a clip's own labels.
    fewest_labels: ClassVar[int] = 2
    replaced_keys: ClassVar[dict[str, str]] = {"labels_from": "labels"}

    @classmethod
    def suggest(cls, stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        """Labels only from an attribute that is plainly meant to be one."""
        if own := suggested_keys(stimuli):
            return own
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
        if not (self.labels or self.labels_from):
            raise LocatedError("list the labels, or give each clip its own.", "labels")
        if self.labels and self.labels_from:
            raise LocatedError("`labels_from` takes their place. Keep one of the two.", "labels")
        refuse_repeats(self.names, "labels")
        if self.labels:
            self._require_awaited(self.names)
        return self

    def _require_awaited(self, names: Sequence[str]) -> None:
        for label in self.follow_up.when if self.follow_up else ():
            if label != SEVERAL and label not in names:
                cure = suggestion(label, [SEVERAL, *names])
                raise InputError(f"the follow-up waits for '{label}', which is no label. {cure}")

    def labels_in(self, cell: str) -> list[str]:
        """The labels that a cell of the stimuli table names, in any letter case."""
        return [self._names_by_folded.get(text.casefold(), text) for text in split_labels(cell)]

    def offered(self, trial: Trial) -> Sequence[str]:
        """In the order shown, once the trial's list is arranged."""
        if not self.labels_from:
            return self.names
        return trial.labels or split_labels(self.judged(trial)[0][self.labels_from])

    def true_labels(self, trial: Trial) -> list[str]:
        (clip,) = self.judged(trial)
        named = self.labels_in(trial.expected or (clip[self.truth] if self.truth else ""))
        if not self.labels_from:
            return named
        return [as_offered(label, self.offered(trial)) for label in named]

    def has_right_answers(self) -> bool:
        return self.truth is not None

    def known_answer(self, trial: Trial) -> str:
        return "|".join(self.true_labels(trial))

    def arrange_lists(self, lists: Iterator[list[Trial]], rng: Random) -> Iterator[list[Trial]]:
        if not self.labels_from:
            return lists
        positions = Positions(rng)
        return (positions.fill(trials, list(map(self._offer, trials))) for trials in lists)

    def _offer(self, trial: Trial) -> Offer:
        """Where none is right, it is the first that is balanced."""
        (clip,), labels = self.judged(trial), self.offered(trial)
        right = [*self.true_labels(trial), labels[0]][0]
        return Offer(labels, right, clip.file, (trial.role, self.role("system", clip)))

    def right_answer(self, clips: Clips) -> str:
        return clips[0][self.truth] if self.truth else ""

    def can_be_answered(self, expected: str) -> bool:
        """A clip's own labels are left to `check_extra`."""
        return bool(self.labels_from) or set(self.labels_in(expected)) <= set(self.names)

    def takes_extra(self, clip: Stimulus) -> bool:
        if not (self.labels_from and clip.expected):
            return super().takes_extra(clip)
        trial = Trial((clip,), clip.role, clip.expected)
        return super().takes_extra(clip) and {*self.true_labels(trial)} <= {*self.offered(trial)}

    def compared_attributes(self) -> list[tuple[str, ...]]:
        shared = self.truth and not self.labels_from
        return super().compared_attributes() + ([(str(self.truth),)] if shared else [])

    def keeps_letter_case(self, attribute: str) -> bool:
        return self.labels_from is not None and attribute in (self.labels_from, self.truth)

    def check(self, stimuli: Sequence[Stimulus]) -> None:
        super().check(stimuli)
        trials = [Trial((clip,)) for clip in stimuli if clip.role == "test"]
        for trial in trials:
            self._check_labels(trial)
        if self.labels_from:
            with at("follow_up", "when"):
                self._require_awaited(sorted({one for t in trials for one in self.offered(t)}))

    def check_extra(self, trial: Trial) -> None:
        if self.labels_from:
            self._check_labels(trial)

    def _check_labels(self, trial: Trial) -> None:
        (clip,), offered = self.judged(trial), self.offered(trial)
        if self.labels_from:
            with at("labels_from"):
                cell = f"the {self.labels_from} of {clip.file}"
                check_own(cell, offered, self.fewest_labels, len(self.response_keys))
        for label in self.true_labels(trial):
            if label not in offered:
                raise LocatedError(
                    f"the {'expected answer' if trial.expected else self.truth} of {clip.file} is "
                    f"'{label}', which listeners cannot choose. Add it to the labels, or correct "
                    f"it. {suggestion(label, offered)}",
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
        if self.labels_from:
            shown = f"each clip's own {self.labels_from}, in an order that varies"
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
        if self.labels_from and self.truth:
            yield from blank_cells(dealt.clips, [self.truth])
        counts = {len(self.offered(Trial((clip,)))) for clip in dealt.clips}
        checks = (trial for trial in dealt.trials if trial.role == "check")
        if odd := {self.judged(t)[0].file for t in checks if len(self.offered(t)) not in counts}:
            yield Remark(
                "check-stands-out",
                f"No test clip has as many labels as {joined(sorted(odd))}, so listeners will know "
                "a check when they see it. Give checks as many labels as the other clips.",
                ("labels_from",),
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
        if self.labels_from:
            return attribute_among(clips, self.labels_from)
        for attribute in clips[0].attributes if clips else ():
            named = {one for cell in values_of(clips, attribute) for one in self.labels_in(cell)}
            if len(named) > 1 and named <= set(self.names):
                return attribute
        return ""

    def display(self) -> dict[str, Any]:
        return super().display() | self.model_dump(include={"labels", "follow_up"})

    def keyed_choices(self) -> list[str]:
        """Where the labels vary, a key gives a position."""
        places = range(1, len(self.response_keys) + 1)
        return list(map(str, places)) if self.labels_from else super().keyed_choices()

    def answers_vary(self) -> bool:
        return self.labels_from is not None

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
        (clip,), skill = self.judged(trial), 0.9 + 0.3 * listener.taste(self.name)
        names = sorted(self.offered(trial)) if self.labels_from else self.names
        if self.labels_from and trial.role == "test":
            skill += 0.4 * listener.trait(self.name, self.role("system", clip))
        if self.trains and trial.role == "test":
            skill += 2 * listener.learning(self.name) - 1.5
        if listener.noise() > skill:
            return listener.random.choice(names)
        true = [label for label in self.true_labels(trial) if label in names]
        return true[0] if true else names[int(1e6 * listener.trait(clip.file)) % len(names)]

    def simulate_follow_up(self, chosen: Sequence[str], listener: SimulatedListener) -> Answer:
        if self.follow_up and self.follow_up.is_asked(chosen):
            return {"follow_up": listener.random.choice(self.follow_up.labels)}
        return {}

    def judgments(self, trial: Trial, answer: Answer) -> Iterator[Judgment]:
        """Own labels count by their place in the alphabet. By name, even guesses would agree."""
        if not self.labels_from:
            return super().judgments(trial, answer)
        given, names = answer["answer"], sorted(self.offered(trial))
        places = [names.index(label) for label in ([given] if isinstance(given, str) else given)]
        return iter([Judgment(self.judged(trial)[0].file, "|".join(map(str, places)))])

    def passes(self, trial: Trial, answer: Answer) -> bool:
        given = answer["answer"]
        return {*self.true_labels(trial)} == ({given} if isinstance(given, str) else {*given})

    def keeps_unfinished(self) -> bool:
        # A label stands by itself, where a rating depends on what else the listener heard.
        return self.analyze_unfinished is not False

    def columns(self, attributes: Sequence[str]) -> dict[str, str | None]:
        truth = {"truth": self.truth} if self.truth else {}
        own = {"offered": self.labels_from, "follow_up": self.follow_up}
        return super().columns(attributes) | truth | dict.fromkeys(filter(own.get, own))

    def stimulus_roles(self, trial: Trial) -> dict[str, str]:
        truth = {"truth": "|".join(self.true_labels(trial))} if self.truth else {}
        offered = {"offered": "|".join(self.offered(trial))} if self.labels_from else {}
        return super().stimulus_roles(trial) | truth | offered

    def choices(self) -> dict[str, str]:
        return {label.name: label.description for label in self.labels}

    def methods(self) -> list[str]:
        sentences = super().methods()
        if self.labels_from:
            which = "The right one" if self.truth else "The one listed first"
            sentences.append(
                f"Each clip had its own labels. {which} was balanced over the positions in each "
                "list, and any others were shuffled."
            )
        if self.follow_up:
            sentences.append(
                f"Some answers were followed by the question “{self.follow_up.question}” "
                f"({', '.join(self.follow_up.labels)})."
            )
        return sentences
