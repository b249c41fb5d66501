"""Takes turns at changing a study, and at writing to SQLite."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.db import connection, transaction

from earmark_experiments.studies.models import Study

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
