import io
import tarfile
import tracemalloc
import unicodedata
import zipfile

import pytest
import soundfile

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.services.stimuli import archives
from earmark_experiments.services.stimuli.file_names import guess_pattern
from earmark_experiments.services.studies import editing
from tests.support.experimenters import API, HOME, body, text, upload, work, zipped
from tests.support.studies import RATE, RATING, grid, tone, write_study


def wav(peak=0.1):
    file = io.BytesIO()
    soundfile.write(file, tone(peak=peak), RATE, format="WAV")
    return file.getvalue()


CLIPS = {f"{system}/{sentence}.wav": wav() for system in "ab" for sentence in ("s1", "s2")}


@pytest.fixture
def ada(ada):
    """As an administrator, she gets the slugs that she asks for."""
    ada.is_superuser = True
    ada.save()
    return ada


def create(api, *files, **fields):
    reply = api.post("/api/v1/studies", {"slug": "study", "files": list(files)} | fields)
    work()
    return reply


def clips(api, url=API):
    listed = api.get(f"{url}/stimuli").json()["results"]
    return {clip["file"]: clip["attributes"] for clip in listed}


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("files", "pattern"),
    [
        (["a/1.wav", "b/2.wav"], "{system}/{sentence}.wav"),
        (["a_1.wav", "b_2.flac"], "{system}_{sentence}.*"),
        (["a/a_1.wav", "b/b_2.wav"], "{system}/{system}_{sentence}.wav"),
        (["a/LJ1-1.wav", "a/LJ2-2.wav", "b/LJ1-1.wav"], "{system}/{sentence}.wav"),
        (
            ["a/x/16k/1.wav", "a/y/16k/2.wav", "b/x/16k/2.wav"],
            "{system}/{speaker}/16k/{sentence}.wav",
        ),
    ],
)
def test_attributes_are_guessed_from_names(files, pattern):
    assert guess_pattern(files) == pattern


def test_a_zip_from_a_mac_just_works(api):
    name = unicodedata.normalize("NFD", "Zoë/věta.wav")
    placeholder = "x" * (len(name.encode()) - 4) + ".wav"
    files = {f"My audio/{placeholder}": wav(), "My audio/Al/a.wav": wav(), "My audio/README": "Hi"}
    litter = {"__MACOSX/My audio/Al/._a.wav": "litter", "My audio/.DS_Store": "litter"}
    # UTF-8 without the flag that says so.
    content = zipped(files | litter).read().replace(placeholder.encode(), name.encode())
    create(api, upload("Archive.zip", content))
    assert clips(api) == {
        "Al/a.wav": {"system": "Al", "sentence": "a"},
        "Zoë/věta.wav": {"system": "Zoë", "sentence": "věta"},
    }


def test_attributes_are_corrected_by_pattern_by_table_and_by_hand(api, client):
    create(api, zipped(CLIPS))
    page = f"{HOME}stimuli/attributes/"
    client.post(page, {"pattern": "{codec}/s{item}.wav"})
    assert clips(api)["b/s2.wav"] == {"codec": "b", "item": "2"}
    assert "No file matches" in text(client.post(page, {"pattern": "{a}.flac"}, follow=True))

    rows = "".join(f"corpus/{name};<b>{name[0]}\n" for name in CLIPS)
    short = upload("short.csv", b"File;Voice\na/s1.wav;x\n")
    assert "3 audio files are left out, as not listed in short.csv: a/s2.wav" in text(
        client.post(page, {"table": short}, follow=True)
    )
    shown = text(
        client.post(page, {"table": upload("t.csv", f"File;Voice\n{rows}".encode())}, follow=True)
    )
    assert "&lt;b&gt;a" in shown
    first = api.get(f"{API}/stimuli?is_voice=<b>b").json()["results"][0]
    client.post(f"{HOME}stimuli/{first['id']}/", {"is_voice": "c", "is_role": "practice"})
    assert api.get(f"{API}/stimuli?is_role=practice").json()["results"][0]["file"] == "b/s1.wav"


def test_a_second_system_with_the_same_names_does_not_replace_the_first(api, client):
    def send(folder, peak):
        files = zipped({f"{folder}/{name}.wav": wav(peak) for name in ("s1", "s2")})
        client.post(f"{HOME}stimuli/upload/", {"files": files})
        work()
        return [round(clip.peak, 1) for clip in Study.objects.get().stimuli.all()]

    create(api, zipped({f"vits/{name}.wav": wav() for name in ("s1", "s2")}))
    assert send("tacotron", 0.4) == [0.1, 0.1]
    assert "upload the two folders together" in text(client.get(HOME))
    assert send("vits", 0.4) == [0.4, 0.4]


def test_a_further_upload_adds_to_the_clips_or_replaces_them_all(api, client, settings):
    def send(files, **fields):
        client.post(f"{HOME}stimuli/upload/", {"files": zipped(files), **fields})
        work()
        return clips(api)

    create(api, zipped(CLIPS))
    first = Study.objects.get().stimuli.first()
    client.post(f"{HOME}stimuli/{first.pk}/", {"is_system": "a", "is_sentence": "corrected"})
    before = clips(api)
    third = {f"c/{name}.wav": {"system": "c", "sentence": name} for name in ("s1", "s2")}
    assert send({f"more/{name}": wav() for name in third}) == before | third
    assert send({"fixed/a/s1.wav": wav(0.4)}) == before | third
    assert Study.objects.get().stimuli.first().peak == pytest.approx(0.4, abs=0.01)
    assert "Uploaded 1 clip, 0 of them new." in text(client.get(f"{HOME}log/"))
    assert send({"odd.wav": wav()})["odd.wav"] == {"system": "", "sentence": ""}
    tabled = send({"odd.wav": wav(), "stimuli.csv": "file,system,note\nodd.wav,d,hum"})
    assert tabled["odd.wav"] == {"system": "d", "sentence": "", "note": "hum"}
    assert tabled["c/s1.wav"] == third["c/s1.wav"] | {"note": ""}
    assert len(stored_files(settings)) == 2 * 7
    assert list(send(CLIPS, replace="all")) == list(CLIPS)
    api.post(f"{API}/stimuli", {"files": zipped({"x.wav": wav()}), "replace": True})
    work()
    assert list(clips(api)) == ["x.wav"]


def test_missing_cells_and_uneven_loudness_are_shown_and_settled_before_opening(
    api, client, settings
):
    create(api, zipped({"a/s1.wav": wav(), "a/s2.wav": wav(), "b/s1.wav": wav(0.4)}))
    assert api.get(f"{API}/coverage").json()["first_missing"] == [["b", "s2"]]
    assert "no part yet" in api.post(f"{API}/open").json()["message"]
    client.post(f"{HOME}stimuli/attributes/", {"confirm": ""})
    assert "no clip of system 'b' with sentence 's2'" in api.post(f"{API}/open").json()["message"]
    for url in (HOME, f"{HOME}check/"):
        page = text(client.get(url))
        assert page.count('class="card next"') == page.count('next" id="clip-problems"') == 1
    api.post(f"{API}/stimuli", {"files": zipped({"b/s2.wav": wav(0.4)})})
    work()
    page = text(client.get(HOME))
    assert "12.0 LU louder" in page
    assert "Review and open" not in page

    client.post(f"{HOME}design/loudness/", {"target": "0"})
    assert "still being prepared" in api.post(f"{API}/open").json()["message"]
    work()
    assert "would clip" in api.post(f"{API}/open").json()["message"]
    client.post(f"{HOME}design/loudness/", {"target": "-30"})
    work()
    assert api.post(f"{API}/open").json()["state"] == "open"
    heard = [
        body(client.get(f"{HOME}stimuli/{c.pk}/audio")) for c in Study.objects.get().stimuli.all()
    ]
    peaks = [abs(soundfile.read(io.BytesIO(flac))[0]).max() for flac in heard]
    assert peaks == pytest.approx([peaks[0]] * 4, rel=0.01)
    assert len(stored_files(settings)) == 8
    assert "locked" in api.post(f"{API}/stimuli", {"files": zipped(CLIPS)}).json()["message"]


def test_a_draft_is_prepared_again_when_its_bit_depth_changes(api, client):
    def depths():
        clips = Study.objects.get().stimuli.all()
        heard = [body(client.get(f"{HOME}stimuli/{clip.pk}/audio")) for clip in clips]
        return {soundfile.info(io.BytesIO(flac)).subtype for flac in heard}

    create(api, zipped(CLIPS))
    client.post(f"{HOME}stimuli/attributes/", {"confirm": ""})
    client.post(f"{HOME}design/loudness/", {"target": "-30"})
    work()
    assert depths() == {"PCM_16"}
    assert '<option value="24"' in client.get(f"{HOME}design/settings/").text
    study = Study.objects.get()
    editing.revise(study, editing.keys_of(study) | {"bit_depth": "24"}, "")
    assert "still being prepared" in api.post(f"{API}/open").json()["message"]
    work()
    assert depths() == {"PCM_24"}
    assert api.post(f"{API}/open").json()["state"] == "open"


def test_each_paradigms_template_can_open_or_asks_for_what_only_the_experimenter_knows(api, client):
    for paradigm in PARADIGMS.kinds:
        create(api, zipped(CLIPS), slug=paradigm, template=paradigm)
        home = f"/admin/studies/{paradigm}/"
        if (next := client.post(f"{home}stimuli/attributes/", {"confirm": ""}).url) != home:
            assert next == f"{home}design/parts/new/?paradigm={paradigm}"
            assert paradigm not in ("rating", "same-different")
        else:
            assert api.get(f"/api/v1/studies/{paradigm}/check").json()["problem"] == "", paradigm


def test_a_papers_template_names_the_attributes_its_own_way(api):
    files = {f"{p}/{s}/s{n}.wav": wav() for p in ("f-m", "m-f") for s in "AB" for n in range(4)}
    create(api, zipped(files), template="voice-conversion-map")
    assert api.post(f"{API}/open").json()["attributes"] == ["pair", "system", "sentence"]


def test_a_study_downloads_and_uploads_again_unchanged(own, api, tmp_path):
    rows = [row | {"file": f"../{row['file']}", "note": "=é"} for row in grid()]
    rows[0] |= {"role": "practice", "expected": "3"}
    listed = {"type": "listed", "file": "mine.csv"}
    pairs = {"type": "all-pairs", "condition": "system", "item": "sentence", "self_pairs": False}
    parts = [
        RATING | {"design": listed, "analysis": {"by": ["note"]}},
        {
            "name": "sd",
            "paradigm": "same-different",
            "design": pairs,
            "where": {"sentence": ["s2", "s3"]},
        },
    ]
    path = write_study(
        tmp_path / "a" / "b",
        rows=rows,
        parts=parts,
        title="no",
        loudness=-30,
        breaks={"minutes": None},
    )
    path.with_name("mine.csv").write_text(
        "list,position,file\n7,1,../beta-s2.wav\n9,1,../beta-s1.wav"
    )
    original = own(path)
    packed = api.get(f"{API}/files/study.zip")
    assert packed.streaming
    create(api, upload("study.zip", body(packed)), slug="again")
    create(api, slug="copy", copy_of="study")

    def facts(study):
        audio = [
            body(api.get(f"/api/v1/studies/{study.slug}/stimuli/{c.pk}/audio"))
            for c in study.stimuli.all()
        ]
        stimuli = [
            (c.file, [*c.attributes.items()], c.role, c.expected) for c in study.read_stimuli()
        ]
        return study.protocol.model_dump(exclude={"slug", "stimuli"}), stimuli, audio

    expected = facts(original)
    api.delete(API)
    for slug in ("again", "copy"):
        assert api.post(f"/api/v1/studies/{slug}/open").status_code == 200
        assert facts(Study.named(slug)) == expected


def test_a_study_whose_table_has_absolute_paths_uploads_again(own, api, tmp_path):
    own(rows=[row | {"file": str(tmp_path / row["file"])} for row in grid()])
    create(api, upload("study.zip", body(api.get(f"{API}/files/study.zip"))), slug="again")
    assert list(clips(api, "/api/v1/studies/again").values()) == list(clips(api).values())


def tar_with_link():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        link = tarfile.TarInfo("a.wav")
        link.type, link.linkname = tarfile.SYMTYPE, "../b.wav"
        archive.addfile(link)
    return upload("audio.tar", file.getvalue())


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zipped({"../escape.wav": wav()}), "outside the upload"),
        (lambda: zipped({"a\\..\\..\\escape.wav": wav()}), "outside the upload"),
        (lambda: zipped({"/escape.wav": wav()}), "outside the upload"),
        (lambda: upload("audio.zip", b"not a zip"), "audio.zip: it is damaged"),
        (tar_with_link, "is a link"),
    ],
)
def test_a_harmful_archive_is_refused_before_there_is_a_study(api, settings, make, reason):
    assert reason in create(api, make()).json()["message"]
    assert not Study.objects.exists()
    assert not stored_files(settings)


def test_a_zip_that_unpacks_past_the_limit_is_refused_without_unpacking(api, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 20_000_000)
    bomb = zipped({"silence.wav": bytes(30_000_000)})
    api.get("/api/v1/studies")
    tracemalloc.start()
    reply = create(api, bomb)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "unpacks to more than 0.02 GB" in reply.json()["message"]
    assert peak < 3_000_000


def test_a_zip_that_understates_its_size_gains_nothing(api):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.wav", wav() + bytes(5_000_000))
        archive.infolist()[0].file_size = 1000
    create(api, upload("audio.zip", file.getvalue()))
    assert "damaged" in api.get(API).json()["audio"]["error"]


def test_an_oversized_request_is_refused_by_its_stated_length(api, client):
    huge = {"CONTENT_LENGTH": str(archives.MOST_BYTES + 1)}
    assert api.post("/api/v1/studies", {"slug": "a"}, **huge).json()["code"] == "too_large"
    client.logout()
    assert client.post("/admin/login/", {"a": "b"}, CONTENT_LENGTH="9000000").status_code == 413
    assert b"not logged in" in client.post("/admin/new/", {}, CONTENT_LENGTH="9000000").content


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a/<s3>.wav": "words"}, "a/<s3>.wav: it cannot be read as audio"),
        ({"paper.pdf": "words"}, "holds no audio, only: paper.pdf"),
        ({"stimuli.csv": "file,role\na/s1.wav,tset"}, "stimuli.csv, row 2: there is no role"),
        (
            {"study.yaml": "slug: a\nstimuli: {outside}\nparts: [{name: a, paradigm: rating}]"},
            "outside the upload",
        ),
    ],
)
def test_a_bad_upload_says_why_and_leaves_the_draft_as_it_was(
    api, client, settings, tmp_path, files, reason
):
    outside = write_study(tmp_path / "private").with_name("stimuli.csv")
    create(api, zipped(CLIPS))
    before = clips(api), stored_files(settings)
    filled = {
        k: v.replace("{outside}", str(outside)) if isinstance(v, str) else v
        for k, v in files.items()
    }
    api.post(f"{API}/stimuli", {"files": zipped(filled)})
    work()
    error = api.get(API).json()["audio"]["error"]
    assert reason in error
    assert error.startswith(("a/", "The upload", "stimuli"))
    assert "<s3>" not in text(client.get(f"{HOME}stimuli/attributes/"))
    assert (clips(api), stored_files(settings)) == before
