"""What has been committed, and the one way in which more is: claim, send, settle."""

from collections.abc import Callable

from django.db.models import QuerySet, Sum
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.apps.prolific.models import Payment, Recruitment, Submission
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Event
from earmark_experiments.services.prolific.client import Client, NoAnswerError, ProlificError
from earmark_experiments.services.prolific.money import money

Kind, State = Payment.Kind, Payment.State
RAISES = (Kind.PLACES, Kind.SLOTS)


def open_payments(recruitment: Recruitment, *kinds: str) -> QuerySet[Payment]:
    return recruitment.payments.filter(state__in=Payment.OPEN, kind__in=kinds or Kind.values)


def people_in(payments: QuerySet[Payment]) -> set[str]:
    return {one for payment in payments for one in payment.people}


def _total(payments: QuerySet[Payment]) -> int:
    return int(payments.aggregate(total=Sum("amount", default=0))["total"])


def committed(recruitment: Recruitment) -> int:
    """All that the study may come to cost. What may have been paid counts as paid."""
    paid_here = _total(recruitment.payments.filter(kind=Kind.BONUS, state=State.DONE))
    unsettled = _total(open_payments(recruitment, Kind.BONUS, *RAISES))
    return recruitment.cost + max(recruitment.bonuses, paid_here) + unsettled


def room(recruitment: Recruitment) -> int:
    return recruitment.budget - committed(recruitment)


def require_room(recruitment: Recruitment, amount: int, title: str) -> None:
    if amount > room(recruitment):
        needed = money(committed(recruitment) + amount, recruitment.currency)
        budget = money(recruitment.budget, recruitment.currency)
        raise InputError(
            f"{title}: the study would come to {needed}, and its budget is {budget}. "
            "Raise the budget first."
        )


def bonuses_had(recruitment: Recruitment) -> dict[str, int]:
    """By submission, with those that may have been paid."""
    had = dict(recruitment.submissions.values_list("prolific_id", "bonus"))
    bonuses = recruitment.payments.filter(kind=Kind.BONUS, state__in=[*Payment.OPEN, State.DONE])
    for payment in bonuses:
        for one, before in payment.people.items():
            had[one] = max(had[one], before + payment.terms["each"])
    return had


def claim(payment: Payment, check: Callable[[Recruitment, Payment], None]) -> None:
    """Whoever returns from this is the only one to send it, and the claim is on the disk.

    `check` raises if the payment may no longer be made. It runs under the study's lock.
    """
    with locked(payment.recruitment.study_id):
        current = Recruitment.objects.get(pk=payment.recruitment_id)
        require_offered(current.payments.get(pk=payment.pk))
        check(current, payment)
        if not payment.move((State.OFFERED,), State.SENDING, sent_at=timezone.now()):
            raise InputError("That was confirmed just now, and is not done a second time.")


def require_offered(payment: Payment) -> None:
    if payment.state != State.OFFERED:
        raise InputError(
            "That was confirmed before, and is not done a second time. "
            f"Its state is: {payment.get_state_display()}."
        )


def send(client: Client, payment: Payment) -> None:
    """Make a claimed payment's one call. Raises ProlificError if it surely moved nothing."""
    study, terms = payment.recruitment.prolific_id, payment.terms
    try:
        match payment.kind:
            case Kind.PUBLISH:
                client.transition(study, "PUBLISH")
            case Kind.PLACES | Kind.SLOTS:
                client.change_study(study, terms["change"])
            case Kind.APPROVAL:
                client.approve(payment.people)
            case Kind.BONUS:
                client.pay_bonus(terms["bonus"])
    except NoAnswerError as error:
        payment.move((State.SENDING,), State.UNKNOWN, note=str(error))
    except ProlificError as error:
        payment.move((State.SENDING,), State.FAILED, note=str(error))
        raise
    else:
        payment.move((State.SENDING,), State.SENT)


def settle(recruitment: Recruitment) -> None:
    """By Prolific's records, as just stored. Needs the study's lock."""
    for payment in open_payments(recruitment):
        if _is_on_record(recruitment, payment):
            _close(payment, State.DONE, "", payment.by)
        elif payment.needs_a_verdict:
            note = "Prolific's records do not show it for everyone."
            payment.move((State.SENDING, State.SENT), State.UNKNOWN, note=note)
        elif payment.is_overdue:
            # Unlike a bonus, asking for any of these again cannot pay twice.
            _close(payment, State.FAILED, "Prolific's records do not show all of it.", "")


def _is_on_record(recruitment: Recruitment, payment: Payment) -> bool:
    people = recruitment.submissions.filter(prolific_id__in=list(payment.people))
    match payment.kind:
        case Kind.PUBLISH:
            return recruitment.is_published
        case Kind.PLACES:
            return bool(recruitment.places >= payment.terms["places"])
        case Kind.SLOTS:
            return bool(recruitment.slots >= payment.terms["slots"])
        case Kind.APPROVAL:
            return not people.filter(status=Submission.Status.AWAITING_REVIEW).exists()
        case Kind.BONUS:
            each = payment.terms["each"]
            return all(one.bonus >= payment.people[one.prolific_id] + each for one in people)
    # A budget is nothing to Prolific.
    return True


def _close(payment: Payment, state: Payment.State, note: str, by: str) -> None:
    if payment.move(Payment.OPEN, state, note=note):
        recruitment = payment.recruitment
        amount = money(payment.amount, recruitment.currency)
        text = f"{payment.title} ({amount}): {state.label}. {note}"
        recruitment.study.log(Event.Kind.PROLIFIC, text.strip(), by)


def give_verdict(payment: Payment, *, was_paid: bool, by: str) -> None:
    """The researcher's word on a bonus that the records have not settled. It pays nothing."""
    with locked(payment.recruitment.study_id):
        payment.refresh_from_db()
        if payment.state not in Payment.OPEN:
            raise InputError(f"That is settled. Its state is: {payment.get_state_display()}.")
        if not payment.needs_a_verdict:
            raise InputError("Prolific may still be at work on that. Wait for ten minutes.")
        _close(payment, State.DONE if was_paid else State.FAILED, "Settled by hand.", by)
    payment.refresh_from_db()
