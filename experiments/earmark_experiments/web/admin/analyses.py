"""The pages of further analyses: what there is, each one's form, and each run."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.protocol.types.help_text import label_of
from earmark_experiments.services.analyses import runs
from earmark_experiments.services.exports.files import export_run_file
from earmark_experiments.web.admin.pages import go, paged, report_links, show, study_page
from earmark_experiments.web.downloads import as_download


@study_page()
def index(request: HttpRequest, access: Access) -> HttpResponseBase:
    rows = paged(request, access.study.runs.select_related("job"))
    kinds = [(name, kind.title, kind.summary()) for name, kind in runs.analyses().items()]
    titled = [(run, runs.title_of(run)) for run in rows]
    return show(request, "analyses", access, kinds=kinds, rows=rows, runs=titled)


@study_page(get=Role.EDITOR, post=Role.EDITOR, from_any_page=True)
def start(request: HttpRequest, access: Access, kind: str) -> HttpResponseBase:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = runs.analysis_named(kind)(access, *sent)
    if form.is_valid():
        return go(access, "run", runs.start_run(kind, form).pk)
    folded = {
        heading: [field for field in form if field.name.startswith(prefix)]
        for prefix, heading in form.folded.items()
    }
    plain = [field for field in form if not field.name.startswith(tuple(form.folded))]
    return show(request, "analysis_form", access, form=form, plain=plain, folded=folded)


@study_page(post=Role.EDITOR, from_any_page=True)
def run(request: HttpRequest, access: Access, id: int) -> HttpResponseBase:
    found = get_object_or_404(access.study.runs.select_related("job"), pk=id)
    if request.method == "POST":
        if "delete" in request.POST:
            runs.delete_run(found, access.by)
            return go(access, "analyses")
        runs.retry_run(found, access.by)
        return go(access, "run", id)
    given = (found.uploads | found.values).items()
    return show(
        request,
        "analysis_run",
        access,
        run=found,
        title=runs.title_of(found),
        asked={label_of(name): value for name, value in given if value and name[0] != "_"},
        files=found.archive and report_links(access, found.archive, "run-file", id),
    )


@study_page()
def download(request: HttpRequest, access: Access, id: int, name: str) -> HttpResponseBase:
    return as_download(
        export_run_file(get_object_or_404(access.study.runs, pk=id), name, access.by)
    )
