"""A study's settings and each of its parts, in forms made from the schema."""

from collections.abc import Callable
from functools import partial
from inspect import get_annotations
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from pydantic import BaseModel

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access, visible_studies
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.stimuli.coverage import attribute_values
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.apps.studies.storage import scratch_folder
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study.faults import Fault
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.help_text import summary_of
from earmark_experiments.services.studies import editing
from earmark_experiments.services.studies.building import comparable_in, deal_unsaved, designs_for
from earmark_experiments.services.studies.readiness import readiness_of
from earmark_experiments.services.studies.templates import has_stand_in, suggested_part
from earmark_experiments.web.admin.design import part_index
from earmark_experiments.web.admin.live_trial import trial_reply
from earmark_experiments.web.admin.pages import go, show, study_page
from earmark_experiments.web.admin.stale import follows_its_part
from earmark_experiments.web.forms.form import SchemaForm
from earmark_experiments.web.forms.widgets import Sheet
from earmark_frontend.translation import LANGUAGES

SETTINGS_LAYOUT = {
    "hidden": ("slug", "stimuli", "parts"),
    "first": ("welcome", "consent", "language", "title", "listeners"),
    # What few experimenters need is folded away until it is used.
    "folded": (
        "seed",
        "idle_minutes",
        "breaks",
        "part_order",
        "separate",
        "words",
        "not_after",
        "only_after",
        "bit_depth",
        "sound_only",
        "overbook",
    ),
}
PART_LAYOUT = {
    "hidden": ("paradigm",),
    "first": ("name", "question"),
    "last": ("instructions", "where", "design", "analysis"),
}
RARE_IN_PARTS = ListeningPart.model_fields.keys() - {
    "name",
    "question",
    "instructions",
    "where",
    "design",
}
MOST_NAMES_OFFERED = 200
MOST_COMPARABLE = 1000
#: Tells the form's scripts that their fields were read, and not lost on the way to a login.
READ_HEADER = "Earmark-Form-Read"
_CHANGED = "Someone has changed the study since this form was opened. Save again to overrule them."


@study_page(post=Role.EDITOR)
def settings(request: HttpRequest, access: Access) -> HttpResponseBase:
    with scratch_folder() as scratch:
        keys, folder = editing.keys_of(access.study), Folder(scratch, fence=scratch)
        form = _form(request, access.study, Protocol, keys, folder, **SETTINGS_LAYOUT)
        context = {"heading": "Settings", "names": _study_names(access)}
        save = partial(editing.revise, access.study, by=access.by, folder=folder)
        return _edit(request, access, form, None, save, context)


@study_page(post=Role.EDITOR)
@follows_its_part
def part(request: HttpRequest, access: Access, number: int | None = None) -> HttpResponseBase:
    """A new part if it has no number."""
    study, index = access.study, None if number is None else part_index(access, number)
    if index is not None:
        keys = editing.keys_of(study)["parts"][index]
        context = {"heading": f"Part {number}: {keys['name']}"}
        context["part"] = f"{keys['paradigm']} {keys['name']}"
    elif (paradigm := request.GET.get("paradigm", "")) in PARADIGMS.kinds:
        keys = suggested_part(study, paradigm)
        context = {"heading": f"New {paradigm} part"}
    else:
        return go(access, "design")
    model = PARADIGMS.kinds[keys["paradigm"]]
    with scratch_folder() as scratch:
        folder = Folder(scratch, fence=scratch)
        form = _form(request, study, model, keys, folder, folded=_rare(study, model), **PART_LAYOUT)
        if request.POST.get("do") == "trial" or "trial" in request.GET:
            return _trial(access, form, index)
        form.ask_for_comparisons(comparable_in(study, index, form.keys())[:MOST_COMPARABLE])
        save = partial(editing.put_part, study, index, by=access.by, folder=folder)
        last = 0 if has_stand_in(study) else len(study.protocol.parts)
        names = _part_names(study, form.sheet)
        own = context | {"summary": summary_of(model), "names": names, "has_trial": True}
        return _edit(request, access, form, last if index is None else index, save, own)


def _rare(study: Study, model: type[BaseModel]) -> set[str]:
    # A key that a paradigm spells out again, as MUSHRA does its reference, matters to it.
    own = (base for base in model.__mro__ if base not in ListeningPart.__mro__)
    spelled = {key for base in own for key in get_annotations(base)}
    # In an open study, the analysis is what is most often changed.
    return RARE_IN_PARTS - spelled - ({"analysis"} if study.state != Study.State.DRAFT else set())


def _form(
    request: HttpRequest,
    study: Study,
    model: type[BaseModel],
    keys: dict[str, Any],
    folder: Folder,
    **layout: Any,
) -> SchemaForm:
    clips, protocol = list(study.stimuli.all()), study.protocol
    values = attribute_values(clips, study.attributes) | {"file": [clip.file for clip in clips]}
    language = request.POST.get("keys.language", "")
    language = language if language in LANGUAGES else protocol.language
    chosen = protocol.model_copy(update={"language": language})
    words, designs = chosen.player_words(), partial(designs_for, study)
    sheet = Sheet(values, request.POST, request.FILES, folder, protocol.language, words, designs)
    return SchemaForm(model, keys, sheet, locked=study.state != Study.State.DRAFT, **layout)


def _trial(access: Access, form: SchemaForm, index: int | None) -> HttpResponseBase:
    try:
        dealt = deal_unsaved(access.study, index, form.keys(), form.sheet.folder)
    except editing.FaultyProtocolError as error:
        form.blame(error.faults)
        faults = [
            {"label": widget.slot.title, "id": widget.slot.name, "message": message}
            for widget in form.blamed()
            for message in widget.errors
        ]
        return JsonResponse({"faults": faults}, headers={READ_HEADER: "1"})
    return JsonResponse(trial_reply(access, dealt), headers={READ_HEADER: "1"})


def _edit(
    request: HttpRequest,
    access: Access,
    form: SchemaForm,
    index: int | None,
    save: Callable[[dict[str, Any]], None],
    context: dict[str, Any],
) -> HttpResponseBase:
    """`index` is that of the part, once it is saved, or None for the study's settings."""
    study = access.study
    revision = request.POST.get("revision", str(study.revision))
    saving = request.method == "POST" and "do" not in request.POST
    if not saving:
        # They are about the saved keys, which a redrawn form may have mended.
        form.blame(_dealing_faults(study, index) if request.method != "POST" else [])
    else:
        try:
            if revision != str(study.revision):
                revision = str(study.revision)
                raise InputError(_CHANGED)
            save(form.keys())
        except editing.FaultyProtocolError as error:
            form.blame(error.faults)
        except InputError as error:
            form.blame([Fault((), str(error))])
        else:
            study.refresh_from_db()
            if _dealing_faults(study, index):
                return go(access, "settings") if index is None else go(access, "part", index + 1)
            messages.success(request, "Saved.")
            return go(access, "design")
    own = {"form": form, "revision": revision, "refused": saving}
    response = show(request, "schema_form", access, **context, **own)
    if request.method == "POST":
        response[READ_HEADER] = "1"
    return response


def _study_names(access: Access) -> list[str]:
    """What the settings may name: earlier studies."""
    others = visible_studies(access.user).exclude(pk=access.study.pk)
    return list(others.values_list("slug", flat=True)[:MOST_NAMES_OFFERED])


def _part_names(study: Study, sheet: Sheet) -> list[str]:
    labels = [
        name
        for one in study.protocol.listening_parts.values()
        for name in one.choices()
        if name[:1].isalpha()
    ]
    some = [value for own in sheet.attributes.values() for value in own[:MOST_NAMES_OFFERED]]
    return list(dict.fromkeys([*study.attributes, *labels, *some]))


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
