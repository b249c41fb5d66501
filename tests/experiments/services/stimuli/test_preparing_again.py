"""A draft prepares only the clips that change, and ends with just what a fresh load would give."""

import io
import shutil
from pathlib import Path

import pytest
import soundfile
import yaml
from django.core.files.storage import default_storage

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.stimuli import audio_import
from tests.support.experimenters import (
    API,
    HOME,
    account,
    body,
    logged_in,
    with_token,
    work,
    zipped,
)
from tests.support.listeners import ApiListener
from tests.support.operating import files_in
from tests.support.studies import RATE, RATING, tone

JSON = "application/json"


def system(name, hz, rate=RATE, subtype="PCM_16", click=0.0):
    clips = {}
    for n in (1, 2):
        samples, file = tone(hz + 10 * n, rate=rate, peak=0.02), io.BytesIO()
        samples[100] += click
        soundfile.write(file, samples, rate, subtype, format="WAV")
        clips[f"{name}/s{n}.wav"] = file.getvalue()
    return clips


FIRST = system("a", 300) | system("b", 400)


@pytest.fixture
def prepared(monkeypatch):
    paths, prepare = [], audio_import.prepare
    monkeypatch.setattr(audio_import, "prepare", lambda *a: paths.append(a[0]) or prepare(*a))
    return paths


@pytest.fixture
def write(tmp_path):
    def write(clips, loudness, slug="study"):
        for name, content in clips.items():
            (path := tmp_path / "given" / "audio" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        stimuli = {"folder": "audio", "pattern": "{system}/{sentence}.wav"}
        keys = {"slug": slug, "stimuli": stimuli, "loudness": loudness, "parts": [RATING]}
        (tmp_path / "given" / "study.yaml").write_text(yaml.safe_dump(keys))
        return tmp_path / "given" / "study.yaml"

    return write


@pytest.fixture
def owner(transactional_db):
    return account("ada", is_superuser=True)


def send(owner, clips):
    with_token(owner).post(f"{API}/stimuli", {"files": zipped(clips)})
    work()


def as_stored(slug="study"):
    def content(name):
        return Path(default_storage.path(name)).read_bytes()

    return {
        c.file: (content(c.audio), content(c.source), c.rate, c.peak, c.loudness, c.dithered_bits)
        for c in Study.named(slug).stimuli.all()
    }


@pytest.mark.parametrize("way", ["admin", "api", "study file", "load"])
@pytest.mark.parametrize(
    ("loudness", "more", "times"),
    [
        pytest.param(-26, system("c", 500), 2, id="a system"),
        pytest.param(-26, system("b", 600), 2, id="other sound under the same names"),
        pytest.param(-26, system("c", 500, rate=8000), 2, id="a lower rate"),
        pytest.param("keep", system("c", 500, rate=24_000), 6, id="a higher rate"),
        pytest.param(-26, system("c", 500, subtype="PCM_24"), 6, id="a finer dither"),
        pytest.param("keep", system("c", 500, subtype="PCM_24"), 2, id="more bits, no dither"),
    ],
)
def test_only_what_changes_is_prepared(
    load, write, owner, prepared, settings, way, loudness, more, times
):
    load(write(FIRST, loudness), opened=False)
    path = write(more, loudness)
    prepared.clear()
    if way == "load":
        load(path, opened=False)
    elif way == "admin":
        logged_in(owner).post(f"{HOME}stimuli/upload/", {"files": zipped(more)})
        work()
    else:
        send(owner, more if way == "api" else path.parent)
    assert len(prepared) == times
    assert len(files_in(settings.MEDIA_ROOT)) == 2 * len(FIRST | more)
    load(write({}, loudness, "fresh"))
    assert as_stored() == as_stored("fresh")


def test_another_loudness_prepares_all_again(load, write):
    load(write(FIRST, -26), opened=False)
    load(write(FIRST, -30), opened=False)
    load(write(FIRST, -30, "fresh"))
    assert as_stored() == as_stored("fresh")


@pytest.mark.parametrize("fault", ["older clips", "lost files", "no links"])
def test_clips_that_cannot_be_taken_over_as_usual_come_out_the_same(
    load, write, settings, monkeypatch, fault
):
    draft = load(write(FIRST, -26), opened=False)
    before = as_stored()
    if fault == "older clips":
        draft.stimuli.update(recipe="")
    elif fault == "lost files":
        shutil.rmtree(settings.MEDIA_ROOT)
    else:
        monkeypatch.setattr(Path, "hardlink_to", lambda *_: Path("/").read_bytes())
    load(write(FIRST, -26), opened=False)
    assert as_stored() == before


@pytest.mark.parametrize("at_first", ["test", "unused"])
def test_a_clip_that_does_not_fit_leaves_no_levelled_audio_behind(load, write, owner, at_first):
    api, spiky = with_token(owner), system("c", 500, click=0.9)
    draft = load(write(FIRST | (spiky if at_first == "unused" else {}), "keep"), opened=False)
    draft.stimuli.filter(attributes__system="c").update(role="unused")
    api.patch(f"{API}/protocol", {"loudness": -10}, JSON)
    work()
    assert Study.named("study").prepared_loudness == -10
    if at_first == "test":
        send(owner, spiky)
    else:
        api.patch(f"{API}/stimuli/{draft.stimuli.last().pk}", {"role": "test"}, JSON)
        work()
    assert "would clip" in api.post(f"{API}/open").json()["message"]
    api.patch(f"{API}/protocol", {"loudness": "keep"}, JSON)
    work()
    load(write(spiky, "keep", "fresh"))
    assert as_stored() == as_stored("fresh")


def test_looking_at_a_draft_does_not_fix_the_clips_that_it_will_play(load, write, owner, http):
    load(write(FIRST, -26), opened=False)
    with_token(owner).patch(f"{API}/protocol", {"parts": [RATING | {"comment": True}]}, JSON)
    assert body(with_token(owner).get(f"{API}/files/comments.csv"))
    send(owner, system("a", 700) | system("b", 800))
    with_token(owner).post(f"{API}/open")
    heard = http.get(ApiListener(http).steps()[0]["audio"][0]).content
    assert any(heard.endswith(audio[100:]) for audio, *_ in as_stored().values())
