"""The whole way, by the admin, the API and the command line."""

import html
import re
from collections import Counter

import pytest
from click.testing import CliRunner

from earmark.cli import main
from earmark_experiments.apps.listening.availability import FINISHED
from earmark_experiments.apps.prolific.models import Payment
from earmark_experiments.services.prolific import ledger
from earmark_experiments.services.prolific.review import lists_to_paste
from earmark_experiments.services.studies.lifecycle import close_complete_studies
from tests.support.experimenters import API, HOME, Form, account, logged_in, text, with_token
from tests.support.listeners import ApiListener
from tests.support.prolific import ABOUT, ON_PROLIFIC, SCREENING, Crowd, an_hour_passes, answer
from tests.support.rounds import MOS
from tests.support.studies import grid


class ByAdmin:
    def __init__(self, user):
        self.client = logged_in(user)

    def post(self, path, **fields):
        return self.client.post(HOME + path, fields, follow=True)

    def confirm(self, shown, amount):
        assert f"Confirm £{amount}<" in text(shown)
        form = Form(self.client, shown.redirect_chain[-1][0], shown)
        for _ in range(2):
            self.client.post(form.url, form.fields)

    def start(self, token):
        self.post("recruit/", action="set-up")
        self.post("recruit/", action="token", token=token)
        assert "Open it first" in text(self.post("recruit/", action="draft", hourly="9"))
        self.post("open/")
        wishes = {"hourly": "9,00", "minutes": 10, "devices": "desktop", "project": "j1"}
        assert "£6.93" in text(self.post("recruit/", action="draft", **wishes))
        self.confirm(self.post("recruit/", action="publish", budget="£15"), "6.93")

    def pay(self):
        page = "recruit/submissions/"
        self.confirm(self.post(page, action="approve"), "8.40")
        self.confirm(self.post(page, action="bonus", amount="0.50"), "2.80")
        assert "had a bonus already" in text(self.post(page, action="bonus", amount="0.50"))

    def settle(self, key):
        assert "It was not paid" in text(self.client.get(f"{HOME}recruit/confirm/?payment={key}"))
        self.post("recruit/", action="not-paid", payment=key)

    def lists(self):
        page = text(self.client.get(f"{HOME}recruit/submissions/?bonus=1,5&screened_out=0.2"))
        return [html.unescape(one).split() for one in re.findall(r"<textarea.*?>([^<]*)", page)]


class ByApi:
    def __init__(self, user):
        self.client = with_token(user)

    def post(self, path, **fields):
        return self.client.post(f"{API}/{path}", fields, "application/json")

    def confirm(self, offer, amount):
        assert offer.json()["amount"] == amount
        asked = {"payment": offer.json()["id"], "amount": amount}
        assert self.post("prolific/confirm", **asked).json()["state"] == "done"
        assert self.post("prolific/confirm", **asked).status_code == 400

    def start(self, token):
        self.post("prolific/set-up")
        self.post("open")
        self.client.put("/api/v1/prolific/token", {"token": token}, "application/json")
        drafted = self.post("prolific/draft", hourly="9.00", minutes=10).json()
        assert drafted["recruitment"]["cost"] == "6.93"
        self.confirm(self.post("prolific/publish", budget=15), "6.93")

    def pay(self):
        rows = self.client.get(f"{API}/prolific/submissions").json()["results"]
        assert sum(row["is_due"] for row in rows) == 4
        assert self.post("prolific/approve", people=[]).status_code == 400
        self.confirm(self.post("prolific/approve"), "8.40")
        self.confirm(self.post("prolific/bonus", amount=0.5), "2.80")
        assert self.post("prolific/bonus", amount=0.5).status_code == 400

    def settle(self, key):
        assert self.post("prolific/settle", payment=key, was_paid=False).json()["state"] == "failed"

    def lists(self):
        found = self.client.get(f"{API}/prolific/lists?bonus=1,5&screened_out=0.2").json()
        return [found["approve"], found["bonuses"]]


class ByCommand:
    def __init__(self, user):
        pass

    def run(self, words, typed=None, status=0):
        done = CliRunner().invoke(main, words.split(), input=typed, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout

    def start(self, token):
        self.run("prolific set-up study")
        self.run("open study")
        assert token not in self.run("prolific token", f"{token}\n")
        assert "£6.93" in self.run("prolific draft study --hourly 9 --minutes 10")
        self.run("prolific publish study --budget 15", "\n", status=1)
        assert "that is £6.93" in self.run("prolific publish study --budget 15", "y\n")

    def pay(self):
        assert "Excluded: " in self.run("prolific review study")
        self.run("prolific approve study --confirm 6.30", status=2)
        self.run("prolific approve study --confirm 8.40")
        self.run("prolific bonus study 0.50 --confirm 2.80")
        self.run("prolific bonus study 0.50 --confirm 2.80", status=2)

    def settle(self, key):
        assert key in self.run("prolific check study")
        self.run(f"prolific settle study {key} not-paid")

    def lists(self):
        options = ("", "--bonus 1,5 --screened-out 0.2")
        return [self.run(f"prolific lists study {one}").split() for one in options]


@pytest.fixture(params=[ByAdmin, ByApi, ByCommand])
def way(request, monkeypatch):
    monkeypatch.setattr("earmark.home.start_django", lambda: None)
    return request.param


def test_a_study_goes_from_draft_to_paid(way, load, prolific, http, exported):
    rows = [*grid(), {"file": "check.wav", "role": "check", "expected": 3}]
    study = load(opened=False, rows=rows, parts=[ABOUT, MOS], screening={"too_fast": "ignore"})
    ada = account("ada", study)
    researcher = way(ada)
    researcher.start(prolific.token)
    crowd = Crowd(study, prolific, http, ada)
    assert crowd.follow() == ("ACTIVE", 3)

    for name in ("returned", "slow"):
        listener = crowd.arrive(name)
        listener.answer(listener.steps()[0], {"native": "Finnish"})
    crowd.screen_out("ineligible")
    prolific.leave("returned")
    prolific.leave("slow", "TIMED-OUT")
    assert crowd.follow() == ("ACTIVE", 3)
    crowd.take_part("lazy", how=lambda one: one.finish(lambda step: answer(step, rating=1)))
    crowd.take_part("first", "second")
    assert (crowd.listener("lazy").excluded, prolific.study["status"]) == (True, "AWAITING REVIEW")
    assert crowd.follow() == ("ACTIVE", 4)
    crowd.take_part("third").follow()
    # Nobody waits for the two who left to fall silent.
    close_complete_studies()
    assert crowd.follow() == ("AWAITING REVIEW", 4)
    assert (study.state, set(prolific.paid)) == ("closed", {"ineligible"})
    researcher.pay()

    assert sorted(study.listeners.filter(FINISHED).values_list("trial_list__number")) == [
        (1,),
        (2,),
        (3,),
    ]
    kept = {str(crowd.listener(name)) for name in ("first", "second", "third")}
    rated = [row for row in exported(study) if row["listener"] in kept and row["system"]]
    cells = Counter((row["system"], row["sentence"]) for row in rated)
    assert cells == {(row["system"], row["sentence"]): 1 for row in grid()}
    whole = [("reward", 150), ("bonus", 50)]
    finishers = dict.fromkeys(["lazy", "first", "second", "third"], whole)
    assert prolific.paid == finishers | {"ineligible": [("screen-out", 15)]}
    assert {row["participant"] for row in exported(study, "payments") if row["pay"] == "true"} == {
        *prolific.paid
    }
    assert (prolific.study["status"], crowd.warnings()) == ("COMPLETED", "")
    assert ledger.committed(crowd.recruitment) == 840 + 21 + 280


def test_a_bonus_of_unknown_outcome_is_settled_by_hand(way, finished, prolific):
    prolific.fail("/pay/", "lose")
    lost = finished.confirm(finished.bonus())
    an_hour_passes()
    way(finished.user).settle(lost.key)
    assert Payment.objects.get(pk=lost.pk).state == "failed"


def test_without_a_token_there_are_lists_to_paste(way, load, http):
    study = load(listeners=6, **ON_PROLIFIC, **SCREENING)
    for name in ("p1", "p2", "p9,500"):
        ApiListener(http, participant=name).finish(answer)
    ApiListener(http, participant="out").finish(lambda step: answer(step, "Other"))
    ApiListener(http, participant="idle")
    study.listeners.filter(participant="p2").update(excluded=True)
    lists = way(account("ada", study)).lists()
    assert lists == [["p1", "p2"], ["p1,1.50", "p2,1.50", "out,0.20"]]
    assert lists_to_paste(study).left_out == ["L003"]


@pytest.fixture
def command(monkeypatch):
    monkeypatch.setattr("earmark.home.start_django", lambda: None)
    return ByCommand(None).run


def test_drafting_again_keeps_what_is_not_named(command, crowd, prolific):
    user = crowd().user
    command("prolific draft study --hourly 9 --minutes 10 --devices desktop --devices mobile")
    assert "desktop, mobile" in command("prolific draft study --hourly 12")
    assert prolific.study["reward"] == 200
    ByApi(user).post("prolific/draft", hourly="6")
    assert prolific.study["reward"] == 100
    assert prolific.study["device_compatibility"] == ["desktop", "mobile"]


def test_a_pause_reaches_prolific_with_no_server_running(command, crowd, prolific):
    crowd().publish()
    assert "is paused." in command("pause study").splitlines()[-1]
    assert prolific.study["status"] == "PAUSED"


def test_a_close_that_prolific_does_not_hear_of_says_so(command, crowd, prolific):
    crowd().publish()
    prolific.fail("transition", "refuse")
    assert "closed here, but Prolific was last seen recruiting" in command("close study")


def test_a_mistyped_bonus_keeps_the_ticks(finished):
    finished.follow()
    first, _ = finished.recruitment.submissions.all()
    admin = ByAdmin(finished.user)
    assert "waiting to be paid" in text(admin.client.get(HOME))
    shown = admin.post("recruit/submissions/", action="bonus", amount="1.5o", people=str(first))
    assert re.findall(r'name="people" value="(\w+)" checked', text(shown)) == [str(first)]
    assert 'value="1.5o"' in text(shown)
