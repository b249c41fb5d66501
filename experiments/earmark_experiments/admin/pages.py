"""What every page shares: the login check, the role check, and showing a refusal."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect, render

from earmark_analysis.errors import InputError
from earmark_experiments.accounts.access import Access, access_to, experimenter
from earmark_experiments.accounts.models import Role
from earmark_experiments.studies.models import Study

View = Callable[..., HttpResponseBase]

ROWS_A_PAGE = 100
TABS = {
    "": "Overview",
    "stimuli/": "Stimuli",
    "design/": "Design",
    "check/": "Check",
    "listeners/": "Listeners",
    "rounds/": "Rounds",
    "report/": "Report",
    "analyses/": "Analyses",
    "sharing/": "Sharing",
    "log/": "Log",
}


def page(view: View) -> View:
    """For any experimenter."""
    return admin.site.admin_view(view)  # type: ignore[arg-type, no-any-return, type-var, unused-ignore]


def study_page(
    get: Role | None = Role.VIEWER, post: Role | None = None, *, back: str | None = None
) -> Callable[[View], View]:
    """Gives the view an `Access` for its slug, if the experimenter has the role for the method.

    A refused POST shows its reason on the same page, or on the study's page `back`.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            roles = {"GET": get, "HEAD": get, "POST": post}
            needed = roles.get(request.method or "")
            access = access_to(experimenter(request), slug, needed or Role.VIEWER)
            if needed is None:
                return HttpResponseNotAllowed([name for name, role in roles.items() if role])
            try:
                return view(request, access, **arguments)
            except InputError as error:
                messages.error(request, str(error))
                if request.method == "POST" and back is None:
                    return redirect(request.path)
                return go(access, back or "")

        return page(checked)

    return decorate


def show(
    request: HttpRequest, name: str, access: Access | None = None, **context: Any
) -> HttpResponse:
    if access:
        home = access.study.admin_url
        first, slash, _ = request.path.removeprefix(home).partition("/")
        context |= {
            "access": access,
            "study": access.study,
            "home": home,
            "tabs": _tabs(access.study),
            "tab": first + slash,
        }
    return render(request, f"admin/{name}.html", context)


def _tabs(study: Study) -> dict[str, str]:
    has_rounds = study.state == Study.State.DRAFT or study.protocol.rounds
    return {place: label for place, label in TABS.items() if has_rounds or place != "rounds/"}


def go(access: Access, place: str = "") -> HttpResponse:
    return redirect(access.study.admin_url + place)


def paged(request: HttpRequest, rows: Any) -> "Page[Any]":
    return Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))


def text_in(request: HttpRequest, name: str) -> str:
    # PostgreSQL cannot store NUL.
    return request.POST.get(name, "").replace("\0", "").strip()


def number_in(request: HttpRequest, name: str) -> int:
    text = text_in(request, name)
    if not (text.isdecimal() and len(text) < 10):
        raise InputError(f"'{text[:20]}' is not a whole number.")
    return int(text)


def public_link(request: HttpRequest, path: str) -> str:
    return (settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + path
