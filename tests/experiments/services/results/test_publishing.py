"""A public folder holds the results, and nothing that tells who a listener was."""

import io
import re
import zipfile
from datetime import timedelta

import numpy as np
import pytest
import soundfile
import yaml
from bs4 import BeautifulSoup
from click.testing import CliRunner

from earmark.cli import main
from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_analysis.progress import unwatched
from earmark_experiments.services.datasets.rows import Rows, listener_rows, response_rows
from earmark_experiments.services.exports.folder import export_folder
from earmark_experiments.services.listening.invitations import invite
from earmark_experiments.services.listening.outcomes import erase, exclude
from earmark_experiments.services.publishing.choice import Choice, read_rules
from earmark_experiments.services.publishing.codebook import codebook
from earmark_experiments.services.publishing.folder import publish
from earmark_experiments.services.publishing.redaction import public_protocol
from earmark_experiments.services.reports.rehearsal import rehearse
from earmark_experiments.services.studies.editing import keys_of, revise
from earmark_experiments.services.studies.lifecycle import close_study
from tests.support.experimenters import API, HOME, account, body, logged_in, text, with_token, work
from tests.support.installation import read_csv
from tests.support.listeners import ApiListener
from tests.support.studies import RATING, grid, row_heard, tone
from tests.support.tour import PARTS, ROWS

pytestmark = pytest.mark.slow

QUESTIONS = [
    {"name": "age", "question": "Age?", "type": "number", "eligible_min": 18},
    {"name": "remarks", "question": "Anything else?"},
]
ABOUT = {"name": "about", "paradigm": "questionnaire", "questions": QUESTIONS}
OF_LISTENERS = ["pid-", "session-", "Zebedee", "Tuesday", "16.25", "finished in", "+00:00"]
OF_THE_STUDY = ["CODE-NOW", "CODE-BEFORE", "CODE-OUT", "panel.example", "PANEL_ID"]
RATINGS = {"alpha": 5, "beta": 3, "gamma": 1}


@pytest.fixture
def study(load, http):
    """Closed, with a listener of each kind, and a secret wherever one can stand."""
    study = load(
        parts=[ABOUT, RATING],
        listeners=9,
        screening=True,
        seconds=1,
        panel={
            "participant": "PANEL_ID",
            "keep": "S",
            "return_url": "https://panel.example/{code}",
        },
        completion={"finished": "CODE-NOW", "screened_out": "CODE-OUT"},
        welcome="You will get CODE-BEFORE.",
    )

    def take_part(name, age=30, *, patient=True, shift=0):
        listener = ApiListener(http, participant=f"pid-{name}", parameters={"S": f"session-{name}"})
        own = study.listeners.filter(participant=f"pid-{name}")
        own.update(joined_at=own.get().joined_at - timedelta(minutes=10 * patient))
        listener.answer(listener.steps()[0], {"age": age, "remarks": "I am Zebedee"})
        heard = lambda step: row_heard(http.get(step["audio"][0]).content)["system"]  # noqa: E731
        listener.finish(lambda step: max(1, RATINGS[heard(step)] - shift))
        return own.get()

    take_part("a"), take_part("b", 41, shift=1), take_part("young", 16.25)
    take_part("hasty", patient=False)
    exclude(take_part("c"), "She told me on Tuesday that she was ill")
    invite(study, ["Zebedee Invited"])
    study.refresh_from_db()
    keys = keys_of(study) | {"welcome": "Take CODE-NOW to https://panel.example/x, pid-a."}
    revise(study, keys, "ada")
    study.refresh_from_db()
    close_study(study)
    study.refresh_from_db()
    return study


def contents(folder):
    """Every file's bytes, with workbooks and Word files unpacked."""
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield path.name, path.read_bytes()
        if path.suffix in (".xlsx", ".docx"):
            with zipfile.ZipFile(path) as packed:
                yield from ((path.name, packed.read(name)) for name in packed.namelist())


def found(folder, secrets):
    return {
        (one, name) for name, data in contents(folder) for one in secrets if one.encode() in data
    }


def rows_of(folder):
    """The first table of the page: each row's name, with its score and its clips."""
    page = BeautifulSoup((folder / "index.html").read_text("utf-8"), "html.parser")
    return {
        row.th.text: (row.b and row.b.text, [folder / one["src"] for one in row("audio")])
        for row in page.tbody("tr")
    }


def test_no_file_tells_who_a_listener_was_or_holds_a_secret(study, tmp_path, quickly):
    named, anonymous, public = (tmp_path / name for name in ("named", "anonymous", "public"))
    list(export_folder(study, named, unwatched))
    list(export_folder(study, anonymous, unwatched, anonymous=True))
    publish(study, public, Choice(), unwatched)
    (named / "study.json").write_text(study.protocol_json)
    secrets = OF_LISTENERS + OF_THE_STUDY
    assert {secret for secret, _ in found(named, secrets)} == set(secrets)
    for folder in (anonymous, public):
        assert found(folder, [*secrets, "L003"]) == set()
        listeners = read_csv(folder / "listeners.csv")
        assert [row["listener_age"] for row in listeners] == ["30", "41", "30", "30", ""]
        assert {row["minutes"] for row in listeners} == {""}
        page = (folder / "report.html").read_text("utf-8")
        assert "1 person who was not eligible" in page
        assert set(re.findall(r"Of (\d+) listeners who joined, 1 was not eligible", page)) == {"5"}
        assert page.count(" who joined") == page.count("Of 5 listeners who joined")
        scores = "tables/mos/scores.csv"
        assert (folder / scores).read_bytes() == (named / scores).read_bytes()


def test_the_page_plays_each_systems_clips_beside_its_score(study, load, tmp_path, quickly):
    publish(study, folder := tmp_path / "public", Choice(), unwatched, "ada")
    rows = rows_of(folder)
    assert {name: score for name, (score, _) in rows.items()} == {
        "alpha": "4.50", "beta": "2.50", "gamma": "1.00"
    }  # fmt: skip
    for name, (_, clips) in rows.items():
        heard = [row_heard(clip.read_bytes())["file"] for clip in clips]
        assert heard == [f"{name}-s{number}.wav" for number in (1, 2, 3)]
    links = re.findall(r'(?:href|src)="([^"#]+)"', (folder / "index.html").read_text("utf-8"))
    assert all((folder / link).is_file() for link in links)
    again = analyze(folder / "responses.csv", "rating", part="mos")
    assert list(again.tables["scores"]["mean"]) == [4.5, 2.5, 1]
    keys = yaml.safe_load((folder / "study.yaml").read_text("utf-8"))
    (folder / "study.yaml").write_text(yaml.safe_dump(keys | {"slug": "again"}))
    assert load(folder / "study.yaml").read_stimuli() == study.read_stimuli()
    event = study.events.last()
    assert (event.by, event.showed_results) == ("ada", True)
    assert "9 of the study's 9 clips" in event.text


def test_the_command_publishes_only_what_was_chosen(study, tmp_path, quickly, monkeypatch):
    monkeypatch.setattr("earmark.home.start_django", lambda: None)
    folder, keys = tmp_path / "public", keys_of(study)
    keys["parts"][1]["analysis"] = {"by": "listener_age, sentence"}
    revise(study, keys, "ada")
    chosen = "--clips sentence=s1,s3 --without-clips system=alpha --without-question age"
    arguments = ["export", "study", "--out", str(folder), "--publish", *chosen.split()]
    assert "4 of the study's 9 clips" in CliRunner().invoke(main, arguments).output
    audio = [data for name, data in contents(folder) if name.endswith((".wav", ".flac"))]
    assert {row_heard(data)["file"] for data in audio} == {
        "beta-s1.wav", "beta-s3.wav", "gamma-s1.wav", "gamma-s3.wav"
    }  # fmt: skip
    assert rows_of(folder)["alpha"] == ("4.50", [])
    assert found(folder, ["listener_age", "from 30 to 41", ",41,"]) == set()
    assert {row["attribute"] for row in read_csv(folder / "tables/mos/cells.csv")} == {"sentence"}
    assert "answers on age are private" in (folder / "report.html").read_text("utf-8")
    assert "Choose one of the two" in CliRunner().invoke(main, [*arguments, "--no-clips"]).output
    assert "goes with --publish" in CliRunner().invoke(main, [*arguments[:4], "--takes"]).output


def test_a_slip_publishes_nothing(load, tmp_path):
    study, folder = load(), tmp_path / "public"
    with pytest.raises(InputError, match="Close it first"):
        publish(study, folder, Choice(), unwatched)
    close_study(study)
    study.refresh_from_db()
    for choice, cause in [
        (Choice(without=read_rules(["system=alpah"])), "'alpah'.*alpha"),
        (Choice(without=read_rules(["sistem=alpha"])), "'sistem'.*system"),
        (Choice(only=read_rules(["system=alpha", "system=beta"])), "No clip fits"),
        (Choice(without_questions=["age"]), "no question 'age'"),
        (Choice(), "no analyzed answers"),
    ]:
        with pytest.raises(InputError, match=cause):
            publish(study, folder, choice, unwatched)
    assert not folder.exists()
    list(export_folder(load(slug="other"), folder, unwatched))
    with pytest.raises(InputError, match="not empty"):
        publish(study, folder, Choice(), unwatched)


def test_typed_words_and_voices_are_public_only_when_asked(load, http, tmp_path, quickly):
    rows = [row | {"text": "The cat sat"} for row in grid(system=["a", "b"], sentence=["1"])]
    rows[1] |= {"clipped": "false", "silent": "false", "retakes": "0"}
    parts = [{"name": name, "paradigm": name} for name in ("transcription", "recording")]
    parts[0]["analysis"] = {"names": ["b=Second", "a=First"]}
    study = load(rows=rows, parts=parts)
    listener, take = ApiListener(http), io.BytesIO()
    soundfile.write(take, tone(2000, 1), 16_000, format="WAV")
    for step in listener.steps():
        if step["paradigm"] == "transcription":
            listener.answer(step, "The zebedee sat")
        else:
            headers = listener.headers | {"Content-Type": "audio/wav"}
            url = f"/api/v1/listener/takes/{step['id']}"
            http.put(url, content=take.getvalue(), headers=headers).raise_for_status()
    close_study(study)
    study.refresh_from_db()

    def pitches(folder):
        sounds = (data for name, data in contents(folder) if name.endswith((".wav", ".flac")))
        read = (soundfile.read(io.BytesIO(data)) for data in sounds)
        return {np.abs(np.fft.rfft(samples, rate)).argmax() for samples, rate in read}

    publish(study, plain := tmp_path / "plain", Choice(), unwatched)
    publish(study, asked := tmp_path / "asked", Choice(takes=True, transcripts=True), unwatched)
    assert (pitches(plain), pitches(asked)) == ({300}, {300, 320, 2000})
    assert found(plain, ["zebedee"]) == set()
    assert list(rows_of(plain)) == ["Second", "First"]
    assert found(asked, ["zebedee"]) >= {("zebedee", "responses.csv"), ("zebedee", "report.html")}
    again = analyze(plain / "responses.csv", "transcription", part="transcription")
    assert list(again.tables["scores"]["mean"]) == pytest.approx([1 / 3] * 2)
    table = "tables/transcription/character_scores.csv"
    assert (plain / table).read_bytes() == (asked / table).read_bytes()


def test_every_paradigms_columns_are_in_the_codebook_and_its_settings_survive(load):
    dataset = rehearse(load(rows=ROWS, parts=PARTS), 1)
    made = {"responses.csv": response_rows(dataset), "listeners.csv": listener_rows(dataset)}
    tables = {name: Rows(table.columns, list(table.rows)) for name, table in made.items()}
    rows = codebook(dataset, tables, masked=False).rows
    described = {(file, column) for file, column, _, description, _ in rows if description}
    assert described == {(name, column) for name in tables for column in tables[name].columns}
    assert public_protocol(dataset, dataset).parts[1:] == dataset.protocol.parts[1:]


def test_the_button_makes_the_folder_and_an_erasure_deletes_it(study, quickly):
    ada = account("ada", study)
    client, page = logged_in(ada), f"{HOME}analyses/publish/"
    work()
    assert page in text(client.get(f"{HOME}report/"))
    assert with_token(ada).post(f"{API}/analyses/publish", {"clips": "no"}).status_code == 400
    assert "no stimulus has" in text(client.post(page, {"clips": "on", "only": "system=x"}))
    run = client.post(page, {"clips": "on", "private": ["system=alpha", "sentence=s1"]}).url
    work()
    assert "Download the folder" in text(client.get(run))
    with zipfile.ZipFile(io.BytesIO(body(client.get(f"{run}report.zip")))) as packed:
        assert sum(name.endswith(".wav") for name in packed.namelist()) == 4
        assert "panel" not in yaml.safe_load(packed.read("study.yaml"))
    erase(study.listeners.first())
    assert client.get(run).status_code == 404
