"""No money moves without a confirmation of its amount, beyond the budget, or twice."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from earmark.backups.restoring import restore_backup
from earmark.backups.writing import write_backup
from earmark_analysis.errors import InputError
from earmark_analysis.progress import unwatched
from earmark_experiments.apps.prolific.models import Payment, followed
from earmark_experiments.services.prolific import confirming, ledger, offers, tokens
from earmark_experiments.services.prolific.client import Client
from earmark_experiments.services.prolific.money import read_amount
from earmark_experiments.services.studies.lifecycle import close_study
from tests.support.experimenters import account
from tests.support.prolific import an_hour_passes

pytestmark = pytest.mark.slow

PAY = "POST bulk-bonus-payments/ID/pay/"
ONCE = {"p1": [("bonus", 100)], "p2": [("bonus", 100)]}


def state_of(payment):
    payment.refresh_from_db()
    return payment.state


def test_amounts_are_read_rightly_or_refused():
    right = {"1.50": 150, "1,50": 150, "£1.50": 150, " 1,5 £": 150, "GBP 30": 3000, "0.07": 7}
    assert {text: read_amount(text, "GBP") for text in right} == right
    wrong = ["1,500", "1.500", "1 500", "1,500.00", "$1.50", "1.5 usd", "50p", "-1", "0", "0.00"]
    for text in [*wrong, "", "1e3", "nan", "1.", "١", "1.50\n2", "9" * 7]:
        with pytest.raises(InputError):
            read_amount(text, "GBP")


@pytest.mark.parametrize("guarded", [True, False])
@pytest.mark.parametrize("same_offer", [True, False])
def test_of_racing_confirmations_one_pays(finished, prolific, monkeypatch, guarded, same_offer):
    """A double click, and two tabs. Without the claim, the same race pays twice."""
    first = finished.bonus()
    shown = [first, first if same_offer else finished.bonus()]
    start, claim = threading.Barrier(2), ledger.claim

    def claim_at_once(payment, check):
        start.wait(30)
        if guarded:
            claim(payment, check)

    def confirm(offer):
        with closing(connection), suppress(InputError):
            finished.confirm(offer)

    monkeypatch.setattr(ledger, "claim", claim_at_once)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(confirm, shown))
    assert prolific.paid["p1"] == [("bonus", 100)] * (1 if guarded else 2)


@pytest.mark.parametrize("guarded", [True, False])
def test_racing_bonuses_share_one_budget(finished, prolific, monkeypatch, guarded):
    finished.set_budget("8")
    shown = [finished.bonus("1", name) for name in ("p1", "p2")]
    start, claim = threading.Barrier(2), ledger.claim

    def claim_at_once(payment, check):
        check(finished.recruitment, payment)
        start.wait(30)
        claim(payment, check if guarded else lambda *_: None)

    def confirm(offer):
        with closing(connection), suppress(InputError):
            finished.confirm(offer)

    monkeypatch.setattr(ledger, "claim", claim_at_once)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(confirm, shown))
    assert len(prolific.paid) == (1 if guarded else 2)


def test_the_claim_is_committed_before_the_call(finished, prolific):
    offer, seen = finished.bonus(), []

    def look(route):
        if route == PAY:
            with closing(connection):
                seen.append(Payment.objects.get(pk=offer.pk).state)

    prolific.watch = look
    assert finished.confirm(offer).state == "done"
    assert seen == ["sending"]


@pytest.mark.parametrize("how", ["drop", "stall", "crash-late"])
def test_a_bonus_whose_reply_is_lost_is_settled_from_the_records(
    finished, prolific, impatient, how
):
    prolific.pays_later = True
    prolific.fail(PAY, how)
    offer = finished.bonus()
    assert finished.confirm(offer).state == "unknown"
    assert "outcome is unknown" in finished.warnings()
    with pytest.raises(InputError, match="second time"):
        finished.confirm(offer)
    with pytest.raises(InputError, match="not settled"):
        finished.bonus(again=True)
    assert ledger.committed(finished.recruitment) == 630 + 280

    prolific.pay_out()
    finished.follow()
    assert (state_of(offer), prolific.paid, prolific.calls.count(PAY)) == ("done", ONCE, 1)
    assert (ledger.committed(finished.recruitment), finished.warnings()) == (630 + 280, "")


@pytest.mark.parametrize("arrived", [True, False])
def test_a_process_killed_around_the_call_pays_nothing_more(
    finished, prolific, monkeypatch, arrived
):
    offer, pay = finished.bonus(), Client.pay_bonus

    def killed(client, bonus):
        if arrived:
            pay(client, bonus)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(Client, "pay_bonus", killed)
        finished.confirm(offer)
    assert state_of(offer) == "sending"
    an_hour_passes()
    finished.follow()
    assert state_of(offer) == ("done" if arrived else "unknown")
    assert prolific.calls.count(PAY) == arrived


def test_only_the_researcher_can_say_that_a_bonus_was_not_paid(finished, prolific):
    prolific.fail(PAY, "lose")
    lost = finished.confirm(finished.bonus())
    with pytest.raises(InputError, match="Wait"):
        ledger.give_verdict(lost, was_paid=False, by="ada")
    an_hour_passes()
    finished.follow()
    assert (state_of(lost), prolific.paid) == ("unknown", {})
    ledger.give_verdict(lost, was_paid=False, by="ada")
    finished.confirm(finished.bonus())
    assert prolific.paid == ONCE


@pytest.mark.parametrize(("how", "words"), [("throttle", "too busy"), ("refuse", "refused")])
def test_a_refused_bonus_is_not_tried_again_but_may_be_offered_anew(finished, prolific, how, words):
    prolific.fail(PAY, how)
    offer = finished.bonus()
    with pytest.raises(InputError, match=words):
        finished.confirm(offer)
    assert (state_of(offer), prolific.calls.count(PAY)) == ("failed", 1)
    finished.confirm(finished.bonus())
    assert prolific.paid == ONCE


def test_a_second_bonus_must_be_asked_for(finished, prolific):
    finished.confirm(finished.bonus("1", "L001", "p1"))
    offer = finished.bonus()
    assert (len(offer.people), offer.amount) == (1, 140)
    assert "1 other is left out" in offer.details[-1]
    finished.confirm(offer)
    with pytest.raises(InputError, match="had a bonus already"):
        finished.bonus()
    assert prolific.paid == ONCE
    assert finished.confirm(finished.bonus("0,25", "p2", again=True)).state == "done"
    assert prolific.paid["p2"] == [("bonus", 100), ("bonus", 25)]


def test_a_confirmation_is_bound_to_what_was_shown(finished, prolific):
    study, user = finished.study, finished.user
    approval, bonus = offers.to_approve(study, user), finished.bonus()
    assert (approval.amount, bonus.amount, prolific.paid) == (420, 280, {})
    with pytest.raises(InputError, match=r"which is £2\.80"):
        confirming.confirm(study, user, bonus.key, "2.00")
    tokens.save_token(editor := account("bob", study, "editor"), prolific.token)
    with pytest.raises(InputError, match="someone else"):
        confirming.confirm(study, editor, bonus.key, "2.80")

    finished.take_part("p3").confirm(approval)
    assert prolific.paid == {"p1": [("reward", 150)], "p2": [("reward", 150)]}
    # As if paid on Prolific's own site.
    next(iter(prolific.submissions.values()))["bonus_payments"].append(100)
    with pytest.raises(InputError, match="since that was shown"):
        finished.confirm(bonus)
    late = finished.bonus()
    an_hour_passes()
    with pytest.raises(InputError, match="too long ago"):
        finished.confirm(late)
    assert PAY not in prolific.calls


def test_the_budget_covers_bonuses_with_their_fees(finished, prolific):
    with pytest.raises(InputError, match=r"costs £6\.30"):
        finished.set_budget("6.29")
    finished.set_budget("9.09")
    with pytest.raises(InputError, match=r"come to £9\.10"):
        finished.bonus()
    # The place that nobody took is then no longer set aside.
    close_study(finished.study)
    finished.follow()
    finished.confirm(finished.bonus())
    assert ledger.committed(finished.recruitment) == 420 + 280


def test_places_added_on_prolific_count_against_the_budget(finished, prolific):
    prolific.study["total_available_places"] = 50
    with pytest.raises(InputError, match="Raise the budget"):
        offers.to_approve(finished.study, finished.user)


def test_an_approval_whose_request_is_lost_may_be_confirmed_anew(finished, prolific):
    prolific.fail("bulk-approve", "lose")
    lost = finished.confirm(offers.to_approve(finished.study, finished.user))
    an_hour_passes()
    finished.follow()
    assert (state_of(lost), prolific.paid) == ("failed", {})
    finished.confirm(offers.to_approve(finished.study, finished.user))
    assert len(prolific.paid) == 2


@pytest.fixture
def restore(tmp_path, settings, prolific):
    """Makes a backup now. The function that it returns puts that into an empty installation."""

    def back_up(crowd):
        write_backup(tmp_path / "backup.zip", unwatched)

        def restore():
            call_command("flush", interactive=False, verbosity=0)
            settings.MEDIA_ROOT = tmp_path / "restored"
            restore_backup(tmp_path / "backup.zip", unwatched)
            tokens.save_token(User.objects.get(), prolific.token)

        return restore

    return back_up


def test_a_restored_backup_pays_nothing_again(finished, prolific, restore):
    offer = finished.bonus()
    go_back = restore(finished)
    finished.take_part("p3").confirm(offer)
    go_back()

    assert state_of(offer) == "offered"
    with pytest.raises(InputError, match="Start again"):
        finished.confirm(offer)
    with pytest.raises(InputError, match="had a bonus already"):
        finished.bonus()
    assert (prolific.paid, ledger.committed(finished.recruitment)) == (ONCE, 630 + 280)
    # The answers of p3 are lost, and only the researcher can decide to buy them again.
    assert not followed().exists()
    assert "confirm a budget" in finished.warnings()
    finished.set_budget("100")
    assert finished.follow() == ("ACTIVE", 4)


def test_a_backup_from_before_the_draft_does_not_publish_again(crowd, prolific, restore):
    own = crowd()
    go_back = restore(own)
    own.publish()
    go_back()
    assert own.draft().is_published
    with pytest.raises(InputError, match="already"):
        offers.to_publish(own.study, own.user, "100")
    assert len(prolific.studies) == 1
