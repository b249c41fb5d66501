from dataclasses import replace
from functools import partial
from typing import Any

from django import forms

import earmark_analysis
from earmark_analysis.errors import InputError, listing, suggestion
from earmark_analysis.tables.stimuli import Clip, Stimuli, read_stimuli
from earmark_experiments.apps.stimuli.layout import relative
from earmark_experiments.apps.studies.storage import fetch
from earmark_experiments.protocol.paradigms.labels import LabelPart
from earmark_experiments.protocol.types.stimulus import UNUSED
from earmark_experiments.services.analyses.base import FurtherAnalysis, Work
from earmark_experiments.services.datasets.takes import has_takes, list_takes

CONSENSUS = "consensus label"


class SpeakerGroups(FurtherAnalysis):
    """Shows where two groups of recordings of the same words differ in loudness, tempo, pitch and
    spectrum, and plays each group's average. Each group needs several speakers."""

    title = "Compare groups of recordings"
    captions = {
        "by": "Recordings and their grouping",
        "first": "First group",
        "second": "Second group",
        "set_speaker": "Speaker",
        "set_text": "Text",
        "set_reference": "Reference",
        "set_labels": "Words or phones",
    }
    by = forms.ChoiceField(label="Which recordings, and what divides them into groups?")
    first = forms.CharField(
        label="Which is the first group?", help_text="Give a value of the attribute, or a label."
    )
    second = forms.CharField(label="Which is the second group?")
    set_speaker = forms.ChoiceField(label="Which attribute says who speaks?", required=False)
    set_text = forms.ChoiceField(label="Which attribute says what is said?", required=False)
    set_reference = forms.CharField(
        label="Which recording gives the time axis?",
        required=False,
        help_text="Give its file's name.",
    )
    set_labels = forms.FileField(
        label="Do you have the times of its words or phones?",
        required=False,
        help_text="Choose a Praat TextGrid, or a table.",
    )
    folded = {"set_": "More settings"}

    def offer(self) -> None:
        stimuli = list(self.study.stimuli.values_list("attributes", flat=True))
        takes = (
            [take.attributes for take in list_takes(self.study)] if has_takes(self.study) else []
        )
        #: The values that each choice of `by` can compare.
        self.groups: dict[str, list[str]] = {}
        labels = {}
        for source, rows in (("stimuli", stimuli), ("takes", takes)):
            for name in (self.study.attributes if rows is stimuli else rows[0]) if rows else ():
                if len(values := sorted({row[name] for row in rows} - {""})) > 1:
                    self.groups[f"{source}/{name}"] = values
                    labels[f"{source}/{name}"] = f"{source.capitalize()} by {name}"
        for part in self.study.protocol.parts:
            if isinstance(part, LabelPart):
                self.groups[f"consensus/{part.name}"] = list(part.names)
                labels[f"consensus/{part.name}"] = f"Stimuli by the consensus in {part.name}"
        self.choose_from(
            "by", {key: f"{labels[key]}: {listing(self.groups[key])}"[:110] for key in labels}
        )
        attributes = {name: name for name in self.study.attributes}
        self.choose_from("set_speaker", {"": "speaker, if there is one"} | attributes)
        self.choose_from("set_text", {"": "text or sentence, if there is one"} | attributes)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors:
            known = self.groups[values["by"]]
            for field in ("first", "second"):
                if values[field] not in known:
                    self.add_error(field, f"No such group. {suggestion(values[field], known)}")
        if not self.errors and values["first"] == values["second"]:
            self.add_error("second", "That is the first group. Choose another.")
        return values

    @staticmethod
    def write(work: Work) -> None:
        from earmark_analysis.reports.methods import SIMULATED

        values = work.values
        (source, _, by), names = values["by"].partition("/"), (values["first"], values["second"])
        work.progress(0, "Fetching the recordings")
        clips = _takes(work, by, names) if source == "takes" else _stimuli(work)
        if source == "consensus":
            clips, by = _labeled(work, clips, by, names), CONSENSUS
        attributes = [by, *(clips[0].attributes if clips else ())]
        report = earmark_analysis.compare_groups(
            Stimuli(work.study.slug, attributes, clips),
            by,
            names,
            reference=values["set_reference"] or (),
            labels=values["set_labels"] or (),
            speaker=None if source == "takes" else values["set_speaker"],
            text=None if source == "takes" else values["set_text"],
            progress=lambda share, doing: work.progress(share / 2, doing),
        )
        document = report.document()
        if work.study.simulated and source == "consensus":
            document = replace(document, notes=[SIMULATED, *document.notes])
        tables = {name: partial(report.tables.get, name) for name in report.tables}
        earmark_analysis.Report(tables, lambda: document).write(
            work.out, lambda share, doing: work.progress((1 + share) / 2, doing)
        )


def _stimuli(work: Work) -> list[Clip]:
    """Named as in the experimenter's own table."""
    fetched = {clip.file: clip for clip in read_stimuli(work.stimuli_file()).clips}
    files = work.study.stimuli.exclude(role=UNUSED).values_list("file", flat=True)
    return [replace(fetched[relative(file)], file=file, place=work.study.slug) for file in files]


def _takes(work: Work, by: str, names: tuple[str, str]) -> list[Clip]:
    work.answers_read.append(work.study)  # A take is an answer, and goes with an erasure.
    return [
        Clip(
            take.file,
            fetch(take.stored, work.scratch / "takes" / take.file),
            {name.casefold(): value for name, value in take.attributes.items()},
            work.study.slug,
        )
        for take in list_takes(work.study)
        if take.attributes[by] in names or take.file == work.values["set_reference"]
    ]


def _labeled(work: Work, clips: list[Clip], name: str, names: tuple[str, str]) -> list[Clip]:
    """A clip joins a group if its trusted consensus holds that label, and not the other."""
    part = work.part(name)
    try:
        corpus = earmark_analysis.analyze(part.frame(), part.paradigm, **part.options).tables[
            "corpus"
        ]
    except (InputError, KeyError):
        raise InputError(f"Part {name} has no consensus yet. Wait for more answers.") from None
    found: dict[str, set[str]] = {}
    for file, labels in zip(corpus["stimulus"], corpus["label"].fillna(""), strict=True):
        found.setdefault(file, set()).update(set(labels.split("|")) & set(names))
    groups = {file: labels.pop() for file, labels in found.items() if len(labels) == 1}
    return [
        replace(clip, attributes=clip.attributes | {CONSENSUS: groups.get(clip.file, "")})
        for clip in clips
    ]


ANALYSIS = SpeakerGroups
