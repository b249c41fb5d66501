"""Members, tokens, and deleting a study."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access, experimenter, visible_studies
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.listening.answers import count_answers
from earmark_experiments.services.accounts.sharing import share, unshare
from earmark_experiments.services.accounts.tokens import issue_token, revoke_token
from earmark_experiments.services.studies.deletion import analyses_elsewhere, delete_study
from earmark_experiments.web.admin.pages import (
    go,
    number_in,
    page,
    show,
    study_page,
    text_in,
)
from earmark_experiments.web.admin.repeats import mark_done


@study_page(post=Role.OWNER, from_any_page=True)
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
    return go(access, "sharing") if still_in else redirect("studies")


@study_page(get=Role.OWNER, post=Role.OWNER)
def delete(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method != "POST":
        kept = analyses_elsewhere(access.study)
        seen = kept.filter(study__in=visible_studies(access.user)).select_related("study")
        answers = count_answers(access.study)
        return show(request, "delete", access, answers=answers, kept=kept.count(), seen=seen)
    delete_study(access.study, text_in(request, "confirm"), access.by)
    messages.success(request, f"“{access.study}” is deleted.")
    return redirect("studies")


@page
def tokens(request: HttpRequest) -> HttpResponseBase:
    user, issued = experimenter(request), ""
    try:
        if "revoke" in request.POST:
            for token in user.api_tokens.filter(pk=number_in(request, "revoke")):
                revoke_token(token, user.username)
            return redirect("tokens")
        if request.method == "POST":
            _, issued = issue_token(user, text_in(request, "name"), user.username)
            # A redirect would have to store the token somewhere on the way.
            mark_done(request)
    except InputError as error:
        messages.error(request, str(error))
    return show(request, "tokens", tokens=user.api_tokens.all(), issued=issued, title="API tokens")
