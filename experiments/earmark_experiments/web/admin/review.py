"""The page from which a draft opens: what a listener will get, and what looks unintended."""

from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.locations import Location
from earmark_experiments.services.stimuli.problems import clip_problems
from earmark_experiments.services.stimuli.uploads import audio_job
from earmark_experiments.services.studies.check_job import checked
from earmark_experiments.services.studies.lists_job import lists_job
from earmark_experiments.services.studies.previews import start_preview
from earmark_experiments.web.admin.pages import link, number_in, show, study_page


@study_page()
def check(request: HttpRequest, access: Access) -> HttpResponseBase:
    found, checking = checked(access.study)
    # The clips' own card says as much, and has the cures.
    is_told = any(problem.kind == "bare" for problem in clip_problems(access.study))
    remarks = [r for r in found.remarks if not (is_told and r.kind == "clips-without-attributes")]
    return show(
        request,
        "check",
        access,
        readiness=found,
        checking=checking,
        drawing=lists_job(access.study),
        stages=[(one, _page_of(access, one.location)) for one in found.outline],
        remarks=[(one, _page_of(access, one.location)) for one in remarks],
        **state_of_audio(access.study),
    )


def state_of_audio(study: Study) -> dict[str, Any]:
    """For `parts/next_step.html`."""
    counts = study.stimuli.aggregate(all=Count("pk"), flawed=Count("pk", filter=~Q(flaw="")))
    return {"job": audio_job(study), "counts": counts}


def _page_of(access: Access, location: Location) -> str:
    """Where that setting is changed."""
    match location:
        case ():
            return link(access, "stimuli")
        case ("parts",):
            return link(access, "design")
        case ("parts", int(index), *_):
            return link(access, "part", index + 1)
        case _:
            return link(access, "settings")


@study_page(get=None, post=Role.VIEWER, back="check")
def preview(request: HttpRequest, access: Access) -> HttpResponseBase:
    return redirect("player", start_preview(access.study, number_in(request, "list")).slug)
