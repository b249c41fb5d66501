"""Removes from storage what a killed process or an outage would leave there.

Only what has been noted in the database is ever removed. A file that no row names may belong to a
restore under way, or to another database, so the storage is never searched for strays.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now

from earmark_analysis.errors import InputError
from earmark_experiments.apps.jobs.models import Job, Leftover
from earmark_experiments.apps.jobs.queue import LEASE, UNFINISHED, JobLostError, renew
from earmark_experiments.apps.studies.locking import write_turn
from earmark_experiments.apps.studies.storage import StorageOutageError, remove_folder

#: A command or a request has no lease. After this long, it is taken to have been killed.
PATIENCE = timedelta(days=1)

logger = logging.getLogger(__name__)


class Provisional:
    def __init__(self, name: str, job: Job | None) -> None:
        self.job, self.kept = job, False
        note = {"job_id": job.pk, "attempt": job.attempts} if job else {"due": Now() + PATIENCE}
        with write_turn():
            self.row = Leftover.objects.filter(pk=Leftover.objects.create(name=name, **note).pk)

    def keep(self) -> None:
        """Call it last in the transaction that stores the rows which name these files."""
        if self.job and not renew(self.job):
            raise JobLostError
        if not self.row.exclude(due__lte=Now()).delete()[0]:
            raise InputError("Storing the files took more than a day. Try again.")
        self.kept = True


@contextmanager
def provisional(name: str, job: Job | None = None) -> Iterator[Provisional]:
    """What is stored under this new name is removed again, unless it is kept."""
    files = Provisional(name, job)
    try:
        yield files
    finally:
        # The row is back if the transaction failed after `keep`.
        if (not files.kept or files.row.exists()) and _remove(name):
            with write_turn():
                files.row.delete()


def discard_after(job: Job, name: str) -> None:
    """For a job's input, which goes however the job ends."""
    Leftover.objects.create(name=name, job_id=job.pk)


def discard(name: str) -> None:
    """Remove a file or a folder for good, once the present transaction is committed.

    A worker does so again later, in case that failed, or a job was still writing there.
    """
    Leftover.objects.create(name=name, due=Now() + LEASE)
    transaction.on_commit(lambda: _remove(name))


def sweep_leftovers() -> None:
    job = Job.objects.filter(UNFINISHED, pk=OuterRef("job_id"))
    attempt = job.filter(state=Job.State.RUNNING, attempts=OuterRef("attempt"))
    # An attempt that has ended never comes back, and can keep nothing any more.
    in_use = Exists(attempt) | (Q(attempt=None) & Exists(job))
    if (abandoned := Leftover.objects.filter(~in_use, due=None)).exists():
        # Its process has that long to stop writing.
        abandoned.update(due=Now() + LEASE)
    for leftover in Leftover.objects.filter(due__lte=Now()).order_by("due"):
        if not _remove(leftover.name):
            # The others go first next time.
            Leftover.objects.filter(pk=leftover.pk).update(due=Now() + LEASE)
            return
        leftover.delete()


def _remove(name: str) -> bool:
    try:
        remove_folder(name)
    except (StorageOutageError, OSError) as error:
        logger.warning("Files that are no longer wanted will be removed later: %s", error)
        return False
    return True
