"""The report's page, and every download."""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponseBase

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.protocol.types.refusals import RefusedError
from earmark_experiments.services.exports.files import (
    export_file,
    raw_downloads,
    view_clips,
    view_report,
)
from earmark_experiments.services.reports.clips import RankedClip
from earmark_experiments.services.reports.outline import Outline, flat, read_outline
from earmark_experiments.services.reports.status import report_status, retry_report
from earmark_experiments.web.admin.pages import go, paged, report_links, show, study_page
from earmark_experiments.web.downloads import as_download


@study_page(post=Role.EDITOR, from_any_page=True)
def report(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        retry_report(access.study, access.by)
        return go(access, "report")
    status = report_status(access.study)
    shown = {}
    if status.report:
        shown = _shown(access, view_report(access.study, status.report.archive, access.by))
    files = status.report and report_links(access, status.report.archive, "file")
    return show(
        request,
        "report",
        access,
        report=status,
        files=files,
        tables=[] if access.study.state == "draft" else raw_downloads(access.study),
        **shown,
    )


def _shown(access: Access, outline: Outline) -> dict[str, object]:
    """Each cell of a main table gets a link to its clips, and the middle one of them to play."""
    answer = list(flat(outline.pages.get("answer", ())))
    cells = [cell for one in answer if one["kind"] == "main" for row in one["rows"] for cell in row]
    for cell in (cell for cell in cells if cell["result"]):
        part, name, keys = cell["result"]
        if results := outline.results_of(part, name, keys):
            own = (clip for result in results for clip in outline.clips[part][result])
            ranked = sorted(own, key=attrgetter("score"))
            cell["clip"] = ranked[len(ranked) // 2]
            cell["query"] = urlencode({"part": part, "name": name, **keys})
    ids = _ids(access, (cell["clip"] for cell in cells if "clip" in cell))
    for cell in cells:
        cell["files"] = _files(cell["clip"], ids) if "clip" in cell else []
    return {
        "pages": outline.pages,
        "answer": answer,
        "figures": list(outline.later("figure")),
        "in_groups": [one for _, own in outline.later("findings") for one in own],
        "results": {part: list(own) for part, own in outline.clips.items()},
    }


def _ids(access: Access, clips: Iterable[RankedClip]) -> dict[str, int]:
    files = [file for clip in clips for file in (clip.file, clip.second_file)]
    return dict(access.study.stimuli.filter(file__in=files).values_list("file", "pk"))


def _files(clip: RankedClip, ids: Mapping[str, int]) -> list[tuple[str, int]]:
    return [(file, ids[file]) for file in (clip.file, clip.second_file) if file in ids]


@study_page()
def clips(request: HttpRequest, access: Access) -> HttpResponseBase:
    if (stored := report_status(access.study).report) is None:
        return go(access, "report")
    part, result = request.GET.get("part", ""), request.GET.get("result", "")
    ranked = view_clips(access.study, part, result, access.by)
    if name := request.GET.get("name"):
        keys = {key: request.GET[key] for key in ("scale", "group", "round") if key in request.GET}
        results = set(read_outline(stored.archive).results_of(part, name, keys))
        ranked = [clip for clip in ranked if clip.result in results]
        result = name + "".join(f", {key} {value}" for key, value in keys.items())
    rows = paged(request, ranked[::-1] if "best" in request.GET else ranked)
    ids = _ids(access, rows)
    played = [(clip, _files(clip, ids)) for clip in rows]
    return show(request, "clips", access, part=part, result=result, rows=rows, played=played)


@study_page()
def download(request: HttpRequest, access: Access, name: str) -> HttpResponseBase:
    try:
        return as_download(export_file(access.study, name, access.by))
    except RefusedError:
        return go(access, "report")
