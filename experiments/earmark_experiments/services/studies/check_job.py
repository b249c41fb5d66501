"""Checks all of a study's lists for a web request: at once, or in a job if the study is large."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone
from pydantic import TypeAdapter

from earmark_analysis.progress import Progress
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import UNFINISHED, JobLostError, enqueue, renew
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.digest import digest
from earmark_experiments.services.studies.readiness import Readiness, examine, readiness_of

KIND = "check"
#: A check that failed is tried again when it is asked for after this long.
RETRY_AFTER = timedelta(minutes=5)

_STORED = TypeAdapter(Readiness)
#: What only dealing every list can tell.
_FOUND = {"problem", "location", "trials", "minutes", "audit"}


def checked(study: Study) -> tuple[Readiness, Job | None]:
    """With the job, as long as that has yet to bring the audit."""
    found = readiness_of(study, audited=True)
    if not found.needs_job:
        return found, None
    version = digest(f"{study.key} {study.revision} {study.protocol_json}")
    job = study.jobs.filter(kind=KIND, arguments={"version": version}).first()
    if not job or (job.state == Job.State.FAILED and job.created_at < timezone.now() - RETRY_AFTER):
        with locked(study.pk):
            earlier = study.jobs.filter(kind=KIND)
            earlier.exclude(UNFINISHED, arguments={"version": version}).delete()
            job = earlier.first() or enqueue(KIND, study.pk, version=version)
    if job.result is None:
        return found, job
    whole = _STORED.validate_python(job.result)
    if whole.problem:
        return whole, None
    return replace(found, **{name: getattr(whole, name) for name in _FOUND}), None


def check_lists(job: Job, progress: Progress) -> None:
    found = examine(Study.objects.get(jobs=job), audited=True, progress=progress)
    if not renew(job, result=_STORED.dump_python(found, mode="json", include=_FOUND)):
        raise JobLostError
