"""Runs a job under a lease, which lapses within seconds when its worker dies."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta

from django.db import Error, connection, transaction
from django.db.models import F
from django.db.models.functions import Now

from earmark_analysis.progress import Progress, unwatched
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import (
    LEASE,
    UNFINISHED,
    JobLostError,
    as_claimed,
    claimable_jobs,
    renew,
)
from earmark_experiments.services.worker.outcomes import ASK_FOR_MEMORY, End, Outcome, attempt

RENEW_SECONDS = 1
#: A job that keeps crashing must not do so for ever. Attempts that met an outage do not count.
MOST_ATTEMPTS = 3
LONGEST_POSTPONEMENT_SECONDS = 30

logger = logging.getLogger(__name__)


class Heartbeat(threading.Thread):
    """Renews the lease, and records progress with it."""

    def __init__(self, job: Job, watcher: Progress) -> None:
        super().__init__(daemon=True)
        self.job = job
        self.watcher = watcher
        self.progress = (0.0, "")
        self.held = True
        self.stopped = threading.Event()

    def report(self, share: float, doing: str) -> None:
        if not self.held:
            raise JobLostError
        self.progress = (share, doing)
        self.watcher(share, doing)

    def run(self) -> None:
        while not self.stopped.wait(RENEW_SECONDS):
            share, doing = self.progress
            try:
                self.held = renew(self.job, share_done=share, doing=doing)
            except Error:
                logger.warning("A job's lease could not be renewed")
                connection.close()
        connection.close()

    def __enter__(self) -> "Heartbeat":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stopped.set()
        self.join()


def _in_this_process(job: Job, heartbeat: Heartbeat) -> Outcome:
    return attempt(job, heartbeat.report)


def run_job(
    job_id: int,
    progress: Progress = unwatched,
    perform: Callable[[Job, Heartbeat], Outcome] = _in_this_process,
) -> bool:
    """Make one attempt at the job, or return False if it is not there to be claimed."""
    job = _claim(job_id)
    if job is None:
        return False
    name = f"Job {job_id} ({job.kind}, of {job.study and job.study.slug})"
    logger.info("%s began, attempt %s", name, job.attempts)
    if job.attempts - job.postponements > MOST_ATTEMPTS:
        cause = f"It was cut short {MOST_ATTEMPTS} times, most likely because memory ran out."
        outcome = Outcome(End.FAILED, f"{cause} {ASK_FOR_MEMORY}")
    else:
        with Heartbeat(job, progress) as heartbeat:
            outcome = perform(job, heartbeat)
    try:
        logger.info("%s %s", name, _record(job, outcome))
    except Error as error:
        logger.error("%s will run again, since the database failed: %s", name, error)
    return True


def _claim(job_id: int) -> Job | None:
    job = claimable_jobs().filter(pk=job_id).select_related("study").first()
    if job is None:
        return None
    with transaction.atomic():
        # Otherwise two workers could each claim one of two rivals at the same moment.
        list(Job.objects.filter(UNFINISHED, study=job.study_id, kind=job.kind).select_for_update())
        unchanged = claimable_jobs().filter(pk=job_id, attempts=job.attempts)
        job.state, job.attempts = Job.State.RUNNING, job.attempts + 1
        won = unchanged.update(state=job.state, attempts=job.attempts, lease_until=Now() + LEASE)
    return job if won else None


def _record(job: Job, outcome: Outcome) -> str:
    """Returns what the log should say."""
    mine = as_claimed(job)
    # However it ended, the job that replaces it does the work.
    if mine.filter(replaced=True).update(state=Job.State.DONE, doing=""):
        return "has given way to a newer one"
    match outcome.end:
        case End.DONE:
            mine.update(state=Job.State.DONE, share_done=1, doing="")
            return "is done"
        case End.FAILED:
            mine.update(state=Job.State.FAILED, error=outcome.message)
            return f"failed: {outcome.message}"
        case End.POSTPONED:
            seconds = min(2**job.postponements, LONGEST_POSTPONEMENT_SECONDS)
            mine.update(
                state=Job.State.WAITING,
                lease_until=Now() + timedelta(seconds=seconds),
                postponements=F("postponements") + 1,
                share_done=0,
                doing=outcome.message,
            )
            return f"will run again in {seconds} s"
        case End.CRASHED:
            mine.update(state=Job.State.WAITING, lease_until=None, share_done=0, doing="")
            return f"was cut short: {outcome.message}"
        case End.STOPPED:
            return "was deleted or taken over, and has stopped"
