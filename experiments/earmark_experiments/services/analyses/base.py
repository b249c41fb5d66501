'''What a further analysis declares.

The analysis `answer-count` is the module `kinds/answer_count.py`, which sets `ANALYSIS`. No other
file names it. A whole one::

    class AnswerCount(FurtherAnalysis):
        """Counts the answers to one part."""            # shown under the title

        title = "Count answers"
        part = forms.ChoiceField(help_text="The part to count.")

        def offer(self) -> None:
            self.choose_from("part", [part.name for part in self.study.protocol.parts])

        @staticmethod
        def write(work: Work) -> None:
            count = len(work.part(work.values["part"]).rows)
            (work.out / "report.html").write_text(f"<p>{count} answers</p>")

    ANALYSIS = AnswerCount

It is an ordinary Django form, with `clean` methods if it needs them. The study's editors get it
as a page, /admin/studies/SLUG/analyses/answer-count/, and as an endpoint,
POST /api/v1/studies/SLUG/analyses/answer-count, where a field left out takes its `initial`.
A worker calls `write`. Whatever that leaves in `work.out` can be downloaded by all who see the
study, and an `InputError` that it raises is shown as the cause of failure, with a retry.
Heavy imports, such as pandas, belong inside `write`, so that only the worker pays for them.
'''

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, cast

from django import forms

from earmark_analysis.progress import Progress
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.stimuli.layout import fetch_stimuli
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.datasets.stored_part import StoredPart, read_part


@dataclass(frozen=True)
class Work:
    """What `write` is given. It may run more than once, since a worker can die."""

    study: Study
    #: The form's cleaned data, which must fit in JSON. An uploaded file is a `Path`.
    values: Mapping[str, Any]
    #: An empty folder for the report, which should hold a report.html.
    out: Path
    progress: Progress
    #: For anything else. It is removed afterwards.
    scratch: Path
    #: The studies whose answers were read. An erasure in any of them deletes the report.
    answers_read: list[Study] = field(default_factory=list)

    def part(self, name: str, study: Study | None = None) -> StoredPart:
        """A part of this study or of another, as it stands, with its own analysis options."""
        study = study or self.study
        self.answers_read.append(study)
        return read_part(stored_dataset(study), name)

    def stimuli_file(self) -> Path:
        """A stimuli table, whose `file` column leads to the experimenter's own audio files."""
        return fetch_stimuli(self.study, self.scratch / "stimuli")


class FurtherAnalysis(forms.Form):
    title: ClassVar[str]
    #: Headings under which fields are folded away, by the start of those fields' names.
    folded: ClassVar[dict[str, str]] = {}
    #: For the argument of an `ArgumentError`, what to do about it in this form.
    cures: ClassVar[dict[str, str]] = {}

    def __init__(
        self, access: Access, data: Any = None, files: Any = None, initial: Any = None
    ) -> None:
        super().__init__(data, files, initial=initial)
        self.access, self.study = access, access.study
        self.offer()

    def offer(self) -> None:
        """Fit the fields to `self.study`, such as by offering its parts or attributes."""

    def choose_from(self, name: str, options: Iterable[str] | Mapping[str, str]) -> None:
        """Set a choice field's values, or its values and their labels."""
        labels = options if isinstance(options, Mapping) else {one: one for one in options}
        cast(forms.ChoiceField, self.fields[name]).choices = list(labels.items())

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @staticmethod
    def write(work: Work) -> None:
        raise NotImplementedError
