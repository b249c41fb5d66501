"""Carries out an offer, once, for the account that it was shown to."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.apps.prolific.models import Payment, Recruitment
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.prolific import ledger, offers
from earmark_experiments.services.prolific.client import ProlificError
from earmark_experiments.services.prolific.money import money, read_amount
from earmark_experiments.services.prolific.reading import read
from earmark_experiments.services.prolific.tokens import client_with, credential_for

OFFER_LASTS = timedelta(minutes=30)


def payment_with(study: Study, key: str) -> Payment:
    payments = Payment.objects.filter(recruitment__study=study)
    if key.isalnum() and (found := payments.filter(key=key).first()):
        return found
    raise InputError("This study has no such payment. Start again.")


def confirm(study: Study, user: User, key: str, amount: str) -> Payment:
    """`amount` is the one that was shown. The payment's state says how it went."""
    credential, offer = credential_for(study, user), payment_with(study, key)
    recruitment = offer.recruitment
    ledger.require_offered(offer)
    if offer.credential_id != credential.pk or timezone.now() - offer.created_at > OFFER_LASTS:
        raise InputError("That was shown to someone else, or too long ago. Start again.")
    if read_amount(amount, recruitment.currency) != offer.amount:
        right = money(offer.amount, recruitment.currency)
        raise InputError(f"That is not the amount, which is {right}. Nothing was done.")
    with client_with(credential) as client:
        try:
            read(client, recruitment, offer.people if offer.kind == Payment.Kind.BONUS else ())
        except ProlificError as error:
            raise ProlificError(f"{error} Nothing was done.") from None
        ledger.claim(offer, _accept)
        ledger.send(client, offer)
        # If Prolific cannot be read just now, the worker settles it.
        with suppress(ProlificError):
            read(client, recruitment)
    offer.refresh_from_db()
    return offer


def _accept(recruitment: Recruitment, offer: Payment) -> None:
    offers.check(recruitment, offer)
    changes: dict[str, object] = {"due_at": timezone.now()}
    if "budget" in offer.terms:
        changes |= {"budget": offer.terms["budget"], "credential_id": offer.credential_id}
    Recruitment.objects.filter(pk=recruitment.pk).update(**changes)


def outcome_of(payment: Payment) -> str:
    """For the person who has just confirmed it."""
    what = f"{payment.title} ({money(payment.amount, payment.recruitment.currency)})"
    if payment.state == Payment.State.UNKNOWN:
        return f"{what}: the outcome is unknown. Do not pay it by hand before it is settled."
    return f"{what}: {payment.get_state_display()}."
