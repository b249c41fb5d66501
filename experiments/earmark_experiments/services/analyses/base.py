'''What a further analysis declares.

The analysis `answer-count` is the module `kinds/answer_count.py`, which sets `ANALYSIS`. No other
file names it. A whole one::

    class AnswerCount(FurtherAnalysis):
        """Counts the answers to one part."""            # shown under the title

        title = "Count answers"
        part = forms.ChoiceField(label="Which part should be counted?")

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
One that sets `needs_study = False` is also offered outside any study, where `self.shelf.study` is
None. One that takes files of answers subclasses `answer_files.TakesAnswers`, and so has a preview.
Heavy imports, such as pandas, belong inside `write`, so that only the worker pays for them.
'''

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, cast

from django import forms

from earmark_analysis.errors import Ambiguous, ArgumentError
from earmark_analysis.progress import Progress
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.stimuli.layout import fetch_stimuli
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.analyses.shelf import Shelf
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.datasets.stored_part import StoredPart, read_part


@dataclass(frozen=True)
class Work:
    """What `write` is given. It may run more than once, since a worker can die."""

    run: Run
    #: The form's cleaned data, which must fit in JSON. An uploaded file is a `Path`, and several
    #: are a list.
    values: Mapping[str, Any]
    #: An empty folder for the report, which should hold a report.html.
    out: Path
    progress: Progress
    #: For anything else. It is removed afterwards.
    scratch: Path
    #: The studies whose answers were read. An erasure in any of them deletes the report.
    answers_read: list[Study] = field(default_factory=list)

    @property
    def study(self) -> Study:
        return _required(self.run.study)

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
    #: What a list of runs calls a field, where its name would not do. Labels are too long there.
    captions: ClassVar[dict[str, str]] = {}
    needs_study: ClassVar[bool] = True
    #: What a new form holds in the admin, where that is not the default of the API.
    first_values: ClassVar[dict[str, Any]] = {}

    def __init__(
        self, shelf: Shelf, data: Any = None, files: Any = None, initial: Any = None
    ) -> None:
        super().__init__(data, files, initial=initial)
        self.shelf = shelf
        self.offer()

    @property
    def study(self) -> Study:
        return _required(self.shelf.study)

    def offer(self) -> None:
        """Fit the fields to `self.study`, such as by offering its parts or attributes."""

    def choose_from(self, name: str, options: Iterable[str] | Mapping[str, str]) -> None:
        """Set a choice field's values, or its values and their labels."""
        labels = options if isinstance(options, Mapping) else {one: one for one in options}
        cast(forms.ChoiceField, self.fields[name]).choices = list(labels.items())

    def heading_of(self, name: str) -> str:
        """Under which a field is folded away, if any."""
        return next((text for start, text in self.folded.items() if name.startswith(start)), "")

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @staticmethod
    def write(work: Work) -> None:
        raise NotImplementedError

    @classmethod
    def cure_for(cls, error: ArgumentError | Ambiguous) -> str:
        """In this form's words, since the error's own are for the command line."""
        return "Correct the file, and choose it again."


def _required(study: Study | None) -> Study:
    if study is None:
        raise TypeError("Only an analysis that needs a study may count on one.")
    return study
