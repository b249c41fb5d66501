"""Members, tokens, logs, and deleting a study."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from earmark_analysis.errors import InputError
from earmark_experiments.accounts.access import Access, experimenter, visible_studies
from earmark_experiments.accounts.models import Role
from earmark_experiments.accounts.sharing import share, unshare
from earmark_experiments.accounts.tokens import issue_token
from earmark_experiments.admin.pages import go, number_in, page, paged, show, study_page, text_in
from earmark_experiments.studies.deleting import count_answers, delete_study
from earmark_experiments.studies.models import Event


@study_page(post=Role.OWNER)
def members(request: HttpRequest, access: Access) -> HttpResponseBase:
    study = access.study
    if request.method != "POST":
        listed = study.members.select_related("user")
        return show(request, "sharing", access, members=listed, roles=Role.values)
    if "remove" in request.POST:
        unshare(study, text_in(request, "remove"), access.by)
    else:
        share(study, text_in(request, "username"), text_in(request, "role"), access.by)
    still_in = visible_studies(access.user).filter(pk=study.pk).exists()
    return go(access, "sharing/") if still_in else redirect("/admin/")


@study_page(get=Role.OWNER, post=Role.OWNER)
def delete(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method != "POST":
        return show(request, "delete", access, answers=count_answers(access.study))
    delete_study(access.study, text_in(request, "confirm"), access.by)
    messages.success(request, f"“{access.study}” is deleted.")
    return redirect("/admin/")


@study_page()
def log(request: HttpRequest, access: Access) -> HttpResponseBase:
    return show(request, "log", access, rows=paged(request, access.study.events.reverse()))


@page
def server_log(request: HttpRequest) -> HttpResponseBase:
    if not experimenter(request).is_superuser:
        raise PermissionDenied
    events = Event.objects.filter(study__preview_of=None).exclude(study=None, former_slug="")
    rows = paged(request, events.select_related("study").reverse())
    return show(request, "server_log", rows=rows, title="Server log")


@page
def tokens(request: HttpRequest) -> HttpResponseBase:
    user, issued = experimenter(request), ""
    try:
        if "revoke" in request.POST:
            user.api_tokens.filter(pk=number_in(request, "revoke")).delete()
        elif request.method == "POST":
            _, issued = issue_token(user, text_in(request, "name"))
    except InputError as error:
        messages.error(request, str(error))
    return show(request, "tokens", tokens=user.api_tokens.all(), issued=issued, title="API tokens")
