import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from django import forms
from django.conf import settings
from django.core.files.storage import default_storage

import earmark_analysis
from earmark_analysis.errors import InputError
from earmark_analysis.tables.stimuli import Clip, Stimuli, read_stimuli
from earmark_experiments.apps.stimuli.layout import relative
from earmark_experiments.protocol.paradigms.classification import Classification
from earmark_experiments.protocol.types.stimulus import matches
from earmark_experiments.services.analyses.base import FurtherAnalysis, Work

if TYPE_CHECKING:
    import pandas as pd


class MachineListener(FurtherAnalysis):
    """Has a machine sit a language or accent test, and sets it beside the listeners. It learns
    each clip's label from other speakers' clips, and never counts as a listener."""

    title = "Machine listener"
    captions = {"system": "Kind of machine"}
    part = forms.ChoiceField(
        label="Which part should the machine take?",
        help_text="It must be a classification part whose clips have a right label.",
    )
    system = forms.ChoiceField(
        label="Which kind of machine?",
        choices=[
            ("acoustic", "Acoustic: Whisper, for languages and accents"),
            ("pprlm", "PPRLM: sequences of phones, for languages"),
        ],
        initial="acoustic",
    )

    def offer(self) -> None:
        parts = self.study.protocol.parts
        self.choose_from(
            "part", [p.name for p in parts if isinstance(p, Classification) and p.truth]
        )

    @staticmethod
    def write(work: Work) -> None:
        from earmark_analysis.reports.methods import SIMULATED

        part = cast(Classification, work.study.protocol.parts_by_name[work.values["part"]])
        report = earmark_analysis.recognize_language(
            _stimuli(work, part),
            work.values["system"],
            label=str(part.truth),
            answers=_answers(work, part),
            cache=_cache(work),
            jobs=max(1, (os.cpu_count() or 1) // 2),  # The other cores serve the listeners.
            progress=work.progress,
        )
        document = report.document()
        if work.study.simulated:
            document = replace(document, notes=[SIMULATED, *document.notes])
        tables = {name: partial(report.tables.get, name) for name in report.tables}
        earmark_analysis.Report(tables, lambda: document).write(work.out, work.progress)


def _cache(work: Work) -> Path:
    """Decodings tell what was said, so they lie among the study's files, and go with them."""
    if settings.BUCKET:
        # Whoever deletes the study cannot reach a worker's own disk.
        return work.scratch / "decodings"
    return Path(default_storage.path(f"{work.study.folder}/decodings"))


def _stimuli(work: Work, part: Classification) -> Stimuli:
    """The part's clips that have one true label, and any others whose `split` is train."""
    source, truth = f"Part {part.name}", str(part.truth)
    paths = {clip.file: clip.path for clip in read_stimuli(work.stimuli_file()).clips}
    clips = []
    for stored in work.study.stimuli.all():
        stimulus = stored.as_stimulus(work.study.attributes)
        labels = part.labels_in(stimulus[truth])
        cells = {name.casefold(): value for name, value in stored.attributes.items()}
        is_heard = stored.role == "test" and matches(stimulus, part.where)
        is_for_training = cells.get("split", "").lower() == "train"
        if (is_heard or is_for_training) and len(labels) == 1 and labels[0] in part.names:
            cells |= {"speaker": part.role("speaker", stimulus), truth.casefold(): labels[0]}
            path, place = paths[relative(stored.file)], f"{source}, {stored.file}"
            clips.append(Clip(stored.file, path, cells, place))
    if not any(clip.get("speaker") for clip in clips):
        raise InputError(
            f"{source}: the machine is tested on voices that it has not heard, so the clips need "
            f"both '{truth}' and 'speaker'. Add them, or set the part's speaker role."
        )
    return Stimuli(source, [truth, "speaker"], clips)


def _answers(work: Work, part: Classification) -> "pd.DataFrame":
    """Just the answers that the study's own report counts, in the same groups."""
    import pandas as pd

    stored, columns = work.part(part.name), ["listener", "stimulus", "answer"]
    groups = []
    if stored.rows:
        groups = [
            analysis.answers[columns].assign(group=", ".join(keys.values()))
            for keys, analysis in stored.analysis().analyses
        ]
    return pd.concat(groups, ignore_index=True) if groups else pd.DataFrame(columns=columns)


ANALYSIS = MachineListener
