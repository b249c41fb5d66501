"""The pages of further analyses, in a study or outside any: the list, each form, and each run."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseNotAllowed, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access, experimenter
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.services.analyses import kept_uploads, runs
from earmark_experiments.services.analyses.answer_files import TakesAnswers
from earmark_experiments.services.analyses.base import FurtherAnalysis
from earmark_experiments.services.analyses.kept_uploads import KeptUpload
from earmark_experiments.services.analyses.shelf import Shelf
from earmark_experiments.services.exports.files import export_run_file
from earmark_experiments.web.admin.analysis_form import laid_out
from earmark_experiments.web.admin.pages import (
    View,
    file_links,
    page,
    paged,
    show,
    study_page,
    whole_number,
)
from earmark_experiments.web.admin.stale import GONE
from earmark_experiments.web.admin.tickets import Ticket
from earmark_experiments.web.downloads import as_download

#: Gives a view its shelf. It is told the roles that a study asks for GET and for POST.
Guard = Callable[[View, Role, Role | None], View]


def routes(guard: Guard) -> list[URLPattern]:
    return [
        path("", guard(index, Role.VIEWER, None), name="analyses"),
        path("<int:id>/", guard(run, Role.VIEWER, Role.EDITOR), name="run"),
        path("<int:id>/<path:name>", guard(download, Role.VIEWER, None), name="run-file"),
        path("<slug:kind>/", guard(start, Role.EDITOR, Role.EDITOR), name="new-run"),
    ]


def of_a_study(view: View, get: Role, post: Role | None) -> View:
    @study_page(get, post, from_any_page=True)
    @wraps(view)
    def shelved(request: HttpRequest, access: Access, **arguments: Any) -> HttpResponseBase:
        return view(request, Shelf(access.user, access), **arguments)

    return shelved


def of_an_account(view: View, get: Role, post: Role | None) -> View:
    methods = ["GET", "HEAD", *(["POST"] if post else [])]

    @wraps(view)
    def shelved(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if request.method not in methods:
            return HttpResponseNotAllowed(methods)
        try:
            return view(request, Shelf(experimenter(request)), **arguments)
        except Http404:
            if Ticket.of(request) is None:
                raise
            messages.error(request, GONE)
        except InputError as error:
            messages.error(request, str(error))
            if request.method == "POST":
                return redirect(request.path)
        return redirect("own:analyses")

    vars(shelved)["changes_nothing"] = post is None
    return page(shelved)


def index(request: HttpRequest, shelf: Shelf) -> HttpResponseBase:
    rows = paged(request, shelf.runs.defer("preview"))
    kinds = [
        (_link(shelf, "new-run", name), kind.title, kind.summary())
        for name, kind in runs.offered_on(shelf).items()
    ]
    titled = [(r, _link(shelf, "run", r.pk), runs.title_of(r), runs.asked_of(r)) for r in rows]
    return _show(request, "analyses", shelf, kinds=kinds, rows=rows, runs=titled)


def start(request: HttpRequest, shelf: Shelf, kind: str) -> HttpResponseBase:
    analysis = runs.analysis_named(kind, shelf)
    if request.method == "POST":
        return _submit(request, shelf, kind, None)
    if like := request.GET.get("like"):
        earlier = get_object_or_404(shelf.runs, kind=kind, pk=whole_number(like))
        return _show(request, "analysis_form", shelf, **_filled_in(shelf, earlier))
    form = analysis(shelf, initial=analysis.first_values)
    return _show(request, "analysis_form", shelf, **_form(kind, form, {}, None))


def _submit(request: HttpRequest, shelf: Shelf, kind: str, draft: Run | None) -> HttpResponseBase:
    """A form that is refused comes back with all that was typed, and with its files."""
    analysis = runs.analysis_named(kind, shelf)
    sent: QueryDict = request.POST
    with kept_uploads.with_kept_uploads(shelf, sent, request.FILES) as files:
        if issubclass(analysis, TakesAnswers) and "cure" in sent:
            sent = analysis.cured(sent, request.POST.get("cure", ""))
        form, saved = analysis(shelf, sent, files), None
        # A script sends a draft's form with no button, when a menu has changed.
        is_preview = "start" not in sent if draft else "preview" in sent
        is_preview = is_preview and isinstance(form, TakesAnswers)
        if form.is_valid() and is_preview and not form.cleaned_data["file"]:
            form.add_error("file", "Choose the file to preview.")
        if form.is_valid():
            act = runs.preview_run if is_preview else runs.start_run
            try:
                saved = act(kind, form, draft)
            except InputError as error:
                form.add_error(None, str(error))
                draft = None
        if saved is None:
            own = {name: files.getlist(name) for name in files if name in form.fields}
            kept = kept_uploads.keep_uploads(shelf, own)
            return _show(request, "analysis_form", shelf, **_form(kind, form, kept, draft))
    kept_uploads.discard_uploads(shelf)
    return redirect(_link(shelf, "run", saved.pk))


def _filled_in(shelf: Shelf, earlier: Run, draft: Run | None = None) -> dict[str, Any]:
    form = runs.analysis_named(earlier.kind, shelf)(shelf, initial=earlier.values)
    return _form(earlier.kind, form, kept_uploads.uploads_of(shelf, earlier), draft)


def _form(
    kind: str, form: FurtherAnalysis, kept: dict[str, KeptUpload], draft: Run | None
) -> dict[str, Any]:
    action = _link(form.shelf, "run", draft.pk) if draft else _link(form.shelf, "new-run", kind)
    return laid_out(form, kept, draft) | {"action": action}


def run(request: HttpRequest, shelf: Shelf, id: int) -> HttpResponseBase:
    found = get_object_or_404(shelf.runs, pk=id)
    if request.method == "POST":
        if "delete" in request.POST:
            runs.delete_run(found, shelf.by)
            return redirect(_link(shelf, "analyses"))
        if "draft" in request.POST:
            return _submit(request, shelf, found.kind, found)
        runs.retry_run(found, shelf.by)
        return redirect(request.path)
    can_repeat = shelf.may_edit and found.kind in runs.analyses()
    state = found.job and found.job.state
    context: dict[str, Any] = {}
    if can_repeat and found.is_draft and state in (Job.State.DONE, Job.State.FAILED):
        context = _filled_in(shelf, found, found)
    elif can_repeat and state == Job.State.FAILED:
        context = _filled_in(shelf, found)
    elif can_repeat and not found.is_draft:
        context = {"like": f"{_link(shelf, 'new-run', found.kind)}?like={id}"}
    if found.archive:
        context["files"] = file_links(found.archive, partial(_link, shelf, "run-file", id))
    heading, asked = runs.title_of(found), runs.asked_of(found)
    return _show(
        request, "analysis_run", shelf, run=found, run_title=heading, asked=asked, **context
    )


def download(request: HttpRequest, shelf: Shelf, id: int, name: str) -> HttpResponseBase:
    return as_download(export_run_file(get_object_or_404(shelf.runs, pk=id), name, shelf.by))


def _link(shelf: Shelf, route: str, *arguments: object) -> str:
    if shelf.study:
        return reverse(f"study:{route}", args=[shelf.study.slug, *arguments])
    return reverse(f"own:{route}", args=arguments)


def _show(request: HttpRequest, template: str, shelf: Shelf, **context: Any) -> HttpResponseBase:
    base = "admin/study.html" if shelf.study else "admin/own_analyses.html"
    return show(request, template, shelf.access, shelf=shelf, base=base, **context)
