"""What the analyses that take files of answers share: the fields, and reading them back."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict

import earmark_analysis
from earmark_analysis.errors import Ambiguous, ArgumentError, Cure, InputError
from earmark_analysis.paradigms import all_analyses, find_analysis
from earmark_analysis.tables.text_files import LARGEST_MEGABYTES
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.types.help_text import label_of
from earmark_experiments.services.analyses.answer_fields import (
    COLUMN,
    MOST_FILES,
    OPTION,
    Lines,
    Menu,
    SeveralFiles,
    fields_of_any,
    paradigm_fields,
    reading_fields,
)
from earmark_experiments.services.analyses.base import FurtherAnalysis, Work
from earmark_experiments.services.stimuli.archives import Allowance, entries_of, unpack
from earmark_experiments.services.studies.templates import templates

LAYOUT = "How the table is laid out"
SELECTION = "Which rows and answers count"
_OF_THE_LAYOUT = ("encoding", "sheets", "layout", "ignore", "wide", "split", "stimuli")


def file_field(label: str, *, required: bool = False) -> SeveralFiles:
    return SeveralFiles(
        required=required,
        label=label,
        help_text=f"Choose a table, such as a CSV file or a workbook. You may choose up to "
        f"{MOST_FILES} at once, or a zip that holds more.",
    )


def paradigm_choices(names: list[str]) -> dict[str, str]:
    """Each by its title, and by what it asks where it is among the common tests."""
    choices = {}
    for name in names:
        title = templates()[name].title if name in PARADIGMS.kinds else label_of(name)
        purpose = getattr(PARADIGMS.kinds.get(name), "purpose", "")
        choices[name] = f"{title}: {purpose}" if purpose else title
    return choices


class TakesAnswers(FurtherAnalysis):
    """A subclass declares `file`, and has a `paradigm` among its values. It gets every option of
    `earmark analyze`, and in the admin a preview of what its files alone show."""

    folded = {COLUMN: "Columns that go by other names", OPTION: "Analysis options"}
    #: The field that chooses among a file's parts.
    part_field: ClassVar[str] = "part"
    #: Whether the preview is the usual way on, since the files are all that it analyzes.
    previews_first: ClassVar[bool] = False

    def paradigms(self) -> list[str]:
        return list(all_analyses())

    def offer(self) -> None:
        self.reading = reading_fields() | {
            self.part_field: forms.CharField(
                required=False,
                label="Which part of the file should be read?",
                help_text="This is for an export of a study that had several parts.",
            )
        }
        self.fields |= self.reading | fields_of_any(self.paradigms())

    def heading_of(self, name: str) -> str:
        if name in self.reading:
            return LAYOUT if name in _OF_THE_LAYOUT else SELECTION
        return super().heading_of(name)

    def clean(self) -> dict[str, Any]:
        from earmark_analysis.answers.reading import Reading

        values = self.cleaned_data
        if self.errors:
            return values
        given = [n for n in self.fields if values[n] and self._is_about_the_file(n)]
        if not values["file"]:
            for name in given:
                self.add_error(name, "This is about a file of answers. Choose one, or empty this.")
            return values
        options = self.options_in(values | {"stimuli": None})
        try:
            Reading.out_of(options)
            if values["paradigm"]:
                earmark_analysis.check_options(values["paradigm"], options)
        except InputError as error:
            named = re.match(r"(?:Option )?'(\w+)'", str(error))
            meant = (n for n in given if named and n in (named[1], OPTION + named[1]))
            self.add_error(next(meant, None), str(error))
        return values

    def _is_about_the_file(self, name: str) -> bool:
        return name in self.reading or name.startswith((COLUMN, OPTION))

    def fit_to(self, preview: Mapping[str, Any]) -> None:
        """For showing a draft: roles become menus, and other paradigms' empty fields go."""
        if "paradigm" in self.fields:
            self.fields["paradigm"].widget.attrs["data-submit"] = True
        if not preview.get("columns"):
            return
        analysis = find_analysis(paradigm := preview["paradigm"])
        own = paradigm_fields(paradigm) if analysis else {}
        for name in [n for n in self.fields if n.startswith((COLUMN, OPTION))]:
            if name in own:
                self[name].label, self[name].help_text = str(own[name].label), own[name].help_text
            elif not self[name].value():
                del self.fields[name]
        optional = {role.name: role.optional for role in analysis.roles} if analysis else {}
        for role, is_optional in (optional | ({"group": True} if analysis else {})).items():
            unset = "None" if is_optional else "Choose a column"
            # A listener may be a file or a row, and so need no column.
            if "findings" in preview and not (is_optional or self[COLUMN + role].value()):
                unset = "As the preview says"
            if found := preview["found"].get(role):
                unset = f"{found} (found by itself)"
            # Put last, so that the menus come in the paradigm's own order.
            field = self.fields[COLUMN + role] = self.fields.pop(COLUMN + role)
            field.widget = Menu(choices=[("", unset), *((c, c) for c in preview["columns"])])
            if (chosen := self[COLUMN + role].value()) and chosen == preview["guesses"].get(role):
                self[COLUMN + role].help_text = "This is a guess from the column's name."

    @classmethod
    def options_in(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """As the library takes them. A run from an earlier version lacks some of the values."""
        from earmark_analysis.answers.reading import Reading

        reading = {name: values[name] for name in Reading.model_fields if values.get(name)}
        columns = {"columns": own} if (own := _given(values, COLUMN)) else {}
        return reading | columns | _given(values, OPTION)

    @classmethod
    def part_in(cls, values: Mapping[str, Any]) -> str | None:
        return values.get(cls.part_field) or None

    @classmethod
    def cure_for(cls, error: ArgumentError | Ambiguous) -> str:
        if isinstance(error, Ambiguous):
            return " ".join(map(in_words, error.cures))
        return {
            "columns": f"Say which one it is, under “{cls.folded[COLUMN]}”.",
            "paradigm": "Choose the kind of test.",
            "part": f"Name one under “{SELECTION}” if the file has several, and otherwise none.",
        }.get(error.argument) or super().cure_for(error)

    @staticmethod
    def cured(sent: QueryDict, key: str) -> QueryDict:
        """A form's data with a cure's settings added. `key` is their JSON, from a button."""
        data, reading = sent.copy(), reading_fields()
        with suppress(ValueError, TypeError):
            for name, value in json.loads(key):
                if not isinstance(reading.get(name), Lines):
                    data[str(name)] = str(value)
                elif str(value) not in "\n".join(data.getlist(name)).splitlines():
                    data.appendlist(name, str(value))
        return data


def settings_of(cure: Cure) -> list[tuple[str, str]]:
    """The fields that a cure fills in, each with its value."""
    if prefix := {"columns": COLUMN, "option": OPTION}.get(cure.option):
        pairs = (text.partition("=") for text in cure.values)
        return [(prefix + name, value) for name, _, value in pairs]
    return [(cure.option, text) for text in cure.values]


def in_words(cure: Cure) -> str:
    """It serves the admin, which shows a field's question, and the API, which knows its name."""
    fields = reading_fields() | fields_of_any(list(all_analyses()))
    if cure.option == "stimuli":
        return f"{cure.when}, choose it under “{fields['stimuli'].label}” (stimuli)."
    values: dict[str, list[str]] = {}
    for name, value in settings_of(cure):
        values.setdefault(name, []).append(value)
    steps = (
        f"answer “{fields[name].label}” ({name}) with {' and '.join(own)}"
        if name in fields
        else f"set {name} to {' and '.join(own)}"
        for name, own in values.items()
    )
    return f"{cure.when}, {', and '.join(steps)}."


def tables_in(work: Work) -> list[Path]:
    """The uploaded files, with each zip replaced by the tables in it."""
    from earmark_analysis.answers.files import SUFFIXES

    given, paths, size = work.values["file"], [], 0
    for path in given if isinstance(given, list) else [given]:
        if path.suffix.lower() != ".zip":
            paths.append(path)
            continue
        folder = work.scratch / ".unpacked" / path.name
        with path.open("rb") as file, entries_of(file, path.name, Allowance()) as entries:
            tables = [one for one in entries if _is_table(Path(one.name), SUFFIXES)]
            if not tables:
                raise InputError("it holds no table. Zip the CSV files or workbooks themselves.")
            if (size := size + sum(one.size for one in tables)) > LARGEST_MEGABYTES * 2**20:
                raise InputError(f"it holds over {LARGEST_MEGABYTES} MB of tables. Split it.")
            for entry in sorted(tables, key=lambda one: one.name):
                unpack(entry, folder)
                paths.append(folder / entry.name)
    return paths


def _is_table(path: Path, suffixes: set[str]) -> bool:
    """Excel's lock files begin with ~."""
    return path.suffix.lower() in suffixes and not path.name.startswith("~")


def _given(values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    return {k.removeprefix(prefix): v for k, v in values.items() if k.startswith(prefix) and v}
