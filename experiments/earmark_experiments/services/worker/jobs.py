"""Runs a job under a lease, which lapses within seconds when its worker dies."""

import logging
import threading
from datetime import timedelta

from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, unwatched
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import UNFINISHED, claimable_jobs
from earmark_experiments.services.worker.tasks import HANDLERS

LEASE = timedelta(seconds=10)
RENEW_SECONDS = 1
#: A job that keeps killing its worker must not do so for ever.
MOST_ATTEMPTS = 5

logger = logging.getLogger(__name__)


def run_job(job_id: int, progress: Progress = unwatched) -> bool:
    """Run the job to its end, or return False if it is not there to be claimed."""
    job = _claim(job_id)
    if job is None:
        return False
    name = f"Job {job_id} ({job.kind}, of {job.study and job.study.slug})"
    logger.info("%s began, attempt %s", name, job.attempts)
    mine = Job.objects.filter(pk=job_id, attempts=job.attempts, state=Job.State.RUNNING)
    try:
        if job.attempts > MOST_ATTEMPTS:
            raise InputError(f"It was cut short {MOST_ATTEMPTS} times. Is memory running out?")
        with _Heartbeat(mine, progress) as heartbeat:
            HANDLERS[job.kind](job, heartbeat.report)
    except _TakenOverError:
        logger.warning("%s was taken over or deleted, and stops here", name)
    except (OperationalError, InterfaceError) as error:
        logger.error("%s will run again, since the database failed: %s", name, error)
    except InputError as error:
        logger.info("%s was refused: %s", name, error)
        mine.update(state=Job.State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("%s failed", name)
        mine.update(state=Job.State.FAILED, error=_in_words(error))
    else:
        mine.update(state=Job.State.DONE, share_done=1, doing="")
        logger.info("%s is done", name)
    return True


def _in_words(error: Exception) -> str:
    """An exception's own text is for the server's log, unless it is the operating system's."""
    cause = f": {error.strerror or error}" if isinstance(error, OSError) else ""
    return (
        f"Something went wrong on the server{cause}. Try again. If it happens again, tell whoever "
        "runs the server, whose log has the details."
    )


def _claim(job_id: int) -> Job | None:
    job = claimable_jobs().filter(pk=job_id).first()
    if job is None:
        return None
    with transaction.atomic():
        # Otherwise two workers could each claim one of two rivals at the same moment.
        list(Job.objects.filter(UNFINISHED, study=job.study_id, kind=job.kind).select_for_update())
        unchanged = claimable_jobs().filter(pk=job_id, attempts=job.attempts)
        job.state, job.attempts = Job.State.RUNNING, job.attempts + 1
        won = unchanged.update(state=job.state, attempts=job.attempts, lease_until=Now() + LEASE)
    return job if won else None


class _TakenOverError(Exception):
    """The lease lapsed, as when a machine sleeps, and the job is no longer this worker's."""


class _Heartbeat(threading.Thread):
    """Renews the lease, and records progress with it."""

    def __init__(self, job: QuerySet[Job], watcher: Progress) -> None:
        super().__init__(daemon=True)
        self.job = job
        self.watcher = watcher
        self.progress = (0.0, "")
        self.held = True
        self.stopped = threading.Event()

    def report(self, share: float, doing: str) -> None:
        if not self.held:
            raise _TakenOverError
        self.progress = (share, doing)
        self.watcher(share, doing)

    def run(self) -> None:
        while not self.stopped.wait(RENEW_SECONDS):
            share, doing = self.progress
            try:
                renewed = self.job.update(lease_until=Now() + LEASE, share_done=share, doing=doing)
                self.held = bool(renewed)
            except Error:
                logger.warning("A job's lease could not be renewed")
                connection.close()
        connection.close()

    def __enter__(self) -> "_Heartbeat":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopped.set()
        self.join()
