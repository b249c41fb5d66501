"""Queues jobs, and finds those that a worker may claim."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from earmark_experiments.apps.jobs.models import Job

LEASE = timedelta(seconds=10)
#: By the database's clock, since workers' clocks may differ.
HELD = Q(state=Job.State.RUNNING, lease_until__gt=Now())
UNFINISHED = Q(state__in=[Job.State.WAITING, Job.State.RUNNING])


class JobLostError(Exception):
    """The job was deleted or replaced, or its lease lapsed and another worker took it over."""


def enqueue(kind: str, study_id: int | None, **arguments: object) -> Job:
    """Queue a job, unless the same one is waiting already."""
    fields = {"kind": kind, "study_id": study_id, "arguments": arguments}
    waiting = Job.objects.filter(state=Job.State.WAITING, **fields).first()
    return waiting or Job.objects.create(**fields)


def replace(kind: str, study_id: int) -> Job:
    """Queue a job, and stop the study's running one of this kind, whose work is out of date."""
    Job.objects.filter(kind=kind, study=study_id, state=Job.State.RUNNING).update(replaced=True)
    return enqueue(kind, study_id)


def claimable_jobs() -> QuerySet[Job]:
    """Waiting and abandoned jobs. A study's jobs of one kind run one at a time, in order."""
    alike = Job.objects.filter(UNFINISHED, study=OuterRef("study"), kind=OuterRef("kind"))
    rival = alike.filter(HELD | Q(pk__lt=OuterRef("pk")))
    return Job.objects.filter(UNFINISHED, ~Q(lease_until__gt=Now()), ~Exists(rival))


def as_claimed(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt is the one that runs."""
    return Job.objects.filter(pk=job.pk, attempts=job.attempts, state=Job.State.RUNNING)


def renew(job: Job, **changes: object) -> bool:
    """Whether this attempt should go on. In a transaction, that stays so until its end."""
    wanted = as_claimed(job).filter(replaced=False)
    return bool(wanted.update(lease_until=Now() + LEASE, **changes))
