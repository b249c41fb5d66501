from django import forms

import earmark_analysis
from earmark_experiments.services.analyses.answer_files import (
    TakesAnswers,
    file_field,
    paradigm_choices,
    tables_in,
)
from earmark_experiments.services.analyses.base import Work


class UploadedAnswers(TakesAnswers):
    """Gives Earmark's usual report from answers that were collected elsewhere. They are never
    mixed with a study's own."""

    title = "Analyze uploaded answers"
    needs_study = False
    captions = {"paradigm": "Kind of test"}
    previews_first = True
    first_values = {"paradigm": ""}
    file = file_field("Which files hold the answers?", required=True)
    paradigm = forms.ChoiceField(
        required=False, initial="rating", label="What kind of test was it?"
    )

    def offer(self) -> None:
        super().offer()
        told = {"": "Tell it from the file"}
        self.choose_from("paradigm", told | paradigm_choices(self.paradigms()))

    @staticmethod
    def write(work: Work) -> None:
        work.progress(0, "Reading the answers")
        report = earmark_analysis.analyze(
            tables_in(work),
            work.values["paradigm"] or None,
            part=UploadedAnswers.part_in(work.values),
            **UploadedAnswers.options_in(work.values),
        )
        report.write(work.out, work.progress)


ANALYSIS = UploadedAnswers
