"""Every listener has a way back to their panel, and is paid once."""

import importlib
import re

import pytest
from django.apps import apps

from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.models import Visit
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.screening.flags import Flag
from earmark_experiments.services.listening.outcomes import erase, exclude, restore
from earmark_experiments.services.screening import raise_flags
from earmark_experiments.services.studies.lifecycle import open_study, pause_study, reopen_study
from earmark_experiments.services.studies.readiness import readiness_of
from tests.support.listeners import ApiListener, join
from tests.support.studies import RATING, grid

ROWS = grid()[:2]
ADULT = {
    "name": "about",
    "paradigm": "questionnaire",
    "questions": [{"name": "age", "question": "?", "min": 0, "eligible_min": 18}],
}
EVERY = RATING | {"design": {"type": "every"}}
CODES = {"finished": "OK", "excluded": "NO", "screened_out": "OUT", "withdrawn": "GONE"}
SONA = "https://uni.example/webstudy_credit.aspx?experiment_id=7&credit_token=9f&survey_code="


@pytest.fixture
def opened(load):
    return lambda **keys: load(**{"rows": ROWS, "parts": [ADULT, EVERY], "listeners": 9} | keys)


def aged(age):
    return lambda step: {"age": age} if step["paradigm"] == "questionnaire" else 3


def way_back(listener):
    status = listener.status()
    return status["completion_code"], status["return_url"]


def arrive(http, participant, **parameters):
    body = {"participant": participant, "parameters": parameters}
    return http.post("/api/v1/studies/study/arrivals", json=body)


@pytest.mark.parametrize(
    ("panel", "completion", "told"),
    [
        ("prolific", {}, "who finish would have nothing.*\n.*screened out in part about"),
        ("prolific", {"finished": "OK"}, "yet.\nListeners who are screened out.*`screened_out`"),
        ("prolific", CODES | {"excluded": "X{random}"}, "only fixed codes.*`excluded`"),
        ("sona", CODES, "no credit in SONA"),
        ({"preset": "sona", "return_url": "https://uni.example/"}, {}, "no credit in SONA"),
        ({}, CODES | {"withdrawn": {"url": "https://a.example/{code}"}}, "none.*`withdrawn`"),
    ],
)
def test_a_study_with_a_dead_end_does_not_open(opened, panel, completion, told):
    with pytest.raises(InputError, match=told):
        opened(panel=panel, completion=completion)
    assert not Study.objects.exists()


def test_a_draft_with_a_dead_end_is_stored_and_one_that_opened_before_goes_on(opened, http):
    draft = opened(panel="prolific", opened=False)
    assert len(readiness_of(draft).dead_ends) == 2
    with pytest.raises(InputError, match="cannot open yet"):
        open_study(draft)
    study = opened()
    Study.objects.filter(pk=study.pk).update(protocol_json=draft.protocol_json)
    pause_study(study)
    reopen_study(study)
    assert ApiListener(http, participant="p").finish(aged(30)).status()["state"] == "finished"


def test_sona_credits_whoever_reaches_an_end_by_its_link_as_it_was_pasted(opened, http):
    opened(panel={"preset": "sona", "return_url": SONA + "XXXX"})
    done, minor, leaver = (ApiListener(http, participant=who) for who in ("101", "102", "103"))
    assert way_back(done) == (None, None)
    assert way_back(done.finish(aged(30))) == (None, SONA + "101")
    assert way_back(minor.finish(aged(9))) == (None, SONA + "102")
    leaver.withdraw()
    assert way_back(leaver) == (None, None)


def test_each_mturk_worker_has_a_code_of_their_own(opened, http, exported):
    study = opened(panel="mturk")
    ages = {"A1": 30, "A2": 30, "A3": 9}
    workers = [ApiListener(http, participant=who).finish(aged(age)) for who, age in ages.items()]
    codes = [way_back(one)[0] for one in workers]
    assert re.fullmatch(r"DONE-(\w{8}) DONE-(?!\1)\w{8} OUT-\w{8}", " ".join(codes))
    assert way_back(ApiListener(http, participant="A1")) == (codes[0], None)
    assert [row["code"] for row in exported(study, "payments")] == codes


def test_a_worker_who_only_previews_a_hit_takes_no_list(opened, http):
    study = opened(panel="mturk")
    for who in ("", "A1"):
        reply = join(
            http, participant=who, parameters={"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"}
        )
        assert reply.json()["code"] == "no_participant"
    assert not study.listeners.exists()


@pytest.mark.parametrize("age", [30, 9], ids=["finished", "screened out"])
def test_a_second_submission_gets_no_code_and_is_noted(opened, http, exported, admin_client, age):
    study = opened(panel="prolific", completion=CODES)
    first = {"STUDY_ID": "a", "SESSION_ID": "s1"}
    code = way_back(ApiListener(http, participant="p", parameters=first).finish(aged(age)))[0]

    for _ in range(2):
        assert arrive(http, "p", STUDY_ID="b", SESSION_ID="s2").json()["code"] == "repeated"
    again = join(http, participant="p", parameters=first | {"SESSION_ID": "s3"})
    assert (again.status_code, again.json()["code"]) == (403, "repeated")
    for same in (first, {}, {"STUDY_ID": "a", "SESSION_ID": "{{%SESSION_ID%}}"}):
        assert way_back(ApiListener(http, participant="p", parameters=same))[0] == code
    (row,) = exported(study, "payments")
    assert (row["STUDY_ID"], row["SESSION_ID"], row["other_ids"]) == ("a", "s1", "b|s2|s3")
    page = admin_client.get("/admin/studies/study/listeners/1/").text
    assert "also came with STUDY_ID b, SESSION_ID s2" in page

    erase(study.listeners.get())
    assert not Visit.objects.exists()
    assert exported(study, "payments")[0]["code"] == ""


def test_work_that_is_taken_up_again_counts_for_the_later_submission(opened, http, exported):
    study = opened(panel="prolific", completion=CODES)
    worker = ApiListener(http, participant="p", parameters={"SESSION_ID": "timed-out"})
    assert arrive(http, "p", SESSION_ID="second").json()["token"]
    assert way_back(worker.finish(aged(30)))[0] == "OK"
    assert arrive(http, "p", SESSION_ID="timed-out").json()["code"] == "repeated"
    (row,) = exported(study, "payments")
    assert (row["SESSION_ID"], row["other_ids"]) == ("second", "timed-out")


def test_a_kept_parameter_that_names_no_submission_keeps_nobody_out(opened, http):
    opened(panel={"keep": "sent"}, completion=CODES)
    ApiListener(http, participant="p", parameters={"sent": "monday"}).finish(aged(30))
    assert way_back(ApiListener(http, participant="p", parameters={"sent": "friday"}))[0] == "OK"


def end_in_every_way(study, http):
    """Returns each listener with the code that they saw as they ended."""
    listeners = [ApiListener(http, participant=f"p{n}", parameters={"k": "v"}) for n in range(7)]
    rows = list(study.listeners.all())
    exclude(rows[1], "before the end")
    exclude(rows[2], "by mistake")
    restore(rows[2])
    raise_flags(rows[3].pk, [Flag("checks", "failed 5 of 5 checks", True)])
    for listener, age in zip(listeners, (30, 30, 30, 30, 30, 9), strict=False):
        listener.finish(aged(age))
    listeners[6].withdraw()
    seen = [way_back(one)[0] for one in listeners]
    assert seen == ["OK", "NO", "OK", "NO", "OK", "OUT", "GONE"]
    exclude(rows[0], "after the end")
    restore(rows[1])
    restore(rows[3])
    raise_flags(rows[4].pk, [Flag("disagreeing", "agreed poorly", True)])
    return listeners, seen


def test_a_code_stays_as_it_was_given(opened, http, exported):
    study = opened(panel={"keep": "k"}, completion=CODES)
    listeners, seen = end_in_every_way(study, http)
    listeners[2].withdraw()
    assert [way_back(one)[0] for one in listeners] == seen
    assert [row["code"] for row in exported(study, "payments")] == seen


def upgrade(study):
    Visit.objects.all().delete()
    study.listeners.update(ending="", code="")
    module = "earmark_experiments.apps.listening.migrations.0004_codes_as_given"
    importlib.import_module(module).tell_endings(apps, None)
    return list(study.listeners.values_list("code", flat=True))


def test_upgrading_tells_which_code_each_listener_saw(opened, http):
    study = opened(panel={"keep": "k"}, completion=CODES)
    _, seen = end_in_every_way(study, http)
    assert upgrade(study) == seen
    assert [one.parameters for one in Visit.objects.all()] == [{"k": "v"}] * 7


@pytest.mark.parametrize(("parts", "code"), [([EVERY], "OK"), ([ADULT, EVERY], "GONE")])
def test_upgrading_gives_a_finisher_who_withdrew_no_code_that_is_in_doubt(
    opened, http, parts, code
):
    study = opened(parts=parts, completion={"finished": "OK", "withdrawn": "GONE"})
    ApiListener(http).finish(aged(30)).withdraw()
    assert upgrade(study) == [code]
