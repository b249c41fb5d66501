"""From raw folders to a test other than MOS: the attributes' names, and their spellings."""

import pytest

from earmark_experiments.apps.studies.models import Study
from tests.support.drafts import (
    ATTRIBUTES,
    GRID,
    WAV,
    clips,
    create,
    cure,
    opening,
    problems,
    shown,
)
from tests.support.experimenters import API, HOME, Form, upload

ACCENTS = {f"{accent}/{accent}{n}.wav": WAV for accent in ("dutch", "thai") for n in (1, 2)}


@pytest.fixture(autouse=True)
def _gets_the_slug_asked_for(ada):
    ada.is_superuser = True
    ada.save()


def confirm(client, **names):
    typed = {f"name_of_{old}": new for old, new in names.items()}
    return client.post(ATTRIBUTES, Form(client, ATTRIBUTES).fields | typed | {"confirm": ""})


def part():
    return Study.objects.get().protocol.parts[0]


def test_folders_of_accents_become_the_labels_and_the_right_answers(api, client):
    create(api, ACCENTS, template="classification")
    confirm(client)
    assert (part().truth, part().names) == ("label", ["dutch", "thai"])
    assert "missing cell" not in shown(client, f"{HOME}stimuli/")
    confirm(client, label="First language")
    assert "scored against each clip's first_language." in shown(client, f"{HOME}check/")
    assert opening(api) == "open"


def test_folders_of_voices_are_speakers(api, client):
    files = {f"{v}/{word}_{v}_{n}.wav": WAV for v in "ab" for word in "xyz" for n in (1, 2)}
    create(api, files, template="same-different")
    confirm(client)
    assert clips()["a/x_a_1.wav"][0] == {"speaker": "a", "sentence": "x", "take": "1"}
    assert (part().design.identity, part().design.item) == ("speaker", ("sentence",))


def test_a_renamed_attribute_keeps_its_corrections_and_its_place_in_the_design(api, client):
    files = {name.replace("b/s2", "b/s2 (1)"): WAV for name in GRID}
    create(api, files)
    assert "missing cell" in shown(client, f"{HOME}stimuli/")
    cure(api, "Yes, give it sentence 's2'")
    confirm(client)
    keys = part().model_dump(mode="json") | {"where": {"system": ["a", "b"]}}
    changes = {"parts": [keys], "separate": "sentence"}
    assert api.patch(f"{API}/protocol", changes, "application/json").status_code == 200
    confirm(client, system="vocoder", sentence="word")
    assert clips()["b/s2 (1).wav"][0] == {"vocoder": "b", "word": "s2"}
    assert (part().design.condition, part().design.item) == ("vocoder", ("word",))
    assert part().where == ({"vocoder": ("a", "b")},)
    assert Study.objects.get().protocol.separate == "word"


def test_the_design_goes_by_names_that_are_swapped(api, client):
    create(api, GRID)
    confirm(client)
    confirm(client, system="sentence", sentence="system")
    assert clips()["a/s1.wav"][0] == {"system": "s1", "sentence": "a"}
    assert part().design.condition == "system"


def test_a_bad_name_is_refused(api, client):
    create(api, GRID)
    assert "Two attributes" in confirm(client, system="sentence").text
    for name in ("a}", "expected"):
        assert "Use a word" in confirm(client, system=name).text
    assert Study.objects.get().attributes == ["system", "sentence"]


def test_two_spellings_of_a_value_are_shown_at_once_and_cured(api, client):
    rows = "".join(
        f"{f},{a}\n" for f, a in zip(ACCENTS, ["Dutch", "dutch", "Thai", ""], strict=True)
    )
    create(api, ACCENTS | {"clips.csv": f"file,accent\n{rows}"}, template="classification")
    assert "spelt both 'Dutch' and 'dutch'" in shown(client, ATTRIBUTES)
    confirm(client)
    assert part().names == ["Dutch", "Thai"]
    cure(api, "Spell it 'Dutch'")
    assert "spelling" not in [problem["kind"] for problem in problems(api)]
    assert opening(api) == "open"


def test_the_design_tab_tells_of_a_broken_file_once(api, client):
    create(api, GRID | {"notes.wav": "words"})
    confirm(client)
    assert shown(client, f"{HOME}design/").count("cannot be used") == 1


def test_renaming_and_confirming_take_one_click_and_spare_a_tables_columns(api, client):
    create(api, ACCENTS)
    confirm(client, system="accent")
    assert Study.objects.get().template == ""
    table = upload(
        "clips.csv", "\n".join(["file,L1 (native)", *(f"{f},x" for f in ACCENTS)]).encode()
    )
    client.post(ATTRIBUTES, {"table": table})
    confirm(client, sentence="speaker")
    assert set(Study.objects.get().attributes) == {"accent", "speaker", "l1 (native)"}
