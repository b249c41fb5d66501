"""Attributes that come after a study has opened, such as objective metrics."""

import csv
import io

import numpy as np
import pytest

from earmark_experiments.apps.listening.lists import read_steps
from earmark_experiments.apps.results.freshness import fingerprint
from earmark_experiments.apps.studies.models import Study
from tests.support.experimenters import API, HOME, body, text, upload, work
from tests.support.listeners import ApiListener
from tests.support.studies import RATING, grid

PAGE = f"{HOME}stimuli/add-attributes/"
FILES = [row["file"] for row in grid()]
UTMOS = dict(zip(FILES, [4.1, 3.9, 4.4, 3.0, 3.3, 2.6, 1.5, 2.2, 1.9], strict=True))
SCORES = "path,UTMOS\n" + "".join(f"/data/run/{file},{score}\n" for file, score in UTMOS.items())


def send(api, table, **fields):
    return api.post(f"{API}/add-attributes", {"table": upload("t.csv", table.encode()), **fields})


def rows_of(api, name):
    return list(csv.DictReader(io.StringIO(text(api.get(f"{API}/files/{name}")))))


def values(name):
    return {clip.file: clip[name] for clip in Study.objects.get().read_stimuli() if clip[name]}


def stored():
    study = Study.objects.get()
    return list(Study.objects.values()), list(study.stimuli.values()), study.events.count()


def test_a_metric_reaches_the_exports_and_is_correlated_in_the_report(own, client, api, http):
    # Planned beforehand, so the report lacks its correlations until the metric has come.
    own(parts=[RATING | {"analysis": {"correlate": ["utmos"]}}])
    for first in range(2):
        listener = ApiListener(http)
        for number, step in enumerate(listener.steps(), first):
            listener.answer(step, 1 + number % 5)
    api.post(f"{API}/close")
    work()
    before = rows_of(api, "responses.csv")
    assert len(rows_of(api, "tables/mos/scores.csv")) == 3

    page = text(client.post(PAGE, {"table": upload("t.csv", SCORES.encode())}, follow=True))
    assert "Added the attribute utmos." in page
    assert "9 of 9 clips" in page
    work()
    after = rows_of(api, "responses.csv")
    assert after == [row | {"utmos": str(UTMOS[row["stimulus"]])} for row in before]
    means = [np.mean([int(r["answer"]) for r in after if r["stimulus"] == f]) for f in FILES]
    by_clip = next(r for r in rows_of(api, "tables/mos/correlations.csv") if r["level"] == "clip")
    assert float(by_clip["pearson_r"]) == pytest.approx(np.corrcoef(means, [*UTMOS.values()])[0, 1])
    assert "Added the attribute utmos." in text(api.get(f"{API}/files/report.html"))

    send(api, f"file,utmos\n{FILES[0]},1.0", replace=True)
    assert api.get(f"{API}/report").json()["state"] == "stale"


def test_lists_and_audio_are_those_of_a_study_that_was_left_alone(own, api, http):
    design = {"type": "latin-square", "condition": "system", "item": "sentence"}
    studies = [
        own(slug=slug, seed=1, parts=[RATING | {"design": design}]) for slug in ("study", "b")
    ]
    listener = ApiListener(http)
    steps, audio = listener.steps(), list(studies[0].stimuli.values_list("pk", "file", "audio"))
    assert send(api, SCORES).json()["added"] == ["utmos"]
    assert listener.steps() == steps
    assert list(studies[0].stimuli.values_list("pk", "file", "audio")) == audio
    dealt = []
    for study in studies:
        api.post(f"/api/v1/studies/{study.slug}/add-listeners", {"listeners": 3})
        study.refresh_from_db()
        stimuli = study.read_stimuli()
        dealt.append(
            [list(read_steps(one.pk, study.protocol, stimuli)) for one in study.lists.all()]
        )
    assert len(dealt[0]) == 6
    assert dealt[0] == dealt[1]


def test_what_does_not_match_is_named_and_a_later_table_fills_the_gaps(own, client, api):
    study = own()
    table = (
        f";file;pesq;note;empty\n0;{FILES[0]};3,125;a, b\n1;{FILES[1]};nan;None\n2;other.wav;2;c"
    )
    reply = send(api, table).json()
    assert "other.wav" in reply.pop("warnings")[0]
    assert reply == {
        "added": ["pesq", "note"],
        "updated": [],
        "ignored_columns": ["column 1", "empty"],
        "unmatched_rows": ["other.wav"],
        "clips_without_value": {"pesq": FILES[1:], "note": FILES[2:]},
    }
    assert values("note") == {FILES[0]: "a, b", FILES[1]: "None"}
    event = study.events.last()
    assert (event.kind, event.by, event.reported) == ("stimuli-changed", "ada", True)

    later = f"file,pesq\n{FILES[0]},\n{FILES[1]},2\ngone.wav,1".encode()
    page = text(client.post(PAGE, {"table": upload("t.csv", later)}, follow=True))
    assert "1 row names no clip of this study: gone.wav." in page
    assert f"7 clips have no value for pesq: {FILES[2]}," in page
    assert values("pesq") == {FILES[0]: "3.125", FILES[1]: "2"}


def test_a_repeat_changes_nothing_and_nor_does_the_studys_own_table(own, client, api):
    own()
    send(api, SCORES)
    present = body(client.get(f"{HOME}stimuli.csv")).decode()
    before = stored()
    for table in (SCORES, present):
        reply = send(api, table, replace=True).json()
        assert (reply["added"], reply["updated"]) == ([], [])
    assert stored() == before


def test_an_added_value_is_replaced_only_when_asked(own, api):
    own()
    send(api, SCORES)
    basis, table = fingerprint(Study.objects.get()), f"file,utmos\n{FILES[0]},1.0"
    assert "from '4.1' to '1.0'" in send(api, table).content.decode()
    assert values("utmos")[FILES[0]] == "4.1"
    assert send(api, table, replace=True).json()["updated"] == ["utmos"]
    assert [values("utmos")[file] for file in FILES[:2]] == ["1.0", "3.9"]
    assert fingerprint(Study.objects.get()) != basis


def test_a_bad_table_is_refused_whole(own, api):
    own(parts=[RATING, {"name": "accent", "paradigm": "classification", "labels": ["a", "b"]}])
    before, clip = stored(), FILES[0]
    for table, message in {
        f"file,new,System\n{clip},1,beta": "from 'alpha' to 'beta'. What a study opened with",
        f"file,new,role\n{clip},1,practice": "from 'test' to 'practice'",
        f"file,new,speaker\n{clip},1,x": "'speaker' has a meaning",
        f"file,new,truth\n{clip},1,a": "'truth' has a meaning",
        f"file,new\n{clip},1\n{clip},2": "row 3: alpha-s1.wav has an earlier row",
        "file,new\nother.wav,1": "no row names a clip",
        f"{clip},4.1\n{FILES[1]},3.9": "has no header",
        "id,new\n1,1": "no column is named 'file'",
        f"file,{','.join(map(str, range(101)))}\n{clip}{',1' * 101}": "at most 100",
    }.items():
        reply = send(api, table, replace=True)
        assert (reply.status_code, message in reply.content.decode()) == (400, True), message
    assert stored() == before


def test_a_draft_is_sent_to_its_own_page(own, api):
    own(opened=False)
    assert "still a draft" in send(api, SCORES).content.decode()


def test_paths_from_another_machine_match_if_the_clips_own_folder_does(own, api):
    own()
    for clip in Study.objects.get().stimuli.all():
        clip.file = "configs/audio/" + clip.file.replace("-", "/")
        clip.save()
    reply = send(api, "file,utmos\n/scratch/alpha/s1.wav,4.1\n/scratch/other/s2.wav,2.0").json()
    assert reply["unmatched_rows"] == ["/scratch/other/s2.wav"]
    assert values("utmos") == {"configs/audio/alpha/s1.wav": "4.1"}


def test_text_among_scores_is_pointed_out(own, api):
    own()
    assert send(api, SCORES).json()["warnings"] == []
    (warning,) = send(api, SCORES.replace("UTMOS", "pesq").replace("4.4", "error")).json()[
        "warnings"
    ]
    assert "pesq cannot be correlated with ratings, as 'error' is not a number" in warning
    (warning,) = send(api, SCORES.replace("UTMOS", "stoi").replace("4.4", "-1")).json()["warnings"]
    assert "In stoi, -1 is set apart from the other scores" in warning
