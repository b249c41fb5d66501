"""The worker's side of reports."""

import shutil
import tempfile
import uuid
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from earmark_experiments.jobs.models import Job
from earmark_experiments.jobs.registry import chore, handles
from earmark_experiments.listening.models import Listener
from earmark_experiments.results.collected import stored_results
from earmark_experiments.results.models import StoredReport
from earmark_experiments.results.reports import (
    KIND,
    discard_reports,
    fingerprint,
    fresh_report,
    request_report,
)
from earmark_experiments.results.writing import write_report
from earmark_experiments.studies.locking import locked
from earmark_experiments.studies.models import GRACE, Study
from earmark_experiments.vocabulary.progress import Progress


@handles(KIND)
def store_report(job: Job, progress: Progress) -> None:
    study = job.study
    if study is None or fresh_report(study):
        return
    # Taken first, so that an answer arriving meanwhile makes the report stale, not falsely fresh.
    basis, withdrawn = fingerprint(study), _count_withdrawn(study)
    with tempfile.TemporaryDirectory() as scratch:
        write_report(stored_results(study), Path(scratch, "report"), progress)
        packed = shutil.make_archive(f"{scratch}/report", "zip", Path(scratch, "report"))
        with Path(packed).open("rb") as file:
            name = default_storage.save(f"{study.folder}/reports/{uuid.uuid4()}.zip", File(file))
    with locked(study.pk):
        if _count_withdrawn(study) == withdrawn:
            discard_reports(study)
            StoredReport.objects.create(study=study, archive=name, fingerprint=basis)
        else:
            # It holds answers that have since been erased. The withdrawal queued another.
            default_storage.delete(name)


def _count_withdrawn(study: Study) -> int:
    return study.listeners.filter(state=Listener.State.WITHDRAWN).count()


@chore(seconds=60)
def rebuild_for_late_answers() -> None:
    """A late finisher queues a report at once. This is for late answers that finish nothing."""
    for study in Study.objects.filter(closed_at__gt=timezone.now() - 2 * GRACE):
        last = study.jobs.filter(kind=KIND).last()
        if last and last.state == Job.State.DONE and not fresh_report(study):
            request_report(study)
