"""A large study is checked, opened and topped up in jobs, and ends just as a small one does."""

from datetime import timedelta

import pytest
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.listening import drawing
from earmark_experiments.apps.listening.models import Page, TrialList
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.services.studies import dealing, lifecycle, readiness
from earmark_experiments.services.worker.tasks import CHORES, HANDLERS
from tests.support.drafts import JSON, shown
from tests.support.experimenters import API, HOME, work

SMALL = "/api/v1/studies/small"


@pytest.fixture
def small(own, api):
    """The same study, as it is checked and opened within a request."""
    study = own(slug="small", opened=False, listeners=6, seed=1)
    study.check_reply = api.get(f"{SMALL}/check").json()
    assert api.post(f"{SMALL}/open").json()["state"] == "open"
    assert api.post(f"{SMALL}/add-listeners", {"listeners": 3}).status_code == 200
    assert not Job.objects.exists()
    return study


@pytest.fixture
def large(own, monkeypatch):
    monkeypatch.setattr(dealing, "MOST_STEPS_IN_A_REQUEST", 50)
    monkeypatch.setattr(drawing, "STEPS_A_TRANSACTION", 400)
    return own(opened=False, listeners=6, seed=1)


def lists_of(study):
    return list(study.lists.values_list("number", "length", "pages__steps"))


def test_its_check_comes_from_a_job_and_is_never_that_of_an_earlier_draft(
    small, large, api, client
):
    first = api.get(f"{API}/check")
    assert first.status_code == 202
    assert (first.json()["audit"], first.json()["job"]["state"]) == ([], "waiting")
    assert "its balance takes a while" in shown(client, f"{HOME}check/")
    assert Job.objects.count() == 1
    work()
    assert api.get(f"{API}/check").json() == small.check_reply
    assert small.check_reply["audit"][0]["what"] in shown(client, f"{HOME}check/")

    api.patch(f"{API}/protocol", {"listeners": 7}, JSON)
    assert api.get(f"{API}/check").status_code == 202
    work()
    assert 7 in [row["most"] for row in api.get(f"{API}/check").json()["audit"]]
    assert Job.objects.count() == 1


def test_a_fault_in_a_later_list_is_told_with_its_place(large, api, monkeypatch):
    def faulty(lists, total, progress):
        raise LocatedError("it cannot be dealt.", "parts", 0)

    monkeypatch.setattr(dealing, "_watched", faulty)
    api.get(f"{API}/check")
    work()
    reply = api.get(f"{API}/check").json()
    assert (reply["problem"], reply["place"]) == ("it cannot be dealt.", ["parts", 0])


def test_a_check_that_failed_says_so_and_is_tried_again_later(large, api, client, monkeypatch):
    api.get(f"{API}/check")
    with monkeypatch.context() as patch:
        patch.setattr(readiness, "audit", lambda *_: bytearray(2**62))
        work()
    assert "out of memory" in api.get(f"{API}/check").json()["message"]
    assert "out of memory" in shown(client, f"{HOME}check/")
    Job.objects.update(created_at=timezone.now() - timedelta(hours=1))
    assert api.get(f"{API}/check").status_code == 202
    work()
    assert api.get(f"{API}/check").json()["audit"]


def test_it_opens_and_grows_in_jobs_that_may_run_twice(small, large, api, client):
    assert api.post(f"{API}/open").status_code == 202
    assert "being drawn already" in api.post(f"{API}/open").json()["message"]
    assert "The study is opening" in shown(client, HOME)
    work()
    client.post(f"{HOME}add-listeners/", {"listeners": 3})
    assert "Adding listeners" in shown(client, HOME)
    HANDLERS["lists"](Job.objects.last(), lambda *_: None)
    work()
    reply = api.get(API).json()
    assert (reply["state"], reply["drawing"]["state"]) == ("open", "done")
    assert lists_of(large) == lists_of(small)
    assert [(e.kind, e.by) for e in large.events.all()][1:] == [
        ("opened", "ada"),
        ("listeners-added", "ada"),
    ]


def test_what_is_plain_at_once_is_refused_at_once(large, api):
    api.patch(f"{API}/protocol", {"panel": "prolific"}, JSON)
    assert api.post(f"{API}/open").status_code == 400
    assert not Job.objects.exists()


@pytest.mark.parametrize("when", ["before", "while"])
def test_a_draft_that_changes_meanwhile_does_not_open(large, api, client, monkeypatch, when):
    def change(*_):
        api.patch(f"{API}/protocol", {"title": "Another"}, JSON)

    api.post(f"{API}/open")
    with monkeypatch.context() as patch:
        change() if when == "before" else patch.setattr(lifecycle, "make_versions", change)
        work()
    assert "The study did not open." in api.get(API).json()["drawing"]["error"]
    assert "The study did not open." in shown(client, HOME)
    assert not TrialList.objects.exists()
    assert not Page.objects.exists()
    lifecycle.open_study(large.named("study"))
    assert "did not open" not in shown(client, HOME)


def test_lists_of_a_killed_process_go_after_a_day_and_never_open_in_part(large, own):
    kept = lists_of(other := own(slug="other"))
    with lifecycle.prepared_opening(large, list(large.stimuli.all()), lambda *_: None) as opening:
        assert drawing.sweep_drawn_lists in CHORES
        drawing.sweep_drawn_lists()
        assert opening.lists.waiting.count() == 6
        old = timezone.now() - timedelta(days=2)
        TrialList.objects.filter(number=1).update(drawn_at=old)
        drawing.sweep_drawn_lists()
        assert TrialList.objects.filter(study=None).count() == 5
        with pytest.raises(InputError, match="nothing changed"):
            opening.lists.give_to(large)
    assert lists_of(other) == kept
