"""The report's page, and every download."""

from collections.abc import Iterable, Mapping
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponseBase

from earmark_analysis.document.wording import joined
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.listening.comments import commented_answers, read_comments
from earmark_experiments.apps.stimuli.models import StoredStimulus
from earmark_experiments.protocol.types.refusals import RefusedError
from earmark_experiments.services.exports.files import (
    early_figure,
    export_file,
    raw_downloads,
    view_clips,
    view_findings,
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
    elif status.findings:
        shown = _shown(access, view_findings(access.study, status.findings, access.by))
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
    middling = [(cell, outline.middling(*cell["result"])) for cell in cells if cell["result"]]
    stimuli = _stimuli(access, (clip for _, clip in middling if clip))
    for cell, clip in middling:
        if clip:
            part, name, keys = cell["result"]
            pair = _played(clip, stimuli)
            # Of two systems' clips, the cell plays its own.
            own = [one for one in pair if name in one.attributes.values()]
            cell["clips"] = own if len(own) == 1 else pair
            cell["query"] = urlencode({"part": part, "name": name, **keys})
    return {
        "pages": outline.pages,
        "answer": answer,
        "figures": list(outline.later("figure")),
        "in_groups": [one for _, own in outline.later("findings") for one in own],
        "results": {part: [one[0] for one in own.values()] for part, own in outline.clips.items()},
    }


def _stimuli(access: Access, clips: Iterable[RankedClip]) -> dict[str, StoredStimulus]:
    files = [file for clip in clips for file in (clip.file, clip.second_file)]
    return {one.file: one for one in access.study.stimuli.filter(file__in=files)}


def _played(clip: RankedClip, stimuli: Mapping[str, StoredStimulus]) -> list[StoredStimulus]:
    return [stimuli[file] for file in (clip.file, clip.second_file) if file in stimuli]


@study_page()
def clips(request: HttpRequest, access: Access) -> HttpResponseBase:
    if (stored := report_status(access.study).report) is None:
        return go(access, "report")
    part, result = request.GET.get("part", ""), request.GET.get("result", "")
    ranked = view_clips(access.study, part, result, access.by)
    title = ranked[0].printed_result if result and ranked else result
    if name := request.GET.get("name"):
        keys = {key: request.GET[key] for key in ("scale", "group", "round") if key in request.GET}
        results = set(read_outline(stored.archive).results_of(part, name, keys))
        ranked = [clip for clip in ranked if clip.result in results]
        title = joined(dict.fromkeys(clip.printed_result for clip in ranked), most=3) or name
    rows = paged(request, ranked[::-1] if "best" in request.GET else ranked)
    stimuli = _stimuli(access, rows)
    played = [(clip, _played(clip, stimuli)) for clip in rows]
    return show(request, "clips", access, part=part, result=title, rows=rows, played=played)


@study_page()
def comments(request: HttpRequest, access: Access) -> HttpResponseBase:
    rows = paged(request, commented_answers(access.study))
    found = list(read_comments(access.study, rows)) if rows else []
    files = {file for one in found for file in one.clips}
    ids = dict(access.study.stimuli.filter(file__in=files).values_list("file", "pk"))
    played = [(one, [(file, ids[file]) for file in one.clips]) for one in found]
    return show(request, "comments", access, rows=rows, played=played)


@study_page()
def download(request: HttpRequest, access: Access, name: str) -> HttpResponseBase:
    try:
        return as_download(export_file(access.study, name, access.by))
    except RefusedError:
        figure = early_figure(access.study, name, access.by)
        return as_download(figure) if figure else go(access, "report")
