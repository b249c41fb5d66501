"""The report's page, and every download."""

from django.http import HttpRequest, HttpResponseBase

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.protocol.types.refusals import RefusedError
from earmark_experiments.services.exports.files import export_file, raw_downloads, view_clips
from earmark_experiments.services.reports.clips import read_ranking
from earmark_experiments.services.reports.status import ReportStatus, report_status, retry_report
from earmark_experiments.web.admin.pages import go, paged, report_links, show, study_page
from earmark_experiments.web.downloads import as_download


@study_page(post=Role.EDITOR, from_any_page=True)
def report(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        retry_report(access.study, access.by)
        return go(access, "report")
    status = report_status(access.study)
    files = status.report and report_links(access, status.report.archive, "file")
    return show(
        request,
        "report",
        access,
        report=status,
        files=files,
        tables=[] if access.study.state == "draft" else raw_downloads(access.study),
        results=_results(status),
    )


def _results(status: ReportStatus) -> dict[str, list[str]]:
    """Each part's results that have clips behind them."""
    results: dict[str, dict[str, None]] = {}
    for clip in read_ranking(status.report.archive) if status.report else ():
        results.setdefault(clip.part, {})[clip.result] = None
    return {part: list(names) for part, names in results.items()}


@study_page()
def clips(request: HttpRequest, access: Access) -> HttpResponseBase:
    if report_status(access.study).report is None:
        return go(access, "report")
    part, result = request.GET.get("part", ""), request.GET.get("result", "")
    ranked = view_clips(access.study, part, result, access.by)
    rows = paged(request, ranked[::-1] if "best" in request.GET else ranked)
    files = [file for clip in rows for file in (clip.file, clip.second_file)]
    ids = dict(access.study.stimuli.filter(file__in=files).values_list("file", "pk"))
    played = [(c, [(f, ids[f]) for f in (c.file, c.second_file) if f in ids]) for c in rows]
    return show(request, "clips", access, part=part, result=result, rows=rows, played=played)


@study_page()
def download(request: HttpRequest, access: Access, name: str) -> HttpResponseBase:
    try:
        return as_download(export_file(access.study, name, access.by))
    except RefusedError:
        return go(access, "report")
