"""The forms speak in questions and plain words, whatever the schema holds."""

import ast
import re
from pathlib import Path

import pytest
from django.utils.datastructures import MultiValueDict

from earmark_experiments import protocol as package
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.paradigms.mushra.part import Mushra
from earmark_experiments.protocol.paradigms.rating import Rating
from earmark_experiments.protocol.study.form_words import in_form_words, models_within
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.annotations import shape_of
from earmark_experiments.protocol.types.help_text import note_of, summary_of
from earmark_experiments.services.studies.editing import FaultyProtocolError, read_keys
from earmark_experiments.web.forms.form import SchemaForm
from earmark_experiments.web.forms.rows import Rows
from earmark_experiments.web.forms.widgets import Entry, Flag, Sheet
from tests.support.tour import PARTS

#: Code, a key, a key with its value, a flag, brackets, a blank, or the schema library's words.
SYNTAX = re.compile(
    r"`|\b[a-z]+_[a-z_]+\b|“\w+: |--\w|[\[\]]|''|“”|'None'|: \.|\(s\)|Error|String|Tuple|Input|Or:"
)
IN_NO_FORM = {"slug", "stimuli", "parts", "paradigm", "contents"}
NEVER_SHOWN = {"StimulusFolder", "ListedTrials"}
#: They read study files and tables, and no form.
OF_FILES = {"study_file.py", "sources.py", "stimuli_table.py"}


def test_every_field_is_labeled_by_a_question_of_its_own():
    models = [one for one in models_within([Protocol]) if one.__name__ not in NEVER_SHOWN]
    assert {"Question", "BalancedPairs", "RatingOptions", "Ending"} <= {m.__name__ for m in models}
    for model in models:
        # A design's type is chosen by its summary.
        fixed = {k for k, field in model.model_fields.items() if shape_of(field).inner[1:] == ()}
        keys = model.model_fields.keys() - IN_NO_FORM - ({"type"} & fixed)
        notes = {key: note_of(model, key) for key in keys}
        for key, note in notes.items():
            assert re.fullmatch(r"[A-Z][^.]+ [^.]+\?", note.label), (model, key)
            words = " ".join([note.label, note.help, *note.options.values()])
            assert not SYNTAX.search(words), (model, key)
        assert len({note.label for note in notes.values()}) == len(notes), model
        if {"paradigm", "per_listener"} & model.model_fields.keys():
            assert not SYNTAX.search(summary_of(model)), model


def raised_messages():
    for path in Path(package.__file__).parent.rglob("*.py"):
        tree = ast.parse("" if path.name in OF_FILES else path.read_text("utf-8"))
        for raised in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            if "Error" in ast.unparse(raised.func) and raised.args:
                pieces = getattr(raised.args[0], "values", raised.args[:1])
                yield "".join(str(p.value) if isinstance(p, ast.Constant) else "X" for p in pieces)


def test_no_message_about_a_key_keeps_its_file_syntax():
    messages = [message for message in raised_messages() if "`" in message]
    assert len(messages) > 40
    assert [told for told in map(in_form_words, messages) if SYNTAX.search(told)] == []


@pytest.mark.parametrize(
    ("message", "model", "location", "told"),
    [
        (
            "it is in no group. Add `grouped: false`.",
            Rating,
            (),
            "It is in no group. Choose “No” under “Should each group hear only its own clips?”.",
        ),
        (
            "it needs a `question`.",
            Rating,
            ("scales", 0),
            "It needs an answer to “What are listeners asked on it?”.",
        ),
        ("Add `reference`.", Mushra, (), "Give an answer to “Is there a reference clip?”."),
        (
            "per_listener is 9.",
            Rating,
            ("design",),
            "The answer to “How many trials should each listener get?” is 9.",
        ),
    ],
)
def test_a_message_names_the_nearest_field_by_its_label(message, model, location, told):
    assert in_form_words(message, model, location) == told


def opened_up(model, keys):
    """What a form sends with every box ticked and a row added to every list, and its entries."""
    sent = MultiValueDict()
    for _ in range(3):
        widgets = list(SchemaForm(model, keys, Sheet({}, sent), hidden=IN_NO_FORM).root.walk())
        for widget in widgets:
            if isinstance(widget, Flag) and widget.redraws:
                sent[widget.slot.name] = "on"
            elif isinstance(widget, Rows) and not widget.rows:
                sent.setlist(widget.slot.name, ["", "0"])
    return sent, [widget.slot.name for widget in widgets if isinstance(widget, Entry)]


@pytest.mark.parametrize("typed", ["", "-1.5", "no such thing " * 50])
def test_whatever_is_typed_the_faults_are_in_plain_words(typed):
    parts = {part["paradigm"]: part for part in PARTS}
    stored = read_keys({"slug": "study", "parts": [*parts.values()]}).model_dump(mode="json")
    forms = [(PARADIGMS.kinds[part["paradigm"]], part) for part in stored["parts"]]
    told = []
    for model, keys in [*forms, (Protocol, stored)]:
        sent, entries = opened_up(model, keys)
        sent.update(dict.fromkeys(entries, typed))
        form = SchemaForm(model, keys, Sheet({}, sent), hidden=IN_NO_FORM)
        with pytest.raises(FaultyProtocolError) as refusal:
            read_keys(form.keys() if model is Protocol else stored | {"parts": [form.keys()]})
        form.blame(refusal.value.faults)
        told += [message for widget in form.blamed() for message in widget.errors]
    assert {message for message in told if SYNTAX.search(message)} == set()
    assert all(re.fullmatch(r"[A-Z“'].+[.?]", message) for message in told), set(told)
