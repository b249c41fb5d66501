from django import forms

from earmark_experiments.protocol.study.schema import MOST_LISTENERS
from earmark_experiments.services.analyses.base import FurtherAnalysis, Work
from earmark_experiments.services.datasets.tables import write_answers
from earmark_experiments.services.reports.rehearsal import rehearse
from earmark_experiments.services.reports.writing import write_report


class Rehearsal(FurtherAnalysis):
    """Simulated listeners take the study, for a sample of its report. Their answers are made up,
    and are never stored among real ones."""

    title = "Rehearse with simulated listeners"
    listeners = forms.IntegerField(
        min_value=1, max_value=MOST_LISTENERS, label="How many listeners should each group have?"
    )

    def offer(self) -> None:
        self.fields["listeners"].initial = self.study.protocol.listeners

    @staticmethod
    def write(work: Work) -> None:
        work.progress(0, "Simulating listeners")
        results = rehearse(work.study, work.values["listeners"])
        write_answers(results, work.out)
        write_report(results, work.out, work.progress, work.study)


ANALYSIS = Rehearsal
