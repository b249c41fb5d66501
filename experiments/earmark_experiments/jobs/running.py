"""Runs a job under a lease, which lapses within seconds when its worker dies."""

import logging
import threading
from datetime import timedelta

from django.db import DatabaseError, OperationalError, connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from earmark_analysis.errors import InputError
from earmark_experiments.jobs.models import Job
from earmark_experiments.jobs.registry import handler_for
from earmark_experiments.vocabulary.progress import Progress, unwatched

LEASE = timedelta(seconds=10)
RENEW_SECONDS = 1
#: A job that keeps killing its worker must not do so for ever.
MOST_ATTEMPTS = 5

logger = logging.getLogger(__name__)


def enqueue(kind: str, study_id: int | None, **arguments: object) -> Job:
    """Queue a job, unless the same one is waiting already."""
    fields = {"kind": kind, "study_id": study_id, "arguments": arguments}
    waiting = Job.objects.filter(state=Job.State.WAITING, **fields).first()
    return waiting or Job.objects.create(**fields)


def claimable() -> QuerySet[Job]:
    """Waiting and abandoned jobs. A study's jobs of one kind run one at a time."""
    # By the database's clock, since workers' clocks may differ.
    held = Q(state=Job.State.RUNNING, lease_until__gt=Now())
    rival = Job.objects.filter(held, study=OuterRef("study"), kind=OuterRef("kind"))
    unfinished = Job.objects.filter(state__in=[Job.State.WAITING, Job.State.RUNNING])
    return unfinished.filter(~held, ~Exists(rival))


def run_job(job_id: int, progress: Progress = unwatched) -> bool:
    """Run the job to its end, or return False if it is not there to be claimed."""
    job = claimable().filter(pk=job_id).first()
    if job is None:
        return False
    claim = claimable().filter(pk=job_id, attempts=job.attempts)
    if not claim.update(
        state=Job.State.RUNNING, attempts=F("attempts") + 1, lease_until=Now() + LEASE
    ):
        return False
    job.attempts += 1
    mine = Job.objects.filter(pk=job_id, attempts=job.attempts, state=Job.State.RUNNING)
    try:
        if job.attempts > MOST_ATTEMPTS:
            raise InputError(f"It was cut short {MOST_ATTEMPTS} times. Is memory running out?")
        with _Heartbeat(mine, progress) as heartbeat:
            handler_for(job.kind)(job, heartbeat.report)
    except OperationalError:
        logger.exception("The database failed during job %s, which will run again", job_id)
    except InputError as error:
        mine.update(state=Job.State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        mine.update(state=Job.State.FAILED, error=f"{type(error).__name__}: {error}")
    else:
        mine.update(state=Job.State.DONE, share_done=1, doing="")
    return True


class _Heartbeat(threading.Thread):
    """Renews the lease, and records progress with it."""

    def __init__(self, job: QuerySet[Job], watcher: Progress) -> None:
        super().__init__(daemon=True)
        self.job = job
        self.watcher = watcher
        self.progress = (0.0, "")
        self.stopped = threading.Event()

    def report(self, share: float, doing: str) -> None:
        self.progress = (share, doing)
        self.watcher(share, doing)

    def run(self) -> None:
        while not self.stopped.wait(RENEW_SECONDS):
            share, doing = self.progress
            try:
                self.job.update(lease_until=Now() + LEASE, share_done=share, doing=doing)
            except DatabaseError:
                logger.warning("A job's lease could not be renewed")
                connection.close()
        connection.close()

    def __enter__(self) -> "_Heartbeat":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopped.set()
        self.join()
