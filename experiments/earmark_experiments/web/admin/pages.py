"""What every page shares: the login check, the role check, and showing a refusal."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect, render
from django.urls import reverse

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access, access_to, experimenter
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.listening.availability import current_round
from earmark_experiments.apps.results.archives import archive_names
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.exports.files import WHOLE
from earmark_experiments.services.stimuli.problems import clip_problems
from earmark_experiments.web.admin.stale import GONE, require_fresh_page
from earmark_experiments.web.admin.tabs import tabs_of
from earmark_experiments.web.admin.tickets import Ticket

View = Callable[..., HttpResponseBase]

ROWS_A_PAGE = 100


def page(view: View) -> View:
    """For any experimenter."""
    return admin.site.admin_view(view)  # type: ignore[arg-type, no-any-return, type-var, unused-ignore]


def study_page(
    get: Role | None = Role.VIEWER,
    post: Role | None = None,
    *,
    back: str | None = None,
    from_any_page: bool = False,
) -> Callable[[View], View]:
    """Gives the view an `Access` for its slug, if the experimenter has the role for the method.

    A refused POST shows its reason on the same page, or on the study's route `back`.
    A POST from a page that is older than the study's last change is refused, unless the action
    means the same `from_any_page`, as one does that names a listener or an account.
    """

    changes_nothing = post in (None, Role.VIEWER)

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            roles = {"GET": get, "HEAD": get, "POST": post}
            needed = roles.get(request.method or "")
            access = access_to(experimenter(request), slug, needed or Role.VIEWER)
            if needed is None:
                return HttpResponseNotAllowed([name for name, role in roles.items() if role])
            try:
                if not changes_nothing:
                    require_fresh_page(request, access.study, from_any_page=from_any_page)
                return view(request, access, **arguments)
            except Study.DoesNotExist:
                # It was deleted while this request waited for its lock.
                raise Http404 from None
            except Http404:
                if Ticket.of(request) is None:
                    raise
                messages.error(request, GONE)
                return go(access, back or "overview")
            except InputError as error:
                messages.error(request, str(error))
                if request.method == "POST" and back is None:
                    return redirect(request.path)
                return go(access, back or "overview")

        vars(checked)["changes_nothing"] = changes_nothing
        return page(checked)

    return decorate


def show(
    request: HttpRequest, name: str, access: Access | None = None, **context: Any
) -> HttpResponse:
    if access:
        study = access.study
        context |= {"access": access, "study": study, "tabs": tabs_of(study, request.path)}
        # Called by the template that shows them, and so only on the pages that do.
        context["clip_problems"] = lambda: clip_problems(study)
        if study.protocol.rounds and study.state != Study.State.DRAFT:
            context["current_round"] = current_round(study)
    return render(request, f"admin/{name}.html", context)


def link(access: Access, route: str, *arguments: object) -> str:
    """To one of the study's pages."""
    return reverse(f"study:{route}", args=[access.study.slug, *arguments])


def report_links(access: Access, archive: str, route: str, *arguments: object) -> dict[str, object]:
    """For `parts/report_files.html`: the main files of a stored report, and then all of them."""
    return file_links(archive, partial(link, access, route, *arguments))


def file_links(archive: str, link_to: Callable[[str], str]) -> dict[str, object]:
    links = {name: link_to(name) for name in archive_names(archive)}
    return {
        "html": links.get("report.html"),
        "site": "index.html" in links,
        "pdf": links.get("report.pdf"),
        "workbook": links.get("results.xlsx"),
        "zip": link_to(WHOLE),
        "each": links.items(),
    }


def go(access: Access, route: str = "overview", *arguments: object) -> HttpResponse:
    return redirect(link(access, route, *arguments))


def paged(request: HttpRequest, rows: Any) -> "Page[Any]":
    return Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))


def text_in(request: HttpRequest, name: str) -> str:
    return request.POST.get(name, "").strip()


def number_in(request: HttpRequest, name: str) -> int:
    return whole_number(text_in(request, name))


def whole_number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise InputError(f"'{text[:20]}' is not a whole number.")
    return int(text)
