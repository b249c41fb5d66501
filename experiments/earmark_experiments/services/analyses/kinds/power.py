from typing import Any

from django import forms

import earmark_analysis
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.plannable import plannable_analyses
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.services.analyses.answer_fields import OPTION
from earmark_experiments.services.analyses.answer_files import (
    TakesAnswers,
    file_field,
    paradigm_choices,
    tables_in,
)
from earmark_experiments.services.analyses.base import Work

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


class Power(TakesAnswers):
    """How many listeners and sentences it takes to find a difference, and what that costs."""

    title = "Plan power"
    needs_study = False
    folded = {"variance_": "Variances of your own, where there is no pilot"} | TakesAnswers.folded
    captions = {
        "pilot": "Pilot answers",
        "file": "File of answers",
        "paradigm": "Kind of test",
        "systems": "Systems to compare",
        "planned": "Planned comparisons",
        "stop_early": "May stop early",
        "difference": "Smallest difference that matters",
        "listeners": "Numbers of listeners to try",
        "sentences": "Numbers of sentences to try",
        "hourly_rate": "Pay for an hour",
        "seconds": "Seconds for one answer",
        "variance_listener": "Listener × system",
        "variance_sentence": "Sentence × system",
        "variance_residual": "Residual",
    }
    pilot = forms.ChoiceField(
        label="Do you have answers from a pilot?",
        help_text="Earlier answers show how much listeners and sentences vary.",
    )
    file = file_field("If the pilot is a file of answers, which?")
    paradigm = forms.ChoiceField(
        initial="rating",
        label="What kind of test is it?",
        help_text="This is needed for a file, or without a pilot.",
    )
    systems = forms.IntegerField(
        initial=2,
        min_value=2,
        label="How many systems will you compare?",
        help_text="This is needed only without a pilot.",
    )
    planned = forms.CharField(
        required=False,
        label="Which comparisons is the test for?",
        help_text="For example: proposed vs baseline. By default, those of the pilot's part, or "
        "else every pair.",
    )
    stop_early = forms.BooleanField(
        required=False,
        label="May the study stop early?",
        help_text="This adds its power, and the number of listeners that it takes on average.",
    )
    difference = forms.FloatField(
        min_value=0,
        label="What is the smallest difference that matters?",
        help_text="Give it in points of the scale, or else in percentage points.",
    )
    listeners = Numbers(
        required=False,
        label="Which numbers of listeners should be tried?",
        help_text="For example: 20, 40.",
    )
    sentences = Numbers(
        required=False,
        label="Which numbers of sentences should be tried?",
        help_text="For example: 10, 30.",
    )
    hourly_rate = forms.FloatField(
        required=False,
        min_value=0,
        label="What do you pay a listener for an hour?",
        help_text="Use any currency.",
    )
    seconds = forms.FloatField(
        required=False,
        min_value=0,
        label="How many seconds does one answer take?",
        help_text="By default, it is the pilot's pace.",
    )
    variance_listener = forms.FloatField(
        required=False,
        label="How much do listeners differ in which system they like?",
        help_text="Give the variance of listener × system.",
    )
    variance_sentence = forms.FloatField(
        required=False,
        label="How much do sentences differ in which system they favor?",
        help_text="Give the variance of sentence × system.",
    )
    variance_residual = forms.FloatField(
        required=False,
        label="How much does one answer vary by chance?",
        help_text="Give the residual variance.",
    )

    def paradigms(self) -> list[str]:
        return list(plannable_analyses())

    def offer(self) -> None:
        super().offer()
        study, plannable = self.shelf.study, self.paradigms()
        parts = study.protocol.parts if study and study.listeners.exists() else ()
        own = {
            f"{OWN}/{p.name}": f"This study's part {p.name}"
            for p in parts
            if p.paradigm in plannable
        }
        others = {TYPICAL: "No pilot: typical variances", UPLOAD: "A file of answers"}
        # It has a field of its own, which serves without a file too.
        del self.fields[f"{OPTION}planned"]
        self.choose_from("pilot", own | others)
        self.choose_from("paradigm", paradigm_choices(plannable))
        self.fields["pilot"].initial = next(iter(own | others))
        if study and (rule := study.protocol.stop_early):
            self._start_from(study.protocol, rule.part)

    def _start_from(self, protocol: Protocol, name: str) -> None:
        """Fills in what the part that decides when a study stops has already said."""
        # A draft's rule may name a part that is gone.
        part = protocol.listening_parts.get(name)
        if part is None or part.paradigm not in self.paradigms():
            return
        plan = protocol.as_analyzed(part).planned_options()
        known = {"stop_early": True, "paradigm": part.paradigm, "listeners": [protocol.listeners]}
        known |= {"planned": ", ".join(plan["planned"]), "difference": plan["margin"]}
        self.initial = known | dict(self.initial)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors and (values["pilot"] == UPLOAD) != bool(values["file"]):
            self.add_error("file", "Give a file if the pilot is a file, and only then.")
        return super().clean()

    @staticmethod
    def write(work: Work) -> None:
        values = work.values
        names = ("paradigm", "difference", "listeners", "sentences", "hourly_rate", "seconds")
        asked = {name: values[name] for name in names}
        # A run that was stored before this was asked has no answer to it.
        asked["stop_early"] = values.get("stop_early", False)
        source, _, name = values["pilot"].partition("/")
        work.progress(0, "Measuring the variances")
        if source == OWN:
            part = work.part(name)
            asked |= {"pilot": part.frame(), "paradigm": part.paradigm, "options": part.options}
        elif source == UPLOAD:
            reading = {"part": Power.part_in(values), "options": Power.options_in(values)}
            asked |= {"pilot": tables_in(work), **reading}
        else:
            stated = {
                field.removeprefix("variance_"): value
                for field, value in values.items()
                if field.startswith("variance_") and value is not None
            }
            asked |= {"pilot": None, "systems": values["systems"], "variances": stated}
        if planned := values.get("planned"):
            asked["options"] = {**asked.get("options", {}), "planned": planned}
        try:
            earmark_analysis.plan_power(**asked).write(work.out, work.progress)
        except InputError as error:
            if source != OWN:
                raise
            # The library knows the part only as a table in memory.
            raise InputError(str(error).replace("The data frame", f"Part '{name}'")) from None


ANALYSIS = Power
