"""The pages of further analyses: what there is, each one's form, and each run."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.services.analyses import kept_uploads, runs
from earmark_experiments.services.analyses.base import FurtherAnalysis
from earmark_experiments.services.analyses.kept_uploads import KeptUpload
from earmark_experiments.services.exports.files import export_run_file
from earmark_experiments.web.admin.pages import (
    go,
    paged,
    report_links,
    show,
    study_page,
    whole_number,
)
from earmark_experiments.web.downloads import as_download


@study_page()
def index(request: HttpRequest, access: Access) -> HttpResponseBase:
    rows = paged(request, access.study.runs.select_related("job"))
    kinds = [(name, kind.title, kind.summary()) for name, kind in runs.analyses().items()]
    titled = [(run, runs.title_of(run), runs.asked_of(run)) for run in rows]
    return show(request, "analyses", access, kinds=kinds, rows=rows, runs=titled)


@study_page(get=Role.EDITOR, post=Role.EDITOR, from_any_page=True)
def start(request: HttpRequest, access: Access, kind: str) -> HttpResponseBase:
    analysis = runs.analysis_named(kind)
    if request.method != "POST":
        if like := request.GET.get("like"):
            earlier = get_object_or_404(access.study.runs, kind=kind, pk=whole_number(like))
            return show(request, "analysis_form", access, **_filled_in(access, earlier))
        return show(request, "analysis_form", access, **_laid_out(kind, analysis(access), {}))
    with kept_uploads.with_kept_uploads(access.study, request.POST, request.FILES) as files:
        form = analysis(access, request.POST, files)
        if not form.is_valid():
            kept = kept_uploads.keep_uploads(
                access, {n: files[n] for n in files if n in form.fields}
            )
            return show(request, "analysis_form", access, **_laid_out(kind, form, kept))
        started = runs.start_run(kind, form)
    kept_uploads.discard_uploads(access)
    return go(access, "run", started.pk)


def _filled_in(access: Access, earlier: Run) -> dict[str, Any]:
    form = runs.analysis_named(earlier.kind)(access, initial=earlier.values)
    return _laid_out(earlier.kind, form, kept_uploads.uploads_of(earlier))


def _laid_out(kind: str, form: FurtherAnalysis, kept: dict[str, KeptUpload]) -> dict[str, Any]:
    """For `parts/analysis_form.html`. A folded group is open if anything in it is filled in."""
    for name in kept.keys() & form.fields.keys():
        form.fields[name].required = False
    fields = [(field, kept.get(field.name)) for field in form]
    folded = []
    for prefix, heading in form.folded.items():
        own = [(field, upload) for field, upload in fields if field.name.startswith(prefix)]
        used = any(upload or f.errors or f.value() not in (None, "") for f, upload in own)
        folded.append((heading, own, used))
    plain = [pair for pair in fields if not pair[0].name.startswith(tuple(form.folded))]
    return {"kind": kind, "form": form, "plain": plain, "folded": folded}


@study_page(post=Role.EDITOR, from_any_page=True)
def run(request: HttpRequest, access: Access, id: int) -> HttpResponseBase:
    found = get_object_or_404(access.study.runs.select_related("job"), pk=id)
    if request.method == "POST":
        if "delete" in request.POST:
            runs.delete_run(found, access.by)
            return go(access, "analyses")
        runs.retry_run(found, access.by)
        return go(access, "run", id)
    can_repeat = access.may_edit and found.kind in runs.analyses()
    has_failed = found.job is not None and found.job.state == Job.State.FAILED
    return show(
        request,
        "analysis_run",
        access,
        run=found,
        title=runs.title_of(found),
        asked=runs.asked_of(found),
        can_repeat=can_repeat,
        files=found.archive and report_links(access, found.archive, "run-file", id),
        **(_filled_in(access, found) if can_repeat and has_failed else {}),
    )


@study_page()
def download(request: HttpRequest, access: Access, id: int, name: str) -> HttpResponseBase:
    return as_download(
        export_run_file(get_object_or_404(access.study.runs, pk=id), name, access.by)
    )
