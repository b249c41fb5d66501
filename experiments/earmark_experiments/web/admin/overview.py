"""The list of studies, and a study's own page with its link, progress and state."""

import segno
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from earmark_analysis.document.wording import count
from earmark_experiments.apps.accounts.access import Access, experimenter, visible_studies
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.listening.availability import free_list, has_room
from earmark_experiments.apps.listening.progress import progress_of, with_list_counts
from earmark_experiments.apps.prolific.models import Submission, recruitment_of
from earmark_experiments.apps.results.looks import looks_at
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.prolific.following import warnings_on
from earmark_experiments.services.prolific.needs import is_for_prolific
from earmark_experiments.services.public_address import is_temporary
from earmark_experiments.services.reports.status import report_status
from earmark_experiments.services.rounds.status import round_status
from earmark_experiments.services.stopping.status import stopping_status
from earmark_experiments.services.studies.lists_job import ACTIONS, lists_job, request_listeners
from earmark_experiments.services.studies.readiness import readiness_of
from earmark_experiments.services.studies.templates import has_stand_in
from earmark_experiments.services.studies.top_up import top_up
from earmark_experiments.web.admin.pages import (
    go,
    number_in,
    page,
    paged,
    show,
    study_page,
    whole_number,
)
from earmark_experiments.web.admin.review import state_of_audio
from earmark_experiments.web.links import is_local, public_link, study_path


@page
def studies(request: HttpRequest) -> HttpResponseBase:
    listed = with_list_counts(visible_studies(experimenter(request)))
    return show(request, "studies", rows=paged(request, listed))


@study_page()
def overview(request: HttpRequest, access: Access) -> HttpResponseBase:
    study = access.study
    if study.state == Study.State.DRAFT:
        return show(
            request,
            "draft",
            access,
            parts=[] if has_stand_in(study) else study.protocol.parts,
            readiness=readiness_of(study),
            drawing=lists_job(study),
            **state_of_audio(study),
        )
    progress, status = progress_of(study), round_status(study)
    link = public_link(request, study_path(study))
    recruitment = recruitment_of(study)
    lists = status if study.protocol.rounds else progress
    return show(
        request,
        "overview",
        access,
        link=link,
        is_local=is_local(link),
        is_temporary=is_temporary(link),
        recruiting_warnings=warnings_on(recruitment) if recruitment else [],
        is_for_prolific=is_for_prolific(study.protocol),
        is_published=recruitment is not None and recruitment.is_published,
        to_review=recruitment.count(Submission.Status.AWAITING_REVIEW) if recruitment else 0,
        drawing=lists_job(study),
        progress=progress,
        status=status,
        stopping=stopping_status(study),
        lists=lists.lists,
        finished=lists.lists_finished,
        unfinished=lists.lists - lists.lists_finished,
        has_room=has_room(study),
        is_all_reserved=study.protocol.invited_only and free_list(study) is None,
        report=report_status(study),
        results_seen=looks_at(study).pending,
    )


@study_page()
def qr_code(request: HttpRequest, access: Access) -> HttpResponseBase:
    """Of the listeners' link, for a slide or a poster."""
    response = HttpResponse(content_type="image/png")
    code = segno.make_qr(public_link(request, study_path(access.study)))
    code.save(response, kind="png", scale=16)  # type: ignore[arg-type]
    return response


@study_page(get=None, post=Role.EDITOR, back="overview")
def change_state(request: HttpRequest, access: Access, action: str) -> HttpResponseBase:
    ACTIONS[action](access.study, access.by)
    return go(access)


@study_page(post=Role.EDITOR, back="overview")
def add_listeners(request: HttpRequest, access: Access) -> HttpResponseBase:
    """Its page says what would be added, and why."""
    study = access.study
    if request.method != "POST":
        more = top_up(study, whole_number(request.GET.get("listeners", "1").strip()))
        replaces = study.state == Study.State.CLOSED and more.unfinished() >= more.asked
        return show(request, "add_listeners", access, more=more, replaces=replaces)
    asked, exact = number_in(request, "listeners"), "exact" in request.POST
    added = request_listeners(study, asked, access.by, exact=exact)
    if isinstance(added, int):
        where = " in each group" if study.protocol.groups else ""
        messages.success(request, f"Added {count(added, 'list')}{where}.")
    return go(access)
