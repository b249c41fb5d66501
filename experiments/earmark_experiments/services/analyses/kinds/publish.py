from typing import Any

from django import forms

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.paradigms.capabilities import RecordsTakes, TakesText
from earmark_experiments.protocol.types.stimulus import values_of
from earmark_experiments.services.analyses.base import FurtherAnalysis, Work
from earmark_experiments.services.datasets.takes import is_take
from earmark_experiments.services.publishing.choice import Choice, read_rules

#: An attribute with more values than this gets no boxes to tick.
MOST_BOXES = 40


class Publish(FurtherAnalysis):
    """A folder to put on the web, with samples to play beside the scores, the anonymous answers
    and their codebook, the study file and the report. Earmark itself puts nothing online."""

    title = "Make a folder to publish"
    clips = forms.BooleanField(
        label="Include the study's clips",
        help_text="Publish only audio whose license, and whose speakers, allow it.",
        initial=True,
        required=False,
    )
    private = forms.MultipleChoiceField(
        label="Which clips must stay private?",
        help_text="Their scores and answers are published all the same.",
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "options"}),
    )
    only = forms.CharField(
        label="Should only some of the other clips be public?",
        help_text="Name an attribute and its values, as in sentence=s01,s02.",
        required=False,
    )
    questions = forms.MultipleChoiceField(
        label="Which answers about listeners must stay private?",
        help_text="Free text always does. A rare age or language can also give someone away.",
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "options"}),
    )
    takes = forms.BooleanField(
        label="Include listeners' own recordings",
        help_text="A voice tells who someone is. Tick this only if they agreed to it.",
        required=False,
    )
    transcripts = forms.BooleanField(
        label="Give transcripts as they were typed",
        help_text="Read them first. Otherwise, every word that a clip does not hold is masked.",
        required=False,
    )
    captions = {"private": "Private clips", "questions": "Private questions"}

    def offer(self) -> None:
        protocol, stimuli = self.study.protocol, self.study.read_stimuli()
        boxes = {
            f"{name}={value}": f"{name}: {value}"
            for name in self.study.attributes
            if "=" not in name and len(values := values_of(stimuli, name)) <= MOST_BOXES
            for value in values
        }
        self.choose_from("private", boxes)
        self.choose_from("questions", protocol.listener_attributes())
        applies = {
            "private": boxes,
            "questions": protocol.listener_attributes(),
            "takes": protocol.parts_with(RecordsTakes) or any(map(is_take, stimuli)),
            "transcripts": protocol.parts_with(TakesText),
        }
        self.fields = {name: one for name, one in self.fields.items() if applies.get(name, True)}

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            try:
                _choice(self.cleaned_data).check(self.study)
            except InputError as error:
                self.add_error(None, str(error))
        return self.cleaned_data

    @staticmethod
    def write(work: Work) -> None:
        from earmark_experiments.services.publishing.folder import publish

        work.answers_read.append(work.study)
        publish(work.study, work.out, _choice(dict(work.values)), work.progress, work.run.by)


def _choice(values: dict[str, Any]) -> Choice:
    boxes = (box.partition("=") for box in values.get("private", ()))
    return Choice(
        clips=values["clips"],
        only=read_rules(filter(None, [values["only"]])),
        without=tuple({name: (value,)} for name, _, value in boxes),
        takes=values.get("takes", False),
        transcripts=values.get("transcripts", False),
        without_questions=values.get("questions", ()),
    )


ANALYSIS = Publish
