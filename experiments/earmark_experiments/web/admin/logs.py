"""A study's log, and the server's."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase

from earmark_experiments.apps.accounts.access import Access, experimenter
from earmark_experiments.apps.studies.log import filtered, values_in
from earmark_experiments.apps.studies.models import Event
from earmark_experiments.web.admin.pages import page, paged, show, study_page


@study_page()
def log(request: HttpRequest, access: Access) -> HttpResponseBase:
    return show(request, "log", access, **_shown(request, access.study.events.all()))


@page
def server_log(request: HttpRequest) -> HttpResponseBase:
    if not experimenter(request).is_superuser:
        raise PermissionDenied
    of_a_deleted_preview = Q(study=None, former_slug="") & ~Q(kind=Event.Kind.TOKEN)
    events = Event.objects.filter(study__preview_of=None).exclude(of_a_deleted_preview)
    return show(
        request, "server_log", title="Server log", **_shown(request, events.select_related("study"))
    )


def _shown(request: HttpRequest, events: QuerySet[Event]) -> dict[str, Any]:
    return {
        "rows": paged(request, filtered(events, request.GET.dict()).reverse()),
        "kinds": {kind: kind.replace("-", " ") for kind in values_in(events, "kind")},
        "people": values_in(events, "by"),
    }
