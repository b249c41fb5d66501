"""Takes turns at changing a study, and at writing to SQLite."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.db import connection, transaction

from earmark_analysis.errors import InputError
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.digest import digest

_sqlite_writer = threading.RLock()


def write_turn() -> AbstractContextManager[object]:
    """SQLite's writers poll for their turn, with long sleeps. A queue is quicker and fairer."""
    return _sqlite_writer if connection.vendor == "sqlite" else nullcontext()


@contextmanager
def locked(study_id: int) -> Iterator[Study]:
    """The study as it is now, in a transaction that excludes all other holders of its lock."""
    with write_turn(), transaction.atomic():
        # On SQLite, the transaction itself (IMMEDIATE) is the lock.
        yield Study.objects.select_for_update(no_key=True).get(pk=study_id)


def fingerprint(study: Study) -> str:
    return digest(f"{study.key} {study.state} {study.revision} {study.protocol_json}")


def require_unchanged(current: Study, seen: Study) -> None:
    if fingerprint(current) != fingerprint(seen):
        raise InputError(f"Someone else changed '{current.slug}' just now. Try again.")


def require_draft(study: Study) -> None:
    if study.state != Study.State.DRAFT:
        raise InputError("The stimuli of a study that has opened are locked. Change a copy of it.")


_STATES = {
    "draft": "it is still a draft. Open it first",
    "open": "it is open already",
    "paused": "it is paused. Reopen it to take listeners again",
    "closed": "it is closed. Reopen it, or add listeners, to take listeners again",
}


def require_state(study: Study, state: Study.State, action: str) -> None:
    """`action` completes "It cannot be", as "paused" does."""
    if study.state != state:
        raise InputError(f"'{study.slug}' cannot be {action}: {_STATES[study.state]}.")
