"""Writes all that a study has collected into a folder."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress
from earmark_analysis.tables.writing import mark_for_excel
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import UNFINISHED, enqueue
from earmark_experiments.apps.results.archives import open_archive
from earmark_experiments.apps.results.freshness import fresh_report
from earmark_experiments.apps.results.models import StoredReport
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.apps.studies.storage import scratch_folder
from earmark_experiments.services.datasets.anonymous import anonymized
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.datasets.tables import table_names
from earmark_experiments.services.datasets.takes import has_takes
from earmark_experiments.services.exports.files import (
    COMMENTS,
    TAKES,
    WHOLE,
    export_file,
    log_export,
)
from earmark_experiments.services.exports.takes import write_takes
from earmark_experiments.services.reports.clips import write_ranking
from earmark_experiments.services.reports.status import KIND
from earmark_experiments.services.reports.writing import write_report
from earmark_experiments.services.screening import screen_finishers
from earmark_experiments.services.worker.jobs import run_job


def export_folder(
    study: Study, folder: Path, progress: Progress, *, anonymous: bool = False, excel: bool = False
) -> Iterator[str]:
    """The tables and takes, and a closed study's report. Yields each name once it is written."""
    if not study.stimuli.exists():
        raise InputError(f"'{study.slug}' has no stimuli yet, and so nothing to export.")
    folder.mkdir(parents=True, exist_ok=True)
    failure = None
    # The report comes first, since making it runs the last of the screening rules.
    if study.state == Study.State.CLOSED:
        try:
            with _report_files(study, progress, anonymous) as files:
                files.extractall(folder)
                for name in files.namelist():
                    if excel and name.endswith(".csv"):
                        mark_for_excel(folder / name)
        except InputError as error:
            failure = error
        else:
            log_export(study, WHOLE, "")
            yield "report.html"
    comments = [COMMENTS] * (study.protocol.takes_comments and not anonymous)
    for name in [*table_names(named=not (anonymous or study.simulated)), *comments]:
        export = export_file(study, f"anonymous-{name}" if anonymous else name)
        with (folder / name).open("wb") as file:
            file.writelines((export.for_excel() if excel else export).chunks)
        yield name
    if has_takes(study) and not anonymous:
        table = write_takes(study, folder)
        if excel:
            mark_for_excel(table)
        log_export(study, TAKES, "")
        yield table.relative_to(folder).as_posix()
    if failure:
        raise failure


@contextmanager
def _report_files(study: Study, progress: Progress, anonymous: bool) -> Iterator[ZipFile]:
    if not anonymous:
        with open_archive(ensure_report(study, progress).archive) as files:
            yield files
        return
    # The stored report describes those who were screened out, and quotes the experimenter.
    dataset = anonymized(stored_dataset(study, screen_finishers(study))).in_memory()
    with scratch_folder() as scratch:
        report = scratch / "report"
        write_ranking(dataset, write_report(dataset, report, progress), report)
        with ZipFile(shutil.make_archive(str(report), "zip", report)) as files:
            yield files


def ensure_report(study: Study, progress: Progress) -> StoredReport:
    """A closed study's report, written here and now unless a worker has it in hand."""
    if report := fresh_report(study):
        return report
    enqueue(KIND, study.pk)
    jobs = study.jobs.filter(kind=KIND)
    while first := jobs.filter(UNFINISHED).first():
        if not run_job(first.pk, progress):
            progress(first.share_done, "Waiting for the worker's report")
            time.sleep(0.1)
    if (job := jobs.latest("pk")).state == Job.State.FAILED:
        raise InputError(f"The report of '{study.slug}' could not be written: {job.error}")
    # It is gone again only if a listener withdrew at this very moment.
    return StoredReport.objects.filter(study=study).first() or ensure_report(study, progress)
