"""Screening, recruitment and privacy, through the API."""

import io
import zipfile
from datetime import timedelta

import numpy as np
import pytest
import soundfile
from django.core.files.storage import default_storage
from django.db.models import F

from earmark_analysis.progress import unwatched
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.datasets.tables import TABLES
from earmark_experiments.services.exports.folder import ensure_report
from earmark_experiments.services.listening.outcomes import erase, restore
from earmark_experiments.services.screening import screen_finishers
from earmark_experiments.services.studies.lifecycle import close_complete_studies, close_study
from tests.support.listeners import ApiListener, join
from tests.support.studies import RATING, grid, row_heard

CHECKS = [{"file": f"c{n}.wav", "role": "check", "expected": "5"} for n in range(5)]
ROWS = [*grid(), *CHECKS]
ABOUT = {
    "name": "about",
    "paradigm": "questionnaire",
    "questions": [
        {"name": "native", "question": "?", "choices": ["English", "Other"], "eligible": "English"},
        {"name": "age", "question": "?", "min": 0, "eligible_min": 18},
        {"name": "also", "question": "?", "type": "multiple", "choices": ["de", "fi"]},
        {"name": "ease", "question": "?", "left": "very easy", "right": "very difficult"},
        {"name": "remarks", "question": "?", "optional": True},
    ],
}
ELIGIBLE = {"native": "English", "age": 30, "also": ["fi", "de"], "ease": 2, "remarks": "I am Q_7"}
HEADPHONES = {"name": "phones", "paradigm": "headphone-check"}


def take(study, http, rate, *, minutes=5, rows=ROWS, **body):
    listener = ApiListener(http, study.slug, **body)
    joined = study.listeners.filter(pk=study.listeners.last().pk)
    joined.update(joined_at=F("joined_at") - timedelta(minutes=minutes))
    return listener.finish(lambda step: rate(row_heard(http.get(step["audio"][0]).content, rows)))


def report_of(study):
    close_study(study)
    study.refresh_from_db()
    with default_storage.open(ensure_report(study, unwatched).archive) as file:
        return zipfile.ZipFile(io.BytesIO(file.read()))


def test_failing_over_a_fifth_of_the_checks_excludes_and_frees_the_list(load, http, exported):
    study = load(rows=ROWS, screening=None, completion={"finished": "OK", "excluded": "NO"})
    # One check in five is wrong, and the rest are a quarter of the scale off.
    careful = take(study, http, lambda row: 1 if row["file"] == "c0.wav" else 4, participant="a")
    careless = take(study, http, lambda row: 3 if row["file"] < "c2" else 5, participant="b")
    assert [one.status()["completion_code"] for one in (careful, careless)] == ["OK", "NO"]
    listeners = exported(study, "listeners")
    assert [row["reason"] for row in listeners] == ["", "failed 2 of 5 checks"]
    payments = exported(study, "payments")
    assert [(r["pay"], r["data_used"]) for r in payments] == [("true", "true"), ("true", "false")]
    rows = exported(study)
    assert len(rows) == 28
    assert {(r["listener"], r["role"]) for r in rows if r["analyzed"] == "true"} == {
        ("L001", "test")
    }
    ApiListener(http)
    assert study.listeners.last().trial_list.number == 2

    table = report_of(study).read("tables/mos/with_excluded.csv").decode().splitlines()
    assert table[0] == "name,as_reported,with_excluded"
    assert sorted(table[1:]) == ["alpha,4.0,3.5", "beta,4.0,3.5", "gamma,4.0,4.5"]


def test_finishing_faster_than_the_clips_excludes_but_a_late_burst_does_not(load, http, exported):
    study = load(rows=grid()[:3], seconds=20, screening=None)
    ApiListener(http).finish()
    take(study, http, lambda row: 3, minutes=1)
    fast, offline = exported(study, "listeners")
    assert fast["reason"].startswith("too fast")
    assert (fast["excluded"], offline["excluded"]) == ("true", "false")


def test_with_screening_off_the_same_is_only_flagged(load, http, exported):
    study = load(rows=ROWS, seconds=5, screening=False)
    ApiListener(http).finish(1)
    (row,) = exported(study, "listeners")
    assert row["excluded"] == "false"
    assert "failed 5 of 5 checks; too fast" in row["flags"]


@pytest.mark.parametrize(("action", "excluded"), [("flag", "false"), ("exclude", "true")])
def test_constant_and_inconsistent_answers(load, http, exported, action, excluded):
    rules = {"constant": action, "inconsistent": action}
    study = load(parts=[RATING | {"repeats": 2}], screening=rules)
    heard = set()

    def contrary(row):
        return 1 if row["file"] in heard else heard.add(row["file"]) or 5

    take(study, http, lambda row: 3)
    take(study, http, contrary)
    take(study, http, lambda row: {"alpha": 1, "beta": 3, "gamma": 5}[row["system"]])
    assert [(row["flags"], row["excluded"]) for row in exported(study, "listeners")] == [
        ("gave much the same answer throughout 'mos'", excluded),
        ("changed 9 of 9 repeated answers in 'mos'", excluded),
        ("", "false"),
    ]


def test_a_contrarian_is_excluded_before_closing_and_a_restoring_stands(load, http):
    study = load(listeners=6, parts=[RATING | {"repeats": 2}], screening={"disagreeing": "exclude"})
    scores = {"alpha": 1, "beta": 3, "gamma": 5}
    for _ in range(5):
        take(study, http, lambda row: scores[row["system"]])
    take(study, http, lambda row: 6 - scores[row["system"]])
    close_complete_studies()
    study.refresh_from_db()
    (contrarian,) = study.listeners.filter(excluded=True)
    assert (study.state, contrarian.number) == ("open", 6)
    assert "r = -1.00" in contrarian.reason
    restore(contrarian)
    screen_finishers(study)
    assert not study.listeners.filter(excluded=True).exists()


def test_practice_comes_first_with_feedback_and_is_not_analyzed(load, http, exported):
    rows = [*grid(), {"file": "p.wav", "role": "practice", "expected": "4"}]
    study = load(rows=rows, parts=[RATING | {"feedback": True}])
    listener = ApiListener(http)
    assert [step.get("expected") for step in listener.steps()] == ["4"] + [None] * 9
    listener.finish()
    assert [row["analyzed"] for row in exported(study)] == ["false"] + ["true"] * 9


def test_a_questionnaire_gates_the_rest_and_gives_attributes(load, http, exported):
    intro = {"name": "intro", "paradigm": "text", "text": "Hello"}
    study = load(parts=[intro, ABOUT, RATING], completion={"screened_out": "OUT"})
    young, adult = ApiListener(http), ApiListener(http)
    assert "eligible" not in str(young.status())
    page, form = young.steps()
    for wrong in ({}, ELIGIBLE | {"age": -1}, ELIGIBLE | {"ease": 6}, ELIGIBLE | {"x": 1}, "text"):
        assert young.put(form, wrong).status_code == 400
    young.answer(form, ELIGIBLE | {"age": 17})
    young.answer(page)
    status = young.status()
    assert (status["state"], status["steps"]) == ("screened-out", [])
    assert status["completion_code"] == "OUT"
    adult.answer(adult.steps()[1], ELIGIBLE)
    adult.finish()
    assert [row["reason"] for row in exported(study, "listeners")] == ["not eligible: age", ""]
    rating = exported(study)[-1]
    assert (rating["listener_also"], rating["listener_remarks"]) == ("de|fi", "I am Q_7")

    report = report_of(study)
    assert "analyzed,?,English,1,100" in report.read("tables/about/summary.csv").decode()
    assert not any(
        b"Q_7" in report.read(n) for n in report.namelist() if n.endswith((".csv", ".html"))
    )


def hear(http, url, loudspeakers):
    """The answer of an ideal listener, whose two channels mix in the air if on loudspeakers."""
    samples, _ = soundfile.read(io.BytesIO(http.get(url).content))
    sounds = np.array_split(samples, 3)
    if np.argmax(np.abs(np.fft.rfft(sounds[0][:, 0]))) == 200:
        levels = [s.mean(axis=1).std() if loudspeakers else s.std() for s in sounds]
        return int(np.argmin(levels)) + 1
    return int(np.argmax([(s[:, 0] - s[:, 1]).std() for s in sounds])) + 1


def attempt(listener, loudspeakers):
    (step,) = listener.steps()
    answer = [hear(listener.http, url, loudspeakers) for url in step["audio"]]
    listener.answer(step, answer)
    listener.answer(step, answer)
    return answer


def test_headphones_pass_and_loudspeakers_fail_twice(load, http, exported):
    study = load(parts=[HEADPHONES, RATING])
    ready, second_try, speakers = (ApiListener(http) for _ in range(3))
    first = attempt(ready, loudspeakers=False)
    attempt(second_try, loudspeakers=True)
    assert attempt(second_try, loudspeakers=False) != first
    attempt(speakers, loudspeakers=True), attempt(speakers, loudspeakers=True)
    ready.finish(), second_try.finish()
    listeners = exported(study, "listeners")
    assert [row["state"] for row in listeners] == ["finished", "finished", "screened-out"]
    assert listeners[2]["reason"].startswith("failed the headphone check (antiphase 0 of 6")
    attempts = [row["listener"] for row in exported(study) if row["part"] == "phones"]
    assert attempts == ["L001", "L002", "L002", "L003", "L003"]


def test_the_last_clip_is_a_huggins_example_that_needs_no_answer(load, http, exported):
    study = load(parts=[HEADPHONES, RATING])
    listener = ApiListener(http)
    (step,) = listener.steps()
    *answer, example = (hear(http, url, loudspeakers=False) for url in step["audio"])
    assert (len(answer), example) == (12, 2)
    listener.answer(step, answer)
    assert exported(study, "listeners")[0]["listener_phones"] == "passed"
    assert "low-passed at 3.5 kHz" in study.protocol.parts[0].methods()[-1]


def test_prolific_needs_an_id_and_gets_its_listeners_back(load, http, exported):
    study = load(panel="prolific", listeners=1, completion={"finished": "C 1"})
    assert join(http).json()["code"] == "no_participant"
    listener = ApiListener(http, participant="p1", parameters={"SESSION_ID": "s1", "ip": "x"})
    assert join(http, participant="p2").status_code == 201
    assert listener.status()["return_url"] is None
    url = listener.finish().status()["return_url"]
    assert url == "https://app.prolific.com/submissions/complete?cc=C%201"
    assert study.listeners.first().parameters == {"SESSION_ID": "s1"}
    payments = exported(study, "payments")
    assert [(row["SESSION_ID"], row["pay"]) for row in payments] == [("s1", "true"), ("", "false")]


def test_participants_of_an_earlier_study_are_kept_out(load, http):
    load(slug="pilot")
    ApiListener(http, "pilot", participant="p1")
    load(not_after="pilot")
    assert join(http, participant="p1").json()["code"] == "took_part"
    assert join(http, participant="p2").status_code == 201


def test_a_misspelt_earlier_study_would_keep_nobody_out_and_is_refused(load):
    load(slug="pilot")
    with pytest.raises(ValueError, match="not_after: there is no study 'pilto'"):
        load(not_after="pilto")


def test_consent_is_stored_as_shown(load, http, exported):
    study = load(consent="I am **over 18**.", language="de")
    assert join(http, consent_version="of-an-older-text").json()["code"] == "reworded"
    ApiListener(http)
    (row,) = exported(study, "consents")
    assert row["text"] == f"I am **over 18**.\n\n[x] {study.protocol.player_words()['agree']}"
    assert row["consented_at"] == exported(study, "listeners")[0]["joined_at"] != ""


def everything_exported(study, names=TABLES):
    dataset = stored_dataset(study)
    return str([list(TABLES[name](dataset).rows) for name in names])


def test_withdrawing_erases_the_answers_and_takes_no_more(load, http, exported):
    study = load(parts=[ABOUT, RATING])
    listener = ApiListener(http, participant="p1")
    listener.answer(listener.steps()[0], ELIGIBLE)
    step = listener.steps()[0]
    assert listener.withdraw().status_code == 200
    assert listener.put(step).json()["code"] == "withdrawn"
    assert exported(study) == []
    assert "Q_7" not in everything_exported(study)
    assert ApiListener(http, participant="p1").status()["state"] == "withdrawn"


def test_erasing_a_participant_reaches_the_report(load, http):
    study = load()
    ApiListener(http, participant="person-1").finish(1)
    ApiListener(http, participant="person-2").finish(5)
    assert b"alpha,6,3.0" in report_of(study).read("tables/mos/scores.csv")
    old = study.report.archive
    erase(study.listeners.first())
    assert not default_storage.exists(old)
    assert "person-1" not in everything_exported(study)
    report = report_of(study)
    assert b"alpha,3,5.0" in report.read("tables/mos/scores.csv")
    assert "tables/mos/with_excluded.csv" not in report.namelist()


def test_an_anonymous_export_has_no_ids_or_free_text(load, http):
    study = load(parts=[ABOUT, RATING])
    listener = ApiListener(http, participant="person-1")
    listener.answer(listener.steps()[0], ELIGIBLE)
    listener.finish()
    named = everything_exported(study, ["responses.csv", "listeners.csv"])
    anonymous = everything_exported(study, ["anonymous-responses.csv", "anonymous-listeners.csv"])
    for private in ("person-1", "Q_7"):
        assert private in named
        assert private not in anonymous
    assert "de|fi" in anonymous


def test_a_reported_clip_is_named_in_the_results(load, http):
    study = load()
    listener = ApiListener(http)
    step = listener.steps()[4]
    for _ in range(2):
        reply = http.put(f"/api/v1/listener/problems/{step['id']}", headers=listener.headers)
        assert reply.status_code == 200
    ((who, reported),) = stored_dataset(study).problems
    heard = row_heard(http.get(step["audio"][0]).content)
    assert (who, reported.trial.stimuli[0].file) == ("L001", heard["file"])
