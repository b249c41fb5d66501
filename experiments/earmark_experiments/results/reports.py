"""Keeps a closed study's stored report true to its answers."""

import hashlib
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction

from earmark_analysis.errors import InputError
from earmark_experiments.jobs.models import Job
from earmark_experiments.jobs.running import enqueue, run_job
from earmark_experiments.listening.models import Answer
from earmark_experiments.results.models import StoredReport
from earmark_experiments.studies.models import GRACE, Study
from earmark_experiments.vocabulary.progress import Progress

KIND = "report"


def request_report(study: Study) -> Job | None:
    """Queue a new report, if the study is closed."""
    return enqueue(KIND, study.pk) if study.state == Study.State.CLOSED else None


def discard_reports(study: Study) -> None:
    for report in StoredReport.objects.filter(study=study):
        transaction.on_commit(partial(default_storage.delete, report.archive))
        report.delete()


def fingerprint(study: Study) -> str:
    """Changes with anything that would change the report."""
    listeners = list(study.listeners.values_list("number", "state", "excluded", "reason"))
    answers = Answer.objects.filter(listener__study=study)
    if study.closed_at:
        answers = answers.filter(received_at__lte=study.closed_at + GRACE)
    facts = (study.protocol_json, study.closed_at, listeners, answers.count())
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def fresh_report(study: Study) -> StoredReport | None:
    return StoredReport.objects.filter(study=study, fingerprint=fingerprint(study)).first()


def ensure_report(study: Study, progress: Progress) -> StoredReport:
    """A closed study's report, written here and now unless a worker has it in hand."""
    if report := fresh_report(study):
        return report
    job = enqueue(KIND, study.pk)
    while job.state not in (Job.State.DONE, Job.State.FAILED):
        if not run_job(job.pk, progress):
            running = study.jobs.filter(kind=KIND, state=Job.State.RUNNING).last() or job
            progress(running.share_done, "Waiting for the worker's report")
            time.sleep(0.1)
        job.refresh_from_db()
    if job.state == Job.State.FAILED:
        raise InputError(f"The report of '{study.slug}' could not be written: {job.error}")
    # It is gone again only if a listener withdrew at this very moment.
    return StoredReport.objects.filter(study=study).first() or ensure_report(study, progress)


@contextmanager
def open_archive(report: StoredReport) -> Iterator[zipfile.ZipFile]:
    with default_storage.open(report.archive) as file, zipfile.ZipFile(file) as archive:
        yield archive
