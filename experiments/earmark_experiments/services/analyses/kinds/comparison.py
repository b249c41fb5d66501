from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms

import earmark_analysis
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms import find_analysis
from earmark_experiments.apps.accounts.access import visible_studies
from earmark_experiments.apps.listening.availability import current_round
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.services.analyses.answer_files import TakesAnswers, file_field, tables_in
from earmark_experiments.services.analyses.base import Work
from earmark_experiments.services.datasets.stored_part import StoredPart

#: No part of a study has this key, since theirs hold a slash.
UPLOAD = "file"


@dataclass(frozen=True)
class Side:
    study: Study
    part: Part
    #: None for all of the study's rounds.
    round: int | None

    @property
    def key(self) -> str:
        return self.part.name + (f"/{self.round}" if self.round else "")

    @property
    def label(self) -> str:
        which = f", round {self.round}" if self.round else ""
        return f"{self.part.name} ({self.part.paradigm}){which}"


class Comparison(TakesAnswers):
    """Sets a part of this study beside a part of another, or beside a file of answers: the
    differences, their tests and the correlation. Everyone who sees this study will see the
    result."""

    title = "Compare with another study"
    part_field = "file_part"
    captions = {
        "part": "This study's part",
        "other": "Compared with",
        "paired": "Same numbers, same people",
    }
    part = forms.ChoiceField(label="Which part of this study should be compared?")
    other = forms.ChoiceField(
        label="What should it be compared with?", help_text="It must be the same kind of test."
    )
    file = file_field("If it is a file of answers, which?")
    pool_groups = forms.BooleanField(
        required=False, label="Should all groups of listeners count as one?"
    )
    paired = forms.BooleanField(
        required=False,
        label="Is the same number the same person in both?",
        help_text="People with the same participant id are always paired, unless it is a short "
        "number, such as 7.",
    )

    def offer(self) -> None:
        super().offer()
        self.own = {side.key: side for side in _sides(self.study)}
        paradigms = {side.part.paradigm for side in self.own.values()}
        studies = visible_studies(self.shelf.user).exclude(state=Study.State.DRAFT)
        self.others = {
            f"{study.slug}/{side.key}": side
            for study in sorted(studies, key=lambda study: study == self.study)
            for side in _sides(study)
            if side.part.paradigm in paradigms
        }
        self.choose_from("part", {key: side.label for key, side in self.own.items()})
        others = {key: f"{side.study}: {side.label}" for key, side in self.others.items()}
        self.choose_from("other", others | {UPLOAD: "A file of answers"})
        if any(side.round for side in [*self.own.values(), *self.others.values()]):
            self.fields["other"].help_text += (
                " Unless you choose a round, a study with rounds is represented by its last, or "
                "is compared round by round if both have several."
            )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors and (values["other"] == UPLOAD) != bool(values["file"]):
            self.add_error("file", "Give a file if it is compared with a file, and only then.")
        if not self.errors and values["file"]:
            values["paradigm"] = self.own[values["part"]].part.paradigm
        elif not self.errors:
            own, other = self.own[values["part"]], self.others[values["other"]]
            if other.part.paradigm != own.part.paradigm:
                self.add_error("other", f"Choose a part whose paradigm is {own.part.paradigm} too.")
            elif (other.study, other.part) == (own.study, own.part) and (
                own.round == other.round or not (own.round and other.round)
            ):
                self.add_error("other", "That is the same part. Choose another.")
            # A slug can pass to someone else's study before the job runs, and an id cannot.
            values["_study"] = other.study.pk
        return super().clean()

    @staticmethod
    def write(work: Work) -> None:
        if work.values["other"] == UPLOAD:
            _with_a_file(work).write(work.out, work.progress)
            return
        other = Study.objects.filter(pk=work.values["_study"]).first()
        if other is None:
            raise InputError("The other study has been deleted.")
        work.progress(0, "Reading the answers")
        keys = work.values["part"], work.values["other"].partition("/")[2]
        (first, first_round), (second, second_round) = _read(work, (work.study, other), keys)
        is_same_study = other == work.study
        names = (first.name, second.name) if is_same_study else (_name(work.study), _name(other))
        # Each round has listeners of its own.
        same_listeners = is_same_study and first_round == second_round
        pooled = {"pool_groups": True} if work.values["pool_groups"] else {}
        report = earmark_analysis.compare(
            first.frame(),
            second.frame(),
            first.paradigm,
            names=(_in_round(names[0], first_round), _in_round(names[1], second_round)),
            paired=True if work.values.get("paired") or same_listeners else None,
            first_options=first.options | pooled,
            second_options=second.options | pooled,
        )
        report.write(work.out, work.progress)


def _with_a_file(work: Work) -> "earmark_analysis.Report":
    work.progress(0, "Reading the answers")
    values = work.values
    ((own, number),) = _read(work, (work.study,), (values["part"],))
    pooled = {"pool_groups": True} if values["pool_groups"] else {}
    uploaded = work.run.uploads["file"]
    return earmark_analysis.compare(
        own.frame(),
        tables_in(work),
        own.paradigm,
        names=(
            _in_round(_name(work.study), number),
            uploaded if isinstance(uploaded, str) else "the uploaded files",
        ),
        part=(None, Comparison.part_in(values)),
        paired=True if values["paired"] else None,
        first_options=own.options | pooled,
        second_options=Comparison.options_in(values) | pooled,
    )


def _sides(study: Study) -> Iterator[Side]:
    rounds = range(1, current_round(study) + 1) if study.protocol.rounds else ()
    for part in study.protocol.parts:
        if find_analysis(part.paradigm):
            yield from (Side(study, part, number) for number in [None, *rounds])


def _read(
    work: Work, studies: tuple[Study, ...], keys: tuple[str, ...]
) -> list[tuple[StoredPart, int | None]]:
    """Each side's answers, and the round that they were narrowed to, if any."""
    names, _, chosen = zip(*(key.partition("/") for key in keys), strict=True)
    parts = list(map(work.part, names, studies))
    rounds = [part.analyzed_rounds() for part in parts]
    if len(parts) > 1 and not any(chosen) and all(len(own) > 1 for own in rounds):
        return [(part, None) for part in parts]
    # The last round is the one that a study's own findings rest on.
    numbers = [
        int(asked) if asked else max(own) if len(own) > 1 else None
        for asked, own in zip(chosen, rounds, strict=True)
    ]
    return [(part.of_round(n) if n else part, n) for part, n in zip(parts, numbers, strict=True)]


def _in_round(name: str, number: int | None) -> str:
    return f"{name} (round {number})" if number else name


def _name(study: Study) -> str:
    return f"{study.slug} (simulated)" if study.simulated else study.slug


ANALYSIS = Comparison
