"""Keeps a closed study's stored report true to its answers."""

from dataclasses import dataclass

from django.db.models import F

from earmark_analysis.errors import InputError
from earmark_experiments.apps.jobs.leftovers import discard
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.jobs.queue import enqueue, replace
from earmark_experiments.apps.results.freshness import fresh_findings, fresh_report
from earmark_experiments.apps.results.models import EarlyFindings, StoredReport
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.protocol.types.refusals import RefusedError

KIND = "report"


def request_report(study: Study) -> Job | None:
    """Queue a new report, if the study is closed. One that is being written stops."""
    return replace(KIND, study.pk) if study.state == Study.State.CLOSED else None


def retry_report(study: Study, by: str) -> None:
    if study.state != Study.State.CLOSED:
        raise InputError("The report is written when the study closes. Close it first.")
    enqueue(KIND, study.pk)
    study.log(Event.Kind.ANALYSIS, "Asked for the report again.", by)


@dataclass(frozen=True)
class ReportStatus:
    #: `none`, `writing`, `stale`, `failed` or `ready`.
    state: str
    message: str
    #: Only when it is ready.
    report: StoredReport | None = None
    job: Job | None = None
    #: While it is being written, once these are known.
    findings: EarlyFindings | None = None


def report_status(study: Study) -> ReportStatus:
    """Asking also queues a report that is due, so that a stale one never stays so."""
    if study.state != Study.State.CLOSED:
        return ReportStatus("none", "The report is written when the study closes.")
    # The job is read first: if it ends meanwhile, its report is found, and no other is queued.
    job = study.jobs.filter(kind=KIND).last()
    if report := fresh_report(study):
        return ReportStatus("ready", "The report is up to date.", report)
    if job and job.state == Job.State.FAILED:
        return ReportStatus("failed", "The report could not be written.", job=job)
    if not (job and job.is_under_way):
        job = enqueue(KIND, study.pk)
    state = "stale" if StoredReport.objects.filter(study=study).exists() else "writing"
    if findings := fresh_findings(study):
        message = "The findings are ready, and the rest of the report is being written."
        return ReportStatus(state, message, job=job, findings=findings)
    if state == "stale":
        message = (
            "The report is stale: listeners, answers, attributes or settings have changed since."
        )
        return ReportStatus(state, f"{message} It is being written again.", job=job)
    return ReportStatus(state, "The report is being written.", job=job)


def require_report(study: Study) -> StoredReport:
    status = report_status(study)
    if status.report is None:
        raise RefusedError(409, status.state, status.message)
    return status.report


def discard_reports(study: Study) -> None:
    """Delete all that rests on the study's answers, because some have been erased."""
    Study.objects.filter(pk=study.pk).update(erasures=F("erasures") + 1)
    for run in study.runs_on_answers.all():
        text = f"Deleted analysis {run.pk}, since answers that it had read were erased."
        run.log(text)
        discard(run.folder)
        run.delete()
    delete_report(study)


def delete_report(study: Study) -> None:
    EarlyFindings.objects.filter(study=study).delete()
    for report in StoredReport.objects.filter(study=study):
        discard(report.archive)
        report.delete()
