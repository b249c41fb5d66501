"""The worker's side of reports."""

import uuid
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from earmark_analysis.progress import Progress
from earmark_experiments.apps.jobs.leftovers import provisional
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.results.freshness import erased_since, fingerprint, fresh_report
from earmark_experiments.apps.results.models import StoredReport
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
        responses = write_report(dataset, scratch / "report", progress, study)
        write_ranking(dataset, responses, scratch / "report")
        _store(job, study, scratch / "report", basis)


def _store(job: Job, study: Study, report: Path, basis: str) -> None:
    name = f"{study.folder}/reports/{uuid.uuid4()}.zip"
    with provisional(name, job) as archive:
        store_zipped(report, name)
        with write_turn(), transaction.atomic():
            kept = Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first()
            # Otherwise it holds answers that have since been erased. The erasure queued another.
            if kept and not erased_since(study):
                delete_report(study)
                StoredReport.objects.create(study=study, archive=name, fingerprint=basis)
                archive.keep()


def rebuild_for_late_answers() -> None:
    """A late finisher queues a report at once. This is for late answers that finish nothing."""
    for study in Study.objects.filter(closed_at__gt=timezone.now() - 2 * GRACE):
        last = study.jobs.filter(kind=KIND).last()
        if last and last.state == Job.State.DONE and not fresh_report(study):
            request_report(study)
