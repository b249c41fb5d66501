"""The worker's side of reports."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from earmark_analysis.progress import Progress
from earmark_experiments.apps.jobs.leftovers import provisional
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import JobLostError, renew
from earmark_experiments.apps.results.freshness import erased_since, fingerprint, fresh_report
from earmark_experiments.apps.results.models import EarlyFindings, StoredReport
from earmark_experiments.apps.studies.locking import write_turn
from earmark_experiments.apps.studies.models import GRACE, Study
from earmark_experiments.apps.studies.storage import scratch_folder, store_zipped
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.reports.clips import write_ranking
from earmark_experiments.services.reports.status import KIND, delete_report, request_report
from earmark_experiments.services.reports.writing import write_report
from earmark_experiments.services.screening import screen_finishers


def store_report(job: Job, progress: Progress) -> None:
    study = job.study
    if study is None or fresh_report(study):
        return
    reader = screen_finishers(study)
    # Taken first, so that an answer arriving meanwhile makes the report stale, not falsely fresh.
    basis = fingerprint(study)
    with scratch_folder() as scratch:
        progress(0, "Reading the answers")
        dataset = stored_dataset(study, reader).in_memory()
        show_early = partial(_store_findings, job, study, basis)
        responses = write_report(dataset, scratch / "report", progress, study, show_early)
        write_ranking(dataset, responses, scratch / "report")
        _store(job, study, scratch / "report", basis)


def _store_findings(job: Job, study: Study, basis: str, pages: dict[str, Any]) -> None:
    with _keeping(study) as may_keep:
        if not renew(job):
            raise JobLostError
        if may_keep:
            fields = {"pages": json.dumps(pages), "fingerprint": basis}
            EarlyFindings.objects.update_or_create(study=study, defaults=fields)


def _store(job: Job, study: Study, report: Path, basis: str) -> None:
    name = f"{study.folder}/reports/{uuid.uuid4()}.zip"
    with provisional(name, job) as archive:
        store_zipped(report, name)
        with _keeping(study) as may_keep:
            if may_keep:
                delete_report(study)
                StoredReport.objects.create(study=study, archive=name, fingerprint=basis)
                archive.keep()


@contextmanager
def _keeping(study: Study) -> Iterator[bool]:
    """A transaction, and whether the results may be kept in it."""
    with write_turn(), transaction.atomic():
        kept = Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first()
        # Otherwise they hold answers that have since been erased. The erasure queued another job.
        yield kept is not None and not erased_since(study)


def rebuild_for_late_answers() -> None:
    """A late finisher queues a report at once. This is for late answers that finish nothing."""
    for study in Study.objects.filter(closed_at__gt=timezone.now() - 2 * GRACE):
        last = study.jobs.filter(kind=KIND).last()
        if last and last.state == Job.State.DONE and not fresh_report(study):
            request_report(study)
