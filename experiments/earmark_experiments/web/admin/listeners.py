"""Who is taking a study, each one's answers, and invitations."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.listening.availability import (
    free_list,
    holds_lists_back,
    unfinished_lists,
)
from earmark_experiments.apps.listening.roster import (
    ONLY,
    ROSTER_FILTERS,
    answers_of,
    invited_listeners,
    minutes_taken,
    roster,
)
from earmark_experiments.services.listening import outcomes
from earmark_experiments.services.listening.invitations import cancel_invitation, invite
from earmark_experiments.services.public_address import is_temporary
from earmark_experiments.web.admin.pages import number_in, paged, show, study_page, text_in
from earmark_experiments.web.links import invitation_path, public_link


@study_page()
def index(request: HttpRequest, access: Access) -> HttpResponseBase:
    asked = _asked(request)
    rows = paged(request, roster(access.study, **asked))
    listeners = [(one, minutes_taken(one)) for one in rows]
    return show(request, "listeners", access, rows=rows, listeners=listeners, kinds=ONLY, **asked)


def _asked(request: HttpRequest) -> dict[str, str]:
    return {name: request.GET.get(name, "").strip() for name in ROSTER_FILTERS}


@study_page(post=Role.EDITOR, from_any_page=True)
def listener(request: HttpRequest, access: Access, number: int) -> HttpResponseBase:
    found = get_object_or_404(roster(access.study), number=number)
    if request.method != "POST":
        study, others = access.study, roster(access.study, **_asked(request))
        return show(
            request,
            "listener",
            access,
            before=others.filter(number__lt=number).last(),
            after=others.filter(number__gt=number).first(),
            is_missed=found.excluded
            and unfinished_lists(study).filter(pk=found.trial_list_id).exists(),
            listener=found,
            minutes=minutes_taken(found),
            attributes=sorted((found.attributes | found.parameters).items()),
            problems=list(found.problems.values_list("position", flat=True)),
            rows=paged(request, answers_of(access.study, found)),
        )
    if "erase" in request.POST:
        if text_in(request, "confirm").upper() != str(found):
            raise InputError(f"To erase this listener for good, type {found}.")
        outcomes.erase(found, access.by)
        messages.success(request, f"{found} is erased.")
    elif "restore" in request.POST:
        outcomes.restore(found, access.by)
    else:
        outcomes.exclude(found, text_in(request, "reason"), access.by)
    return redirect(request.get_full_path())


@study_page(get=Role.EDITOR, post=Role.EDITOR, from_any_page=True)
def invitations(request: HttpRequest, access: Access) -> HttpResponseBase:
    typed = text_in(request, "names")
    if "cancel" in request.POST:
        found = get_object_or_404(access.study.listeners, number=number_in(request, "cancel"))
        cancel_invitation(found, access.by)
        messages.success(request, f"The link of {found} no longer works.")
        return redirect(request.get_full_path())
    if request.method == "POST":
        names = [line.strip() for line in typed.splitlines() if line.strip()]
        try:
            invite(access.study, names, access.by)
        except InputError as error:
            messages.error(request, f"Nobody was invited. {error}")
        else:
            return redirect(request.path)
    rows = paged(request, invited_listeners(access.study))
    invited = [(one, public_link(request, invitation_path(one))) for one in rows]
    return show(
        request,
        "invitations",
        access,
        rows=rows,
        invited=invited,
        is_temporary=is_temporary(public_link(request, "")),
        typed=typed,
        holds_lists_back=holds_lists_back(access.study),
        has_free_list=free_list(access.study) is not None,
    )
