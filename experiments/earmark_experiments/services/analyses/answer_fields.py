"""The fields that say how to read files of answers, made from the analysis library's options."""

from collections import defaultdict
from typing import Any

from django import forms
from django.conf import settings
from pydantic import BaseModel

from earmark_analysis.paradigms import all_analyses
from earmark_experiments.protocol.types.help_text import note_of

#: Before a role's name, and before the name of an option of the analysis.
COLUMN, OPTION = "column_", "option_"
#: A form has one more file, its table of clips.
MOST_FILES = settings.DATA_UPLOAD_MAX_NUMBER_FILES - 1
_ROLE_QUESTIONS = {
    "listener": "Which column says who listened?",
    "system": "Which column names the system or condition?",
    "answer": "Which column holds the answer?",
    "stimulus": "Which column names the clip?",
    "sentence": "Which column names the sentence?",
    "speaker": "Which column names the speaker?",
    "scale": "Which column names the scale, if there were several?",
    "truth": "Which column holds the right answer?",
    "first": "Which column names what was played first?",
    "second": "Which column names what was played second?",
    "condition": "Which column names the condition?",
    "confidence": "Which column says how sure the listener was?",
    "group": "Which column names the listener's group?",
    "part": "Which column names the part of the study?",
    "role": "Which column tells test trials from practice and checks?",
    "analyzed": "Which column says whether a row counts?",
    "reason": "Which column says why a row does not count?",
    "excluded_by": "Which column names the rule that excluded a listener?",
    "missed": "Which column says that a trial's deadline passed?",
}


class _SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFiles(forms.FileField):
    widget = _SeveralFilesInput(attrs={"data-most-files": MOST_FILES})

    def clean(self, data: Any, initial: Any = None) -> Any:
        if not data:
            return super().clean(None)
        names = [file.name for file in data]
        for file in data:
            if not file.size:
                raise forms.ValidationError(f"{file.name} is empty. Leave it out.")
            if names.count(file.name) > 1:
                raise forms.ValidationError(
                    f"Two files are named {file.name}. Rename one, or zip their folders."
                )
        return data


class _LinesInput(forms.Textarea):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        """The API sends a list as several values."""
        return "\n".join(data.getlist(name))


class Lines(forms.CharField):
    widget = _LinesInput(attrs={"rows": 2, "spellcheck": "false"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").split("\n") if line.strip()]


def reading_fields() -> dict[str, forms.Field]:
    from earmark_analysis.answers.layouts import all_layouts
    from earmark_analysis.answers.reading import Reading

    fields: dict[str, forms.Field] = {}
    for name, declared in Reading.model_fields.items():
        note = note_of(Reading, name)
        if isinstance(declared.default, tuple | dict):
            help_text = f"{note.help} Put each on a line of its own.".strip()
            fields[name] = Lines(required=False, label=note.label, help_text=help_text)
        else:
            fields[name] = option_field(Reading, name)
    del fields["columns"]
    fields["stimuli"] = forms.FileField(
        required=False, label=fields["stimuli"].label, help_text=fields["stimuli"].help_text
    )
    layouts = [(name, layout.description) for name, layout in all_layouts().items()]
    fields["layout"] = forms.ChoiceField(
        required=False,
        label=fields["layout"].label,
        choices=[("", "Tell it from the headers")]
        + [(name, text[0].upper() + text[1:]) for name, text in layouts],
    )
    return fields


def option_field(model: type[BaseModel], name: str) -> forms.Field:
    """Always text, which the model itself checks. A few fixed values are offered in a menu."""
    note, declared = note_of(model, name), model.model_fields[name]
    field = forms.CharField(required=False, label=note.label, help_text=note.help)
    if isinstance(declared.default, bool):
        words = {True: "Yes", False: "No"}
        other = not declared.default
        choices = {"": words[declared.default], str(other).lower(): words[other]}
        field.widget = Menu(choices=list(choices.items()))
    elif note.options and all(f"'{value}'" in str(declared.annotation) for value in note.options):
        field.widget = Menu(choices=[("", "By default"), *note.options.items()])
    return field


class Menu(forms.Select):
    """It also offers the value that it has, which a script or an earlier file may have given."""

    def optgroups(self, name: str, value: list[str], attrs: Any = None) -> Any:
        offered: list[Any] = list(self.choices)
        self.choices = offered + [(one, one) for one in value if one not in dict(offered)]
        return super().optgroups(name, value, attrs)


def paradigm_fields(paradigm: str) -> dict[str, forms.Field]:
    """A field for each role and option of one paradigm."""
    from earmark_analysis.answers.pipeline import role_names

    analysis = all_analyses()[paradigm]
    fields: dict[str, forms.Field] = {}
    for role in role_names(analysis.roles):
        usual = f"Which column holds the {role.replace('_', ' ')}?"
        fields[COLUMN + role] = forms.CharField(
            required=False, label=_ROLE_QUESTIONS.get(role, usual)
        )
    for option in analysis.options_type.model_fields:
        fields[OPTION + option] = option_field(analysis.options_type, option)
    return fields


def fields_of_any(paradigms: list[str]) -> dict[str, forms.Field]:
    """For a form that does not know its paradigm yet. Each field says which it is for."""
    fields: dict[str, forms.Field] = {}
    uses = defaultdict(list)
    # The commonest test's wording serves where paradigms share a name.
    for paradigm in sorted(paradigms, key=lambda name: name != "rating"):
        for name, field in paradigm_fields(paradigm).items():
            fields.setdefault(name, field)
            uses[name].append(paradigm)
    for name, field in fields.items():
        if len(uses[name]) < len(paradigms):
            field.help_text = f"{field.help_text} For {', '.join(uses[name])}.".strip()
    return fields
