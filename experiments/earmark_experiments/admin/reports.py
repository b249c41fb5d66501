"""The report's page, and every download."""

from django.http import HttpRequest, HttpResponseBase

from earmark_experiments.accounts.access import Access
from earmark_experiments.accounts.models import Role
from earmark_experiments.admin.pages import go, show, study_page
from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.results.downloads import archive_names, study_download
from earmark_experiments.results.reports import report_status, retry_report
from earmark_experiments.results.writing import TABLES


@study_page(post=Role.EDITOR)
def report(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        retry_report(access.study)
        return go(access, "report/")
    status = report_status(access.study)
    files = archive_names(status.report.archive) if status.report else []
    return show(request, "report", access, report=status, files=files, tables=list(TABLES))


@study_page()
def download(request: HttpRequest, access: Access, name: str) -> HttpResponseBase:
    try:
        return study_download(access.study, name, access.by)
    except RefusedError:
        return go(access, "report/")
