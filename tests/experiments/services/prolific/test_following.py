"""The study on Prolific keeps in step with Earmark's."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from django.db import connection

from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.availability import free_list
from earmark_experiments.apps.prolific.models import Recruitment
from earmark_experiments.services.listening import invitations, outcomes
from earmark_experiments.services.prolific import following, ledger, offers
from earmark_experiments.services.prolific.polling import follow_recruitments
from earmark_experiments.services.prolific.review import lists_to_paste, review
from earmark_experiments.services.rounds.advancing import advance
from earmark_experiments.services.studies import lifecycle
from earmark_experiments.services.studies.deletion import delete_study
from tests.support import rounds, stopping
from tests.support.listeners import ApiListener
from tests.support.prolific import SCREENING, an_hour_passes
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

RAISE = "PATCH studies/ID/"


def exclude(crowd, *names):
    for name in names:
        outcomes.exclude(crowd.listener(name), "Noise")


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_someone_who_leaves_frees_their_list_at_once(crowd, prolific, status):
    own = crowd(listeners=1).publish()
    own.arrive("p1")
    own.follow()
    assert free_list(own.study) is None
    prolific.leave("p1", status)
    assert own.follow() == ("ACTIVE", 1)
    assert free_list(own.study)


def test_places_are_raised_as_far_as_the_budget_goes(crowd):
    own = crowd().publish("10.49").take_part("p1", "p2", "p3")
    assert own.follow() == ("AWAITING REVIEW", 3)
    exclude(own, "p1", "p2")
    assert own.follow() == own.follow() == ("ACTIVE", 4)
    assert "needs 1 more place" in own.warnings()
    assert own.study.events.filter(text__contains="needs 1 more").count() == 1
    own.set_budget("10.50")
    assert own.follow() == ("ACTIVE", 5)
    assert (own.warnings(), ledger.room(own.recruitment)) == ("", 0)


def test_an_invited_listeners_list_is_not_bought(crowd):
    own = crowd()
    invitations.invite(own.study, ["Aino"])
    assert own.publish().follow() == ("ACTIVE", 2)


def test_a_raise_of_unknown_outcome_waits_for_the_records(finished, prolific):
    exclude(finished, "p1")
    prolific.fail(RAISE, "lose")
    assert finished.follow() == finished.follow() == ("ACTIVE", 3)
    assert (prolific.calls.count(RAISE), ledger.committed(finished.recruitment)) == (1, 840)
    an_hour_passes()
    prolific.fail(RAISE, "drop")
    assert finished.follow() == finished.follow() == ("ACTIVE", 4)
    assert (ledger.committed(finished.recruitment), finished.warnings()) == (840, "")


def test_two_workers_raise_the_places_once(finished, prolific, monkeypatch):
    exclude(finished, "p1")
    start, spend = threading.Barrier(2), following._Steering._spend

    def at_once(*arguments):
        start.wait(30)
        return spend(*arguments)

    def follow(_):
        with closing(connection), suppress(InputError):
            following.follow(finished.recruitment)

    monkeypatch.setattr(following._Steering, "_spend", at_once)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(follow, range(2)))
    assert (prolific.calls.count(RAISE), prolific.study["total_available_places"]) == (1, 4)


def test_short_funds_are_shown_and_tried_again(finished, prolific):
    exclude(finished, "p1")
    prolific.funds = 0
    with pytest.raises(InputError):
        finished.follow()
    assert "insufficient funds" in finished.warnings()
    prolific.funds = 210
    assert (finished.follow(), finished.warnings()) == (("ACTIVE", 4), "")


def test_pausing_closing_and_reopening_carry_over(finished, prolific):
    study = finished.study
    lifecycle.pause_study(study)
    prolific.fail("transition", "drop")
    with pytest.raises(InputError):
        finished.follow()
    assert finished.follow() == ("PAUSED", 3)
    lifecycle.reopen_study(study)
    assert finished.follow() == ("ACTIVE", 3)
    finished.arrive("p3")
    lifecycle.close_study(study)
    assert finished.follow() == ("PAUSED", 3)
    prolific.leave("p3")
    assert finished.follow() == ("AWAITING REVIEW", 3)
    lifecycle.reopen_study(study)
    assert finished.follow() == ("ACTIVE", 4)
    # The place that it took to start it again is not filled.
    assert finished.take_part("p4").follow() == ("PAUSED", 4)


@pytest.mark.parametrize(("status", "how"), [("PAUSED", "paused"), ("AWAITING REVIEW", "stopped")])
def test_a_halt_on_prolifics_own_site_stands(finished, prolific, status, how):
    prolific.study["status"] = status
    exclude(finished, "p1")
    assert finished.follow() == (status, 3)
    assert f"was {how} on Prolific" in finished.warnings()


def test_screen_out_slots_are_noticed_and_raised_within_the_budget(crowd, prolific):
    own = crowd(**SCREENING).publish("7", screen_out_slots=1, screen_out_reward="0.50")
    own.screen_out("p1")
    assert own.follow() == ("PAUSED", 3)
    assert "screen-out slots are used up" in own.warnings()
    own.set_budget("8.40")
    assert own.follow() == ("ACTIVE", 3)
    assert (own.recruitment.slots, own.recruitment.cost, own.warnings()) == (3, 840, "")


def test_each_round_gets_its_places(crowd):
    own = crowd(**rounds.in_rounds()).publish().take_part("p1", "p2", how=rounds.rate)
    assert own.follow() == ("AWAITING REVIEW", 2)
    advance(own.study)
    assert own.follow() == ("ACTIVE", 4)


def test_only_the_lists_up_to_the_next_look_get_places(crowd):
    own = crowd(**stopping.may_stop()).publish()
    assert (own.follow(), offers.planned_cost(own.recruitment)) == (("ACTIVE", 2), 8 * 210)
    own.take_part("p1", "p2")
    stopping.sweep(own.study)
    assert own.follow() == ("ACTIVE", 4)


def test_a_hanging_prolific_holds_up_no_other_study(crowd, prolific):
    def polls():
        return [one for one in threading.enumerate() if one.name == "prolific"]

    stuck, other = crowd(slug="stuck").publish(), crowd(slug="other").publish()
    prolific.fail(stuck.recruitment.prolific_id, "hang")
    follow_recruitments()
    wait_for(lambda: len(polls()) == 1)
    # A change of state is carried over without waiting for the next poll.
    lifecycle.pause_study(other.study)
    follow_recruitments()
    wait_for(lambda: len(polls()) == 1)
    assert (other.recruitment.status, stuck.recruitment.failures) == ("PAUSED", 0)
    prolific.release()
    wait_for(lambda: not polls())
    assert list(Recruitment.objects.order_by("pk").values_list("failures", flat=True)) == [1, 0]
    calls = len(prolific.calls)
    follow_recruitments()
    assert (polls(), len(prolific.calls)) == ([], calls)


def test_the_review_shows_each_mismatch(crowd, prolific, http):
    own = crowd(listeners=9, **SCREENING).publish().take_part("fine", "excluded")
    exclude(own, "excluded")
    prolific.arrive("guessed")
    prolific.submit("guessed", "DONE")
    own.take_part("late", "typo")
    prolific.leave("late", "TIMED-OUT")
    prolific.submit("typo", "D0NE")
    own.screen_out("out", "unpaid")
    prolific.leave("unpaid")
    stray = ApiListener(http, participant="stray")
    stray.answer(stray.steps()[0], {"native": "Finnish"})
    own.take_part("twice")
    own.study.listeners.filter(participant="twice").update(parameters={"STUDY_ID": "other"})
    own.follow()

    assert {row.participant: row.mismatch for row in review(own.study)} == {
        "fine": "",
        "excluded": "",
        "guessed": "code-without-answers",
        "late": "finished-but-not-submitted",
        "typo": "wrong-code",
        "out": "",
        "unpaid": "screened-out-but-unpaid",
        "twice": "another-study",
        "stray": "answers-without-submission",
    }
    own.confirm(offers.to_approve(own.study, own.user))
    rewarded = {name for name, paid in prolific.paid.items() if ("reward", 150) in paid}
    assert rewarded == {"fine", "excluded", "typo"}
    lists = lists_to_paste(own.study, screened_out="0,2")
    assert (lists.approve, lists.bonuses) == (["late"], ["unpaid,0.20"])


def test_someone_with_two_submissions_is_paid_for_one(crowd, prolific):
    own = crowd().publish()
    own.arrive("p1")
    prolific.leave("p1")
    own.take_part("p1")
    own.confirm(offers.to_approve(own.study, own.user))
    own.confirm(own.bonus())
    assert prolific.paid == {"p1": [("reward", 150), ("bonus", 100)]}
    assert [(row.mismatch, row.bonus) for row in review(own.study)] == [("", 0), ("", 100)]


def test_an_erased_id_does_not_come_back_and_they_can_still_be_paid(finished, prolific):
    finished.follow()
    outcomes.erase(finished.listener("p1"))
    finished.follow()
    erased, _ = review(finished.study)
    assert (erased.participant, erased.mismatch) == ("", "erased")
    everyone = offers.to_approve(finished.study, finished.user)
    assert f"cannot see that they finished: {erased.submission}." in everyone.details[-1]
    finished.confirm(offers.to_approve(finished.study, finished.user, [str(erased.submission)]))
    assert prolific.paid == {"p1": [("reward", 150)]}


def test_a_study_is_not_deleted_before_its_people_are_paid(finished):
    lifecycle.close_study(finished.study)
    finished.follow()
    with pytest.raises(InputError, match="waiting to be paid"):
        delete_study(finished.study, "study", "")
    finished.confirm(offers.to_approve(finished.study, finished.user))
    delete_study(finished.study, "study", "")
    assert not Recruitment.objects.exists()


def test_a_reward_that_was_paid_as_a_bonus_is_not_asked_for_again(crowd, prolific):
    late = crowd().publish().take_part("p1")
    prolific.leave("p1", "TIMED-OUT")
    late.follow()
    assert review(late.study)[0].mismatch == "finished-but-not-submitted"
    late.confirm(late.bonus("1.50", "p1"))
    assert review(late.study)[0].mismatch == "paid-as-a-bonus"
    assert lists_to_paste(late.study).approve == []


def test_places_added_on_prolific_beyond_the_budget_are_warned_of(crowd, prolific):
    small = crowd(listeners=2).publish(budget="5")
    assert not small.warnings()
    prolific.study["total_available_places"] = 10
    small.follow()
    assert "comes to £21.00, which is over its budget of £5.00" in small.warnings()


def test_a_code_that_prolific_lacks_is_warned_of(crowd, prolific):
    published = crowd().publish()
    prolific.study["completion_codes"][0]["code"] = "OLDER"
    published.follow()
    assert "lacks a code that listeners get here: DONE" in published.warnings()
