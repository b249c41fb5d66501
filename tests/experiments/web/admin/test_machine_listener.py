import io

import pandas as pd
import pytest
import yaml
from django.db.models.functions import Now

from earmark_analysis.errors import InputError
from earmark_analysis.language.systems.acoustic import Acoustic
from earmark_experiments.apps.jobs.leftovers import sweep_leftovers
from earmark_experiments.apps.jobs.models import Leftover
from earmark_experiments.services.studies.deletion import delete_study
from tests.support.experimenters import HOME, account, logged_in, text, work
from tests.support.listeners import ApiListener
from tests.support.speech import WHISPER, audiobooks, needs_extra
from tests.support.studies import grid

pytestmark = pytest.mark.slow

PART = {"name": "tongue", "paradigm": "classification", "labels": ["FR", "NL"], "truth": "language"}
ASKED = {"part": "tongue", "system": "acoustic"}


def test_the_machine_sits_the_part_beside_the_listeners(
    load, http, exported, tmp_path, monkeypatch
):
    needs_extra(WHISPER)
    monkeypatch.setattr(Acoustic, "default_recognizers", (WHISPER,))
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    rows = audiobooks(tmp_path, ["fr", "nl", "it"], speakers=slice(3), rate=8000)
    rows.rename(columns={"speaker": "reader"}).to_csv(tmp_path / "stimuli.csv", index=False)
    part = PART | {"where": {"language": ["fr", "nl"]}, "roles": {"speaker": "reader"}}
    keys = {"slug": "study", "listeners": 2, "screening": False, "loudness": -23, "parts": [part]}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(keys))
    study = load(tmp_path / "study.yaml")
    client = logged_in(account("ada", study))

    page = client.post(f"{HOME}analyses/machine-listener/", ASKED).url
    work()
    assert "No analyzed listener has answered" in text(client.get(f"{page}report.html"))

    for _ in range(2):
        ApiListener(http).finish("FR")
    before = exported(study)
    page = client.post(f"{HOME}analyses/machine-listener/", ASKED).url
    work()
    accuracy = pd.read_csv(io.StringIO(text(client.get(f"{page}tables/accuracy.csv"))))
    assert accuracy[["judge", "n", "percent_correct"]].to_numpy().tolist() == [
        ["machine", 6, 100],
        ["listeners", 12, 50],
        ["listeners’ majority", 6, 50],
    ]
    assert "a listener’s answer 50.0% of the time" in text(client.get(f"{page}report.html"))
    assert exported(study) == before
    assert len(exported(study, "listeners")) == 2


def test_a_part_without_speakers_fails_with_the_reason(load):
    study = load(rows=grid(language=["FR", "NL"], sentence=["s1", "s2"]), parts=[PART])
    client = logged_in(account("ada", study))
    page = client.post(f"{HOME}analyses/machine-listener/", ASKED).url
    work()
    assert "voices that it has not heard" in text(client.get(page))


@pytest.mark.parametrize("case", ["afterwards", "meanwhile", "with a bucket"])
def test_decodings_do_not_outlive_their_study(load, monkeypatch, settings, case):
    study = load(rows=grid(language=["FR", "NL"], speaker=["a", "b"]), parts=[PART])
    caches = []

    def decode(*_, cache, **__):
        if case == "meanwhile":
            delete_study(study, "", "ada")
        cache.mkdir(parents=True)
        (cache / "clip.npz").touch()
        caches.append(cache)
        raise InputError("Only the decoding is simulated.")

    monkeypatch.setattr("earmark_analysis.recognize_language", decode)
    if case == "with a bucket":
        settings.BUCKET = {"bucket_name": "clips"}
    logged_in(account("ada", study)).post(f"{HOME}analyses/machine-listener/", ASKED)
    work()
    (cache,) = caches
    if case == "afterwards":
        assert (cache / "clip.npz").exists()
        delete_study(study, "", "ada")
    if case == "meanwhile":
        # What a job writes after the deletion goes once the job has had time to stop.
        Leftover.objects.update(due=Now())
        sweep_leftovers()
    assert not cache.exists()
