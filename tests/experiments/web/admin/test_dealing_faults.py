"""What cannot be dealt is laid at the key that causes it."""

import pytest

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.checked_study import check_study_file
from tests.support.experimenters import API, HOME, Form, text
from tests.support.studies import RATING, grid, write_study

SQUARE = {"type": "latin-square", "condition": "system", "item": "sentence"}
LABELS = {"paradigm": "classification", "labels": ["one", "two"]}
AGAINST = {"paradigm": "preference", "design": SQUARE | {"type": "against", "baseline": "x"}}
UNMATCHED = {"where": {"system": "alpha"}, "match": "sentence"}
#: The clip alpha-s1 is missing.
ROWS = grid()[1:]

IN_A_PART = [
    ({"design": SQUARE | {"condition": "codec"}}, "design.of.condition", "no attribute"),
    ({"design": SQUARE}, "design", "There is no clip of"),
    ({"design": {"type": "every", "per_listener": 99}}, "design.of.per_listener", "only 8 trials"),
    (AGAINST, "design.of.baseline.0", "is not a system"),
    ({"where": {"system": "alpha", "sentence": "s1"}}, "where", "No stimulus has"),
    ({"reference": UNMATCHED}, "reference", "No clip can be the reference"),
    ({"reference": {"differ": "voice"}}, "reference.on.differ", "no attribute"),
    (LABELS | {"truth": "manner"}, "truth", "no attribute"),
    (LABELS | {"truth": "system"}, "truth", "listeners cannot choose"),
    (LABELS | {"continuum": "system"}, "continuum", "steps are numbers"),
    ({"practice": [{"files": "beta-s1.wav", "expected": "9"}]}, "practice.0.expected", "cannot"),
]
IN_THE_SETTINGS = [
    ({"groups": "accent"}, "groups.as0", "no attribute"),
    ({"separate": "word"}, "separate", "no attribute"),
    ({"rounds": {"part": "mos", "keep": [5]}}, "rounds", "Keep fewer"),
]


def blamed(widget):
    """The names of the controls that have a fault beside them, with the faults."""
    inner = getattr(widget, "inner", None) or [*getattr(widget, "rows", {}).values()]
    found = {widget.slot.name.removeprefix("keys."): widget.errors} if widget.errors else {}
    for one in inner if isinstance(inner, list) else [inner]:
        found |= blamed(one)
    return found


def test_each_fault_stands_beside_its_field_in_the_form_that_the_design_links_to(own, api, client):
    own(rows=ROWS, opened=False)
    first, sound = RATING | {"name": "first"}, {"groups": None, "separate": None, "rounds": None}
    cases = [({"parts": [first, RATING | keys]}, "parts/2", *rest) for keys, *rest in IN_A_PART]
    cases += [({"parts": [RATING]} | keys, "settings", *rest) for keys, *rest in IN_THE_SETTINGS]
    for keys, form, field, reason in cases:
        assert api.patch(f"{API}/protocol", sound | keys, "application/json").status_code == 200
        url = f"{HOME}design/{form}/"
        assert f'{url}">Correct it' in text(client.get(f"{HOME}design/"))
        page = client.get(url)
        ((name, (message,)),) = blamed(page.context["form"].root).items()
        assert field in (name, f"{name}.0", name.rpartition(".")[0]), name
        assert reason in message
        assert 'class="errorlist"' in text(page)


def test_a_part_that_cannot_be_dealt_is_saved_and_its_form_stays_until_it_can(own, api, client):
    own(opened=False)
    url = f"{HOME}design/parts/2/"
    new = Form(client, f"{HOME}design/parts/new/?paradigm=rating")
    too_many = {"keys.design.of.per_listener": "99"}
    assert client.post(new.url, new.fields | too_many).url == url
    assert api.get(f"{API}/check").json()["place"] == ["parts", 1, "design", "per_listener"]
    assert "errorlist" not in text(client.get(f"{HOME}design/parts/1/"))
    form = Form(client, url)
    assert "saved, but cannot open" in form.html
    assert client.post(url, form.fields | dict.fromkeys(too_many, "2")).url == f"{HOME}design/"


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ({"design": SQUARE | {"item": "word"}}, "item: word"),
        ({"design": SQUARE}, "design:"),
        ({"paradigm": "transcription"}, "- name: mos"),
    ],
)
def test_a_study_file_is_told_the_line(tmp_path, keys, line):
    path = write_study(tmp_path, rows=ROWS, parts=[RATING | keys])
    number = [one.strip() for one in path.read_text().splitlines()].index(line) + 1
    with pytest.raises(InputError, match=f"^study.yaml, line {number}: part 'mos': "):
        check_study_file(path)
