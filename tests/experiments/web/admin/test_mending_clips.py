"""Uploads with slips in them: nothing is lost or changed unseen, and each cure works."""

import pytest
from django.core.files.storage import default_storage

from earmark_experiments.apps.studies.models import Study
from tests.support.drafts import (
    ATTRIBUTES,
    GRID,
    JSON,
    WAV,
    clips,
    create,
    cure,
    key_of,
    opening,
    problems,
    send,
    shown,
    wav,
)
from tests.support.experimenters import API, HOME, Form, body, text, upload, work
from tests.support.studies import RATE, RATING

pytestmark = pytest.mark.slow

QUESTIONS = {
    "name": "about",
    "paradigm": "questionnaire",
    "questions": [{"name": "age", "type": "number", "question": "How old are you?"}],
}


GAPPED = {name: content for name, content in GRID.items() if name != "b/s2.wav"}


@pytest.fixture
def ada(ada):
    """As an administrator, she gets the slugs that she asks for."""
    ada.is_superuser = True
    ada.save()
    return ada


@pytest.mark.parametrize(
    ("more", "label", "design", "trials"),
    [
        ({}, "Add the clip", "latin-square", 3),
        ({"b/s2.flac": "words"}, "Add the clip", "latin-square", 3),
        ({}, "Leave out sentence 's2'", "latin-square", 2),
        ({}, "Leave out system 'b'", "latin-square", 3),
        ({}, "Let everyone hear every clip", "every", 8),
        ({"b/s2 (1).wav": WAV}, "Yes, give it sentence 's2'", "latin-square", 3),
        ({"s2.wav": WAV}, "Yes, give it system 'b' with sentence 's2'", "latin-square", 3),
    ],
)
def test_each_cure_for_a_missing_cell_lets_the_draft_open(api, client, more, label, design, trials):
    create(api, GAPPED | more)
    client.post(ATTRIBUTES, {"confirm": ""})
    assert opening(api) != "open"
    sent = {"cure": key_of(api, label)}
    if label == "Add the clip":
        sent["files"] = upload("s1.wav", WAV)
    assert label in shown(client, HOME)
    assert client.post(f"{HOME}stimuli/mend/", sent).url == HOME
    work()
    assert "mended already" in api.post(f"{API}/clip-problems", {"cure": sent["cure"]}).text
    assert api.get(f"{API}/check").json()["trials"] == [trials, trials]
    assert Study.objects.get().protocol.parts[0].design.type == design
    assert GAPPED.keys() <= clips().keys()
    assert opening(api) == "open"


def test_the_missing_cell_is_named_wherever_the_draft_is_shown(api, client):
    named = "There is no clip of system 'b' with sentence 's2'."
    create(api, GAPPED)
    assert named in shown(client, ATTRIBUTES)
    client.post(ATTRIBUTES, {"confirm": ""})
    for page in ("", "stimuli/", "design/", "check/"):
        assert named in shown(client, HOME + page), page
    assert named in api.get(API).json()["clip_problems"]
    cure(api, "Leave out sentence 's2'")
    cure(api, "Put them back")
    send(api, {"b/s2.wav": WAV})
    assert problems(api) == []


def test_one_odd_name_does_not_spoil_the_guess_and_two_readings_are_asked_about(api):
    names = [f"base_{noise}_{n}.wav" for noise in ("cafe", "car") for n in (1, 2)]
    create(api, dict.fromkeys([*names, "base_ft_cafe_1.wav", "notes.wav"], WAV))
    pattern = {"pattern": "{system}_{noise}_{sentence}.wav"}
    assert clips()["base_car_2.wav"][0] == {"system": "car", "sentence": "2"}
    assert "fits the pattern in two ways" in api.post(f"{API}/attributes", pattern).text
    send(api, dict.fromkeys(["a_1.wav", "a_2.wav", "b_1.wav", "a_x_1.wav"], WAV), replace=True)
    api.post(f"{API}/apply-template")
    assert "a_x_1.wav fits the pattern in two ways" in opening(api)
    cure(api, "It is system 'a_x' with sentence '1'")
    assert clips()["a_x_1.wav"][0] == {"system": "a_x", "sentence": "1"}


def test_every_broken_file_is_listed_and_the_good_ones_stay(api, client):
    flac = wav(kind="FLAC", seconds=2)
    broken = {f"b/<{n}>.wav": "words" for n in range(25)}
    broken |= {"b/s2.wav": WAV[:900], "b/late.flac": flac[: len(flac) // 2], "b/empty.wav": b""}
    create(api, GRID | broken)
    assert clips().keys() == GAPPED.keys()
    assert {line.partition(":")[0] for line in problems(api)[0]["details"]} == set(broken)
    assert "b/&lt;24&gt;.wav: it cannot be read as audio. Save" in text(client.get(ATTRIBUTES))
    send(api, {"s2.wav": WAV, "a/s1.wav": "words"})
    assert clips().keys() == GRID.keys()
    api.post(f"{API}/apply-template")
    assert opening(api).startswith("28 uploaded files cannot be used: a/s1.wav, ")
    cure(api, "Go on without them")
    assert opening(api) == "open"


def test_a_stored_clip_that_is_cut_short_still_serves(own, api):
    clip = own(opened=False).stimuli.first()
    with default_storage.open(clip.source, "r+b") as file:
        file.truncate(900)
    api.patch(f"{API}/protocol", {"loudness": -30}, JSON)
    send(api, {"new.wav": WAV})
    assert len(clips()) == 10
    assert opening(api) == "open"


def sheet(column, cell, files=GRID):
    rows = "".join(f"{name[0]},{cell(name)},word {name[3]}\n" for name in files)
    return {"My sheet.csv": f"Voice,{column},Text\n{rows}"}


@pytest.mark.parametrize("order", ["together", "audio first", "table first", "folder by folder"])
@pytest.mark.parametrize(
    "table", [sheet("filename", lambda name: name[2:]), sheet("Take", r"C:\data\{}".format)]
)
def test_audio_and_its_table_come_in_any_order(api, order, table):
    audio = {f"recordings/{name}": content for name, content in GRID.items()}
    folders = [{n: c for n, c in GRID.items() if n[0] == system} for system in "abc"]
    if order == "folder by folder" and "Take" in table["My sheet.csv"]:
        folders = [folders[0] | folders[1], folders[2]]
    first, *others = {
        "together": [audio | table],
        "audio first": [audio, table],
        "table first": [table, audio],
        "folder by folder": [table, *folders],
    }[order]
    create(api, first)
    for files in others:
        send(api, files)
    assert clips() == {n: ({"voice": n[0], "text": f"word {n[3]}"}, "test") for n in GRID}
    assert problems(api) == []


def test_the_user_picks_a_column_that_is_not_plain(api):
    table = sheet("id", lambda name: name.removesuffix(".wav"))
    create(api, GRID | table)
    assert "Which column of My sheet.csv" in problems(api)[0]["text"]
    cure(api, "Files are named in “id”")
    assert clips()["b/s2.wav"][0] == {"voice": "b", "text": "word 2"}
    changed = upload("t.csv", table["My sheet.csv"].replace("word", "line").encode())
    api.post(f"{API}/attributes", {"table": changed, "column": "ID"})
    assert clips()["b/s2.wav"][0] == {"voice": "b", "text": "line 2"}


def test_audio_that_the_table_lacks_is_named_and_comes_back_with_its_row(api):
    audio = GRID | {f"ref/s{n}.wav": wav(48_000) for n in (1, 2, 3)}
    rows = [f"{name},{name[:-7]},{name[-6:-4]}\n" for name in audio]
    create(
        api, audio | {"t.csv": "".join(["file,system,sentence\n", *rows[:9]])}, template="mushra"
    )
    assert problems(api)[0]["text"] == (
        "3 audio files are left out, as not listed in t.csv: ref/s1.wav, ref/s2.wav, ref/s3.wav."
    )
    assert Study.objects.get().sample_rate == RATE
    api.post(f"{API}/apply-template")
    assert "it has no reference" in opening(api)
    send(api, {"t.csv": "".join(["file,system,sentence\n", *rows])})
    assert {role for _, role in clips().values()} == {"test"}
    assert Study.objects.get().sample_rate == 48_000
    assert problems(api) == []


def test_a_row_without_its_audio_stops_opening_until_it_is_settled(api):
    create(api, GAPPED | {"b/s2_.wav": WAV} | sheet("file", str))
    api.post(f"{API}/apply-template")
    assert opening(api) == "My sheet.csv lists 1 file not uploaded: b/s2.wav."
    cure(api, "Use b/s2_.wav as b/s2.wav")
    assert clips()["b/s2_.wav"] == ({"voice": "b", "text": "word 2"}, "test")
    assert problems(api) == []


@pytest.mark.parametrize("systems", ["ab", "abc"])
def test_a_missing_clip_does_not_spoil_a_table_of_bare_names(api, systems):
    whole = [name for name in GRID if name[0] in systems]
    audio = {name: WAV for name in whole if name != "b/s2.wav"}
    create(api, audio | sheet("filename", lambda name: name[2:], whole))
    assert clips() == {n: ({"voice": n[0], "text": f"word {n[3]}"}, "test") for n in audio}
    sent = {"cure": key_of(api, "Add the clip"), "files": upload("take 2.wav", WAV)}
    api.post(f"{API}/clip-problems", sent)
    work()
    assert len(clips()) == len(whole)
    assert problems(api) == []


def test_a_faulty_table_does_not_cost_the_audio(api):
    create(api, GRID | {"stimuli.csv": "file,role\na/s1.wav,tset"})
    api.post(f"{API}/apply-template")
    assert clips().keys() == GRID.keys()
    assert "stimuli.csv, row 2: there is no role 'tset'" in opening(api)
    cure(api, "Go on without the table")
    assert opening(api) == "open"


def test_a_table_opens_no_file_outside_the_upload(api, tmp_path):
    (tmp_path / "private.wav").write_bytes(WAV)
    create(api, GRID | {"stimuli.csv": f"file\n{tmp_path}/private.wav\n../private.wav"})
    assert clips().keys() == GRID.keys()
    assert "No row of stimuli.csv names a clip" in problems(api)[0]["text"]


def test_a_pattern_keeps_a_tables_columns_and_a_table_a_typed_patterns(api):
    create(api, GRID | sheet("file", str))
    for pattern in ("{voice}/{item}.wav", "{text}/s{number}.wav"):
        api.post(f"{API}/attributes", {"pattern": pattern})
    assert clips()["b/s2.wav"][0] == {"voice": "b", "text": "word 2", "number": "2"}
    send(api, sheet("file", str))
    assert clips()["b/s2.wav"][0] == {"voice": "b", "text": "word 2", "number": "2"}


def test_a_refused_pattern_or_clip_comes_back_filled_in(api, client):
    create(api, GRID)
    form = Form(client, ATTRIBUTES, client.post(ATTRIBUTES, {"pattern": "{who}-{what}.flac"}))
    assert "No file matches" in form.html
    assert form.fields["pattern"] == ["{who}-{what}.flac"]
    url = f"{HOME}stimuli/{Study.objects.get().stimuli.first().pk}/"
    page = text(client.post(url, {"is_system": "typed", "is_sentence": "s1", "is_role": "check"}))
    assert "needs an expected answer" in page
    assert 'value="typed"' in page
    assert "<option selected>check" in page


def test_a_questionnaire_does_not_replace_the_chosen_test(api, client):
    def parts(*new):
        assert api.patch(f"{API}/protocol", {"parts": new}, JSON).status_code == 200

    create(api, GRID, template="preference")
    parts(QUESTIONS)
    assert "lacks its preference part" in opening(api)
    client.post(ATTRIBUTES, {"confirm": ""})
    kinds = [part.paradigm for part in Study.objects.get().protocol.parts]
    assert kinds == ["questionnaire", "preference"]
    parts(QUESTIONS)
    assert "would play none of its clips" in opening(api)
    parts(QUESTIONS, RATING)
    assert opening(api) == "open"


def test_a_study_file_with_no_listening_part_still_opens(own, api):
    own(parts=[QUESTIONS], opened=False)
    api.patch(f"{API}/protocol", {"parts": [QUESTIONS | {"name": "you"}]}, JSON)
    assert opening(api) == "open"


def test_a_study_file_keeps_the_typed_title_and_replaces_only_its_own(own, api):
    own(title="From the file")
    packed = body(api.get(f"{API}/files/study.zip"))
    for slug, fields in (("typed", {"title": "Typed"}), ("untyped", {})):
        api.post("/api/v1/studies", {"slug": slug, "files": upload("s.zip", packed)} | fields)
    work()
    assert [str(Study.named(slug)) for slug in ("typed", "untyped")] == ["Typed", "From the file"]
    api.patch(f"{API}/protocol", {"title": "Revised"}, JSON)
    revised = upload("s.zip", body(api.get(f"{API}/files/study.zip")))
    api.post("/api/v1/studies/untyped/stimuli", {"files": revised})
    work()
    assert str(Study.named("untyped")) == "Revised"
