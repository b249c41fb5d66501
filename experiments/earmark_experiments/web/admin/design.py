"""A study's settings and parts, in forms made from the schema, and checking the result."""

from collections.abc import Callable
from inspect import get_annotations
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase
from pydantic import BaseModel

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access, visible_studies
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.stimuli.coverage import attribute_values
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.apps.studies.storage import scratch_folder
from earmark_experiments.protocol.paradigms import PARADIGMS, PLAYER_WORDS
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study.faults import Fault
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.help_text import summary_of
from earmark_experiments.services.studies import editing
from earmark_experiments.services.studies.readiness import readiness_of
from earmark_experiments.services.studies.templates import has_stand_in, suggested_part, templates
from earmark_experiments.web.admin.pages import go, show, study_page, text_in
from earmark_experiments.web.admin.stale import follows_its_part
from earmark_experiments.web.forms.form import SchemaForm
from earmark_experiments.web.forms.widgets import Sheet

#: What few experimenters need, and so is folded away until it is used.
RARE_SETTINGS = (
    "seed",
    "idle_minutes",
    "breaks",
    "part_order",
    "separate",
    "words",
    "not_after",
    "bit_depth",
)
RARE_IN_PARTS = ListeningPart.model_fields.keys() - {
    "name",
    "question",
    "instructions",
    "where",
    "design",
}
MOST_NAMES_OFFERED = 200
_CHANGED = "Someone has changed the study since this form was opened. Save again to overrule them."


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


@study_page(post=Role.EDITOR)
def settings(request: HttpRequest, access: Access) -> HttpResponseBase:
    def save(keys: dict[str, Any], folder: Folder) -> None:
        editing.revise(access.study, keys, access.by, folder)

    shape = {"hidden": ("slug", "stimuli", "parts"), "folded": RARE_SETTINGS}
    keys = editing.keys_of(access.study)
    return _edit(request, access, "Settings", Protocol, keys, None, save, **shape)


@study_page(post=Role.EDITOR)
@follows_its_part
def part(request: HttpRequest, access: Access, number: int | None = None) -> HttpResponseBase:
    """A new part if it has no number."""
    study, index = access.study, None if number is None else _index(access, number)
    if index is not None:
        keys = editing.keys_of(study)["parts"][index]
    elif (paradigm := request.GET.get("paradigm", "")) in PARADIGMS.kinds:
        keys = suggested_part(study, paradigm)
    else:
        return go(access, "design")

    def save(keys: dict[str, Any], folder: Folder) -> None:
        editing.put_part(study, index, keys, access.by, folder)

    # In an open study, the analysis is what is most often changed.
    folded = RARE_IN_PARTS - ({"analysis"} if study.state != Study.State.DRAFT else set())
    model = PARADIGMS.kinds[keys["paradigm"]]
    # A key that a paradigm spells out again, as MUSHRA does its reference, matters to it.
    folded -= {
        key
        for base in model.__mro__
        if base not in ListeningPart.__mro__
        for key in get_annotations(base)
    }
    heading = f"New {keys['paradigm']} part" if index is None else f"Part {number}: {keys['name']}"
    last = 0 if has_stand_in(study) else len(study.protocol.parts)
    shape = {"hidden": ["paradigm"], "folded": folded}
    return _edit(
        request, access, heading, model, keys, last if index is None else index, save, **shape
    )


def _index(access: Access, number: int) -> int:
    if not 1 <= number <= len(access.study.protocol.parts):
        raise Http404
    return number - 1


def _edit(
    request: HttpRequest,
    access: Access,
    heading: str,
    model: type[BaseModel],
    keys: dict[str, Any],
    index: int | None,
    save: Callable[[dict[str, Any], Folder], None],
    **shape: Any,
) -> HttpResponseBase:
    """`index` is that of the part, once it is saved, or None for the study's settings."""
    study = access.study
    clips = list(study.stimuli.all())
    values = attribute_values(clips, study.attributes) | {"file": [clip.file for clip in clips]}
    revision = request.POST.get("revision", str(study.revision))
    with scratch_folder() as scratch:
        folder = Folder(scratch, fence=scratch)
        form = SchemaForm(
            model,
            keys,
            Sheet(values, request.POST, request.FILES, folder, study.protocol.language),
            locked=study.state != Study.State.DRAFT,
            **shape,
        )
        saving = request.method == "POST" and "do" not in request.POST
        if not saving:
            form.blame(_dealing_faults(study, index))
        else:
            try:
                if revision != str(study.revision):
                    revision = str(study.revision)
                    raise InputError(_CHANGED)
                save(form.keys(), folder)
            except editing.FaultyProtocolError as error:
                form.blame(error.faults)
            except InputError as error:
                form.blame([Fault((), str(error))])
            else:
                study.refresh_from_db()
                if _dealing_faults(study, index):
                    return (
                        go(access, "settings") if index is None else go(access, "part", index + 1)
                    )
                messages.success(request, "Saved.")
                return go(access, "design")
    names = _study_names(access) if model is Protocol else _part_names(study, values)
    summary = "" if model is Protocol else summary_of(model)
    context = {"heading": heading, "summary": summary, "revision": revision, "refused": saving}
    if request.resolver_match and "number" in request.resolver_match.kwargs:
        context["part"] = f"{keys['paradigm']} {keys['name']}"
    return show(request, "schema_form", access, form=form, names=dict.fromkeys(names), **context)


def _study_names(access: Access) -> list[str]:
    """What the settings may name: earlier studies, and the player's words."""
    others = visible_studies(access.user).exclude(pk=access.study.pk)
    return [*others.values_list("slug", flat=True)[:MOST_NAMES_OFFERED], *PLAYER_WORDS]


def _part_names(study: Study, values: dict[str, list[str]]) -> list[str]:
    labels = [
        name
        for one in study.protocol.listening_parts.values()
        for name in one.choices()
        if name[:1].isalpha()
    ]
    some = [value for own in values.values() for value in own[:MOST_NAMES_OFFERED]]
    return [*study.attributes, *labels, *some]


def _dealing_faults(study: Study, index: int | None) -> list[Fault]:
    """What keeps a draft from being dealt, if its cause is in this form."""
    if study.state != Study.State.DRAFT:
        return []
    found = readiness_of(study)
    if not found.location or found.part_index != index:
        return []
    # Beside its field, a message need not begin by saying where it is.
    if index is None:
        return [Fault(found.location, found.problem.removeprefix(f"{found.location[0]}: "))]
    message = found.problem.removeprefix(f"part '{study.protocol.parts[index].name}'")
    return [Fault(found.location[2:], message.lstrip(",: "))]


@study_page(get=None, post=Role.EDITOR, back="design")
def move(request: HttpRequest, access: Access, number: int) -> HttpResponseBase:
    index = _index(access, number)
    to = {"up": index - 1, "down": index + 1, "remove": None}.get(text_in(request, "how"), index)
    editing.move_part(access.study, index, to, access.by)
    return go(access, "design")


@study_page(get=None, post=Role.EDITOR, back="overview")
def loudness(request: HttpRequest, access: Access) -> HttpResponseBase:
    chosen = "keep" if "keep" in request.POST else text_in(request, "target")
    editing.revise(access.study, editing.keys_of(access.study) | {"loudness": chosen}, access.by)
    return go(access)
