"""Lets one of several identical requests act, whichever process each reaches."""

import time
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from earmark_experiments.apps.accounts.models import Receipt
from earmark_experiments.apps.studies.locking import write_turn

LIFETIME = timedelta(days=30)
#: How long a repeat waits for the first request to end.
PATIENCE_SECONDS = 20
#: Every page lets the browser drop accepted text, so only the last few can be news to it.
MOST_TOLD = 20


def claim(user: User, digest: str, serial: str) -> Receipt | None:
    """None if this request is the one to act. Otherwise the receipt of the one that was."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        with write_turn():
            receipt, is_first = user.receipts.get_or_create(pk=digest, defaults={"serial": serial})
        if is_first:
            return None
        if receipt.location or time.monotonic() > deadline:
            return receipt
        time.sleep(0.05)


def settle(digest: str, location: str) -> None:
    """With no location the form was refused, and may be sent again."""
    with write_turn():
        if location:
            Receipt.objects.filter(pk=digest).update(location=location)
        else:
            Receipt.objects.filter(pk=digest).delete()


def accepted_serials(user: User) -> list[str]:
    done = user.receipts.exclude(location="").order_by("-created_at")
    return list(done.values_list("serial", flat=True)[:MOST_TOLD])


def discard_old_receipts() -> None:
    with write_turn():
        Receipt.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()
