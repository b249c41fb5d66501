"""A study's list of parts. `builder` has the form of each."""

from django.http import Http404, HttpRequest, HttpResponseBase

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.studies import editing
from earmark_experiments.services.studies.readiness import readiness_of
from earmark_experiments.services.studies.templates import has_stand_in, templates
from earmark_experiments.web.admin.pages import go, show, study_page, text_in


@study_page()
def index(request: HttpRequest, access: Access) -> HttpResponseBase:
    study = access.study
    return show(
        request,
        "design",
        access,
        parts=[] if has_stand_in(study) else study.protocol.parts,
        paradigms=[one for one in templates().values() if one.protocol is None],
        readiness=readiness_of(study) if study.state == Study.State.DRAFT else None,
    )


def part_index(access: Access, number: int) -> int:
    if not 1 <= number <= len(access.study.protocol.parts):
        raise Http404
    return number - 1


@study_page(get=None, post=Role.EDITOR, back="design")
def move(request: HttpRequest, access: Access, number: int) -> HttpResponseBase:
    index = part_index(access, number)
    to = {"up": index - 1, "down": index + 1, "remove": None}.get(text_in(request, "how"), index)
    editing.move_part(access.study, index, to, access.by)
    return go(access, "design")


@study_page(get=None, post=Role.EDITOR, back="overview")
def loudness(request: HttpRequest, access: Access) -> HttpResponseBase:
    chosen = "keep" if "keep" in request.POST else text_in(request, "target")
    editing.revise(access.study, editing.keys_of(access.study) | {"loudness": chosen}, access.by)
    return go(access)
