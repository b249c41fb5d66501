import pytest

from earmark_experiments.apps.studies.models import Study
from tests.support.drafts import opening, shown
from tests.support.experimenters import HOME, work, zipped
from tests.support.webmushra import CLIP, config_of, files_of, likert, mushra

EXAMPLE = config_of(mushra("x", reference="mono_ref.wav", stimuli={"C1": "mono_c1.wav"})).encode()


@pytest.fixture
def start(ada, client):
    ada.is_superuser = True
    ada.save()

    def start(files):
        sent = {"slug": "study", "template": "rating", "files": zipped(files)}
        reply = client.post("/admin/new/", sent)
        work()
        return shown(client, reply.url)

    return start


def test_a_zip_of_webmushras_folder_becomes_a_draft_that_opens(start, client, api):
    pages = [mushra("x", showWaveform=False, createAnchor35=True), likert("x"), likert("y")]
    files = files_of(config_of(*pages, testname="Codecs")) | {"configs/default.yaml": EXAMPLE}
    first = start({f"webMUSHRA/{name}": data for name, data in files.items()})
    for page in (first, shown(client, HOME)):
        assert "Page x: Earmark shows a waveform." in page
    study = Study.objects.get()
    assert study.protocol.title == "Codecs"
    assert [part.paradigm for part in study.protocol.parts] == ["mushra", "rating"]
    assert study.stimuli.filter(file="audio/ref/x.wav").exists()
    assert opening(api) == "open"


def test_a_configuration_may_be_called_study_and_lie_beside_its_audio(start, api):
    files = files_of(config_of(mushra("x")).replace("audio/", "configs/audio/"))
    files["study.yaml"] = files.pop("configs/test.yaml")
    start(files)
    assert opening(api) == "open"


@pytest.mark.parametrize("climb", ["", "../" * 30, "%2e%2e/" * 30], ids=range(3))
def test_a_path_that_leaves_the_zip_is_refused(start, tmp_path, climb):
    (outside := tmp_path / "outside.wav").write_bytes(CLIP)
    page = start(files_of(config_of(mushra("x", reference=f"{climb}{outside}"))))
    assert "cannot be found" in page
    assert ("is outside the upload" in page) == ("%" not in climb)
    assert not Study.objects.get().stimuli.exists()


def test_two_configurations_are_refused_by_name(start):
    config = config_of(mushra("x"))
    page = start(files_of(config) | {"configs/other.yaml": config.encode()})
    assert "configuration: configs/other.yaml, configs/test.yaml. Keep one." in page
