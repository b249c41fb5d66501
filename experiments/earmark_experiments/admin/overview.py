"""The list of studies, and a study's own page with its link, progress and state."""

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponseBase

from earmark_experiments.accounts.access import Access, experimenter, visible_studies
from earmark_experiments.accounts.models import Role
from earmark_experiments.admin.pages import (
    go,
    number_in,
    page,
    paged,
    public_link,
    show,
    study_page,
)
from earmark_experiments.results.reports import report_status
from earmark_experiments.studies import lifecycle
from earmark_experiments.studies.audio import audio_job
from earmark_experiments.studies.models import Study
from earmark_experiments.studies.reviewing import review
from earmark_experiments.studies.templates import has_stand_in
from earmark_experiments.studies.watching import headway, with_list_counts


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
            job=audio_job(study),
            counts=study.stimuli.aggregate(all=Count("pk"), flawed=Count("pk", filter=~Q(flaw=""))),
            parts=[] if has_stand_in(study) else study.protocol.parts,
            review=review(study),
        )
    return show(
        request,
        "overview",
        access,
        link=public_link(request, study.get_absolute_url()),
        headway=headway(study),
        report=report_status(study),
    )


@study_page(get=None, post=Role.EDITOR, back="")
def change_state(request: HttpRequest, access: Access, action: str) -> HttpResponseBase:
    lifecycle.ACTIONS[action](access.study, access.by)
    return go(access)


@study_page(get=None, post=Role.EDITOR, back="")
def add_listeners(request: HttpRequest, access: Access) -> HttpResponseBase:
    lifecycle.add_listeners(access.study, number_in(request, "listeners"), access.by, reopen=True)
    return go(access)
