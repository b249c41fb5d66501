"""Keeps the study on Prolific in step with Earmark's, within the budget."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from earmark_analysis.document.wording import count
from earmark_analysis.errors import InputError, listing
from earmark_experiments.apps.prolific.models import Payment, Recruitment, Submission
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.services.prolific import ledger, needs, replies
from earmark_experiments.services.prolific.client import Client, ProlificError
from earmark_experiments.services.prolific.money import money
from earmark_experiments.services.prolific.reading import read, require_recruitment
from earmark_experiments.services.prolific.tokens import client_with, credential_for, sponsor_of

Status, Kind = Recruitment.Status, Payment.Kind
#: Fewer would have Prolific pause the study again at once.
FEWEST_NEW_SLOTS = 5
_LOOKING = "Earmark looks for it in Prolific's records"
NO_SPONSOR = (
    "Earmark is not following this study, so it adds no places, and pausing or closing does not "
    "reach Prolific. To start following it, confirm a budget with your own token."
)


def follow(recruitment: Recruitment) -> None:
    """Read Prolific's records, and act on them with the token of whoever confirmed the budget."""
    try:
        if (sponsor := sponsor_of(recruitment)) is None:
            raise InputError(NO_SPONSOR)
        with client_with(sponsor) as client:
            read(client, recruitment)
            steering = _Steering(client, recruitment)
            _give_notice(recruitment, steering.steer())
            if steering.has_acted:
                read(client, recruitment)
    except InputError as error:
        Recruitment.objects.filter(pk=recruitment.pk).update(error=str(error))
        raise


def check_now(study: Study, user: User) -> Recruitment:
    """What the worker would do. Where nobody has confirmed a budget, it only reads."""
    credential, recruitment = credential_for(study, user), require_recruitment(study)
    if sponsor_of(recruitment):
        follow(recruitment)
    else:
        with client_with(credential) as client:
            read(client, recruitment)
    recruitment.refresh_from_db()
    return recruitment


def carry_over(recruitment: Recruitment) -> list[str]:
    """For a pause or a close made while no worker may be running. Returns what is still amiss."""
    with suppress(InputError):
        # Its reason is stored, and comes back among the warnings.
        follow(recruitment)
    recruitment.refresh_from_db()
    return warnings_on(recruitment)


def warnings_on(recruitment: Recruitment) -> list[str]:
    """All that the researcher has to attend to."""
    found = [recruitment.error]
    if recruitment.is_published:
        found.append(recruitment.notice if sponsor_of(recruitment) else NO_SPONSOR)
        found += _out_of_step(recruitment)
    unknown = recruitment.payments.filter(state=Payment.State.UNKNOWN)
    for one in unknown:
        step = "Look on Prolific, and settle it" if one.needs_a_verdict else _LOOKING
        found.append(f"{one.title}: the outcome is unknown. {one.note} {step}.")
    return list(dict.fromkeys(filter(None, found)))


def _out_of_step(one: Recruitment) -> Iterator[str]:
    if one.status == Status.ACTIVE and one.study.state != Study.State.OPEN:
        yield f"The study is {one.study.state} here, but Prolific was last seen recruiting for it."
    if not one.has_ended and needs.leads_elsewhere(one.link):
        yield "The link on Prolific does not lead to this server's public address."
    if not one.has_ended and (codes := needs.missing_codes(one)):
        yield (
            f"The study on Prolific lacks a code that listeners get here: {listing(codes)}. "
            "You can still approve them."
        )
    if one.budget and (spent := ledger.committed(one)) > one.budget:
        yield (
            f"The study comes to {money(spent, one.currency)}, which is over its budget of "
            f"{money(one.budget, one.currency)}. Nobody can be paid from here until you raise it."
        )


def _give_notice(recruitment: Recruitment, notice: str) -> None:
    own = Recruitment.objects.filter(pk=recruitment.pk)
    if own.exclude(notice=notice).update(notice=notice) and notice:
        recruitment.study.log(Event.Kind.PROLIFIC, notice)


class _Steering:
    """One decision, on records that have just been read."""

    def __init__(self, client: Client, recruitment: Recruitment) -> None:
        self.client, self.recruitment = client, recruitment
        self.study = Study.objects.get(pk=recruitment.study_id)
        self.status, self.places = recruitment.status, recruitment.places
        self.completed = recruitment.count(*Submission.COMPLETED)
        self.under_way = recruitment.count(*Submission.UNDER_WAY)
        self.has_acted = False

    def steer(self) -> str:
        """Returns what keeps listeners from coming, if anything does."""
        if self.status not in (Status.ACTIVE, Status.PAUSED, *Recruitment.ENDED):
            return ""
        if self.study.state != Study.State.OPEN:
            self._turn_people_away()
        elif wanted := needs.lists_to_fill(self.study):
            return self._invite(wanted)
        elif self.status == Status.ACTIVE and self._has_vacancies():
            # Between two rounds, say, they would only be turned away.
            self._hold(True)
            self._transition("PAUSE", "Paused on Prolific, since no list is free.")
        return ""

    def _has_vacancies(self) -> bool:
        return self.completed + self.under_way < self.places

    def _turn_people_away(self) -> None:
        self._hold(True)
        is_over = self.study.state == Study.State.CLOSED and not self.under_way
        if is_over and not self.recruitment.has_ended:
            self._transition("STOP", "Stopped on Prolific, since the study is closed.")
        elif self.status == Status.ACTIVE:
            # Also on closing, so that those under way can still hand in their codes.
            self._transition("PAUSE", f"Paused on Prolific, since the study is {self.study.state}.")

    def _invite(self, wanted: int) -> str:
        one = self.recruitment
        if ledger.open_payments(one, *ledger.RAISES).exists():
            return "Earmark has asked Prolific for more places or slots, and waits to see them."
        if self.status == Status.PAUSED:
            if 0 < one.slots <= one.count(Submission.Status.SCREENED_OUT):
                self._hold(True)
                if not self._add_slots(max(wanted, FEWEST_NEW_SLOTS)):
                    return (
                        "Prolific has paused the study, since its screen-out slots are used up. "
                        "The budget allows no more. Raise it to go on."
                    )
            elif not one.held:
                return self._halted_by_hand("paused")
        # Those still under way are left out, since they may yet give their places back.
        total = self.completed + wanted
        if one.has_ended and self.completed + self.under_way < self._places_confirmed():
            if not one.held:
                return self._halted_by_hand("stopped")
            # Only a further place starts a study that was stopped.
            total = max(total, self.places + 1)
        if total > self.places:
            self._add_places(total - self.places)
        if self.status == Status.PAUSED and self._has_vacancies():
            if ledger.room(one) < 0:
                return "The study costs more than its budget, so it stays paused on Prolific."
            self._transition("START", "Started again on Prolific.")
            self._hold(False)
        elif self.status == Status.ACTIVE or (one.has_ended and self.places > one.places):
            self._hold(False)
        if total > self.places:
            now, needed = (self.client.price(one.reward, n) for n in (self.places, total))
            least = money(ledger.committed(one) + needed - now, one.currency)
            return (
                f"The study needs {count(total - self.places, 'more place')} on Prolific, and its "
                f"budget of {money(one.budget, one.currency)} does not allow that. "
                f"Raise it to at least {least}."
            )
        return ""

    def _halted_by_hand(self, how: str) -> str:
        return (
            f"The study was {how} on Prolific, and not by Earmark, which leaves it so. Start it "
            "there, or pause it here and reopen it a minute later."
        )

    def _places_confirmed(self) -> int:
        """Stopping a study may lower Prolific's own number to the places taken."""
        kinds = (Kind.PUBLISH, Kind.PLACES)
        last = self.recruitment.payments.filter(kind__in=kinds, state=Payment.State.DONE).last()
        return max(self.places, int(last.terms["places"]) if last else 0)

    def _add_places(self, most: int) -> None:
        more, amount = self._affordable(self.recruitment.priced[0], self.places, most)
        total = self.places + more
        terms = {"places": total, "change": {"total_available_places": total}}
        title = f"Raise the places from {self.places:,} to {total:,}"
        if more and self._spend(Kind.PLACES, title, amount, terms):
            self.places = total

    def _add_slots(self, most: int) -> bool:
        one = self.recruitment
        used = one.count(Submission.Status.SCREENED_OUT)
        more, amount = self._affordable(one.priced[1], used, most)
        codes = deepcopy(one.codes)
        for action in (action for code in codes for action in code.get("actions") or ()):
            if action["action"] == replies.SCREEN_OUT:
                action["slots"] = used + more
        terms = {"slots": used + more, "change": {"completion_codes": codes}}
        title = f"Raise the screen-out slots, which were used up, to {used + more:,}"
        return more > 0 and self._spend(Kind.SLOTS, title, amount, terms)

    def _affordable(self, priced: list[int], now: int, most: int) -> tuple[int, int]:
        """How many more the budget allows, and what they add to the cost, by Prolific's prices."""
        reward, paid_for = priced
        room = ledger.room(self.recruitment)
        before = self.client.price(reward, paid_for)
        each = max(before / paid_for if paid_for else reward, 1)
        # One more than the estimate is tried first, since Prolific rounds its fees.
        more = min(most, max(paid_for - now, 0) + int(room / each) + 1)
        while more > 0:
            amount = max(self.client.price(reward, now + more) - before, 0)
            if amount <= room:
                return more, amount
            more -= 1
        return 0, 0

    def _spend(self, kind: str, title: str, amount: int, terms: dict[str, Any]) -> bool:
        """The total is sent, and not the rise, so even a repeat could not add twice."""
        seen = self.recruitment
        with locked(seen.study_id):
            now = Recruitment.objects.get(pk=seen.pk)
            is_same = (now.places, now.slots) == (seen.places, seen.slots)
            if not is_same or ledger.open_payments(now, kind).exists():
                raise InputError("The study was being changed on Prolific just then.")
            if amount > ledger.room(now):
                return False
            claimed = {"state": Payment.State.SENDING, "sent_at": timezone.now()}
            payment = now.payments.create(
                kind=kind, title=title, amount=amount, terms=terms, **claimed
            )
        self.has_acted = True
        try:
            ledger.send(self.client, payment)
        except ProlificError:
            # It is tried again, and while the funds are short, its rows would pile up.
            payment.delete()
            raise
        return True

    def _hold(self, held: bool) -> None:
        """Set before the call, so that a lost reply does not make the pause look like another's."""
        Recruitment.objects.filter(pk=self.recruitment.pk).update(held=held)

    def _transition(self, action: str, text: str) -> None:
        self.client.transition(self.recruitment.prolific_id, action)
        self.study.log(Event.Kind.PROLIFIC, text)
        self.has_acted = True
