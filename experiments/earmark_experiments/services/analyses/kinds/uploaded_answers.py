from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django import forms

import earmark_analysis
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms import all_analyses
from earmark_experiments.protocol.types.help_text import help_of, label_of
from earmark_experiments.services.analyses.base import FurtherAnalysis, Work


class UploadedAnswers(FurtherAnalysis):
    """The same report, from answers collected elsewhere. They stay apart from this study's own."""

    title = "Analyze uploaded answers"
    folded = {"column_": "Columns that go by other names", "option_": "Analysis options"}
    cures = {
        "columns": f"Say which one it is, under “{folded['column_']}”.",
        "part": "Name one under “Part” if the file has several, and otherwise leave that empty.",
    }
    file = forms.FileField(help_text="CSV, TSV, gzip or XLSX, with a row for each answer.")
    paradigm = forms.ChoiceField(initial="rating", label="Kind of test")
    part = forms.CharField(required=False, help_text="Which part, if the file has several.")

    def offer(self) -> None:
        self.choose_from("paradigm", list(all_analyses()))
        uses: dict[str, list[str]] = defaultdict(list)
        helps: dict[str, str] = {}
        for paradigm, analysis in all_analyses().items():
            for role in analysis.roles:
                uses[f"column_{role.name}"].append(paradigm)
            for option in analysis.options_type.model_fields:
                uses[f"option_{option}"].append(paradigm)
                helps.setdefault(f"option_{option}", help_of(analysis.options_type, option))
        for name in sorted(uses, key=lambda name: name.partition("_")[0]):
            only = "" if len(uses[name]) == len(all_analyses()) else f"For {', '.join(uses[name])}."
            self.fields[name] = forms.CharField(
                required=False,
                label=label_of(name.partition("_")[2]),
                help_text=f"{helps.get(name, '')} {only}".strip(),
            )

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            try:
                options = _given(self.cleaned_data, "option_")
                earmark_analysis.check_options(self.cleaned_data["paradigm"], options)
            except InputError as error:
                raise forms.ValidationError(str(error)) from None
        return self.cleaned_data

    @staticmethod
    def write(work: Work) -> None:
        work.progress(0, "Reading the answers")
        report = earmark_analysis.analyze(
            work.values["file"],
            work.values["paradigm"],
            columns=_given(work.values, "column_"),
            part=work.values["part"] or None,
            **_given(work.values, "option_"),
        )
        report.write(work.out, work.progress)


def _given(values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    return {k.removeprefix(prefix): v for k, v in values.items() if k.startswith(prefix) and v}


ANALYSIS = UploadedAnswers
