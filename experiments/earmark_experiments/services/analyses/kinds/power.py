from typing import Any

from django import forms

import earmark_analysis
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.plannable import plannable_analyses
from earmark_experiments.services.analyses.base import FurtherAnalysis, Work

OWN, UPLOAD, TYPICAL = "part", "file", "typical"


class NumbersInput(forms.TextInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        """The API sends a list as several values."""
        return ", ".join(map(str, data.getlist(name)))


class Numbers(forms.CharField):
    widget = NumbersInput

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        texts = str(value or "").replace(",", " ").split()
        if not all(text.isdecimal() and len(text) < 10 for text in texts):
            raise forms.ValidationError("Give whole numbers, with commas between them.")
        return list(map(int, texts))


class Power(FurtherAnalysis):
    """How many listeners and sentences it takes to find a difference, and what that costs."""

    title = "Plan power"
    folded = {"variance_": "Variances of your own, where there is no pilot"}
    pilot = forms.ChoiceField(
        label="Pilot answers",
        help_text="Earlier answers show how much listeners and sentences vary.",
    )
    file = forms.FileField(
        required=False, label="File of answers", help_text="Only if the pilot is a file."
    )
    paradigm = forms.ChoiceField(
        initial="rating", label="Kind of test", help_text="Only for a file, or without a pilot."
    )
    systems = forms.IntegerField(
        initial=2, min_value=2, label="Systems to compare", help_text="Only without a pilot."
    )
    difference = forms.FloatField(
        min_value=0,
        label="Smallest difference that matters",
        help_text="Give it in points of the scale, or else in percentage points.",
    )
    listeners = Numbers(
        required=False, label="Numbers of listeners to try", help_text="For example: 20, 40."
    )
    sentences = Numbers(
        required=False, label="Numbers of sentences to try", help_text="For example: 10, 30."
    )
    hourly_rate = forms.FloatField(
        required=False, min_value=0, label="Pay for an hour", help_text="Use any currency."
    )
    seconds = forms.FloatField(
        required=False,
        min_value=0,
        label="Seconds for one answer",
        help_text="By default, the pilot's pace.",
    )
    variance_listener = forms.FloatField(required=False, label="Listener × system")
    variance_sentence = forms.FloatField(required=False, label="Sentence × system")
    variance_residual = forms.FloatField(required=False, label="Residual")

    def offer(self) -> None:
        parts = self.study.protocol.parts if self.study.listeners.exists() else ()
        plannable = list(plannable_analyses())
        own = {
            f"{OWN}/{p.name}": f"This study's part {p.name}"
            for p in parts
            if p.paradigm in plannable
        }
        others = {TYPICAL: "No pilot: typical variances", UPLOAD: "A file of answers"}
        self.choose_from("pilot", own | others)
        self.choose_from("paradigm", plannable)
        self.fields["pilot"].initial = next(iter(own | others))

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors and (values["pilot"] == UPLOAD) != bool(values["file"]):
            self.add_error("file", "Give a file if the pilot is a file, and only then.")
        return values

    @staticmethod
    def write(work: Work) -> None:
        values = work.values
        names = ("paradigm", "difference", "listeners", "sentences", "hourly_rate", "seconds")
        asked = {name: values[name] for name in names}
        source, _, name = values["pilot"].partition("/")
        work.progress(0, "Measuring the variances")
        if source == OWN:
            part = work.part(name)
            asked |= {"pilot": part.frame(), "paradigm": part.paradigm, "options": part.options}
        elif source == UPLOAD:
            asked["pilot"] = values["file"]
        else:
            stated = {
                field.removeprefix("variance_"): value
                for field, value in values.items()
                if field.startswith("variance_") and value is not None
            }
            asked |= {"pilot": None, "systems": values["systems"], "variances": stated}
        try:
            earmark_analysis.plan_power(**asked).write(work.out, work.progress)
        except InputError as error:
            if source != OWN:
                raise
            # The library knows the part only as a table in memory.
            raise InputError(str(error).replace("The data frame", f"Part '{name}'")) from None


ANALYSIS = Power
