"""Browsing, playing and correcting a study's clips."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.text import capfirst

from earmark_analysis.errors import InputError, listing
from earmark_analysis.paradigms import find_analysis
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.stimuli.coverage import attribute_values, coverage, filtered
from earmark_experiments.protocol.types.stimulus import ROLES
from earmark_experiments.services.stimuli.added_attributes import add_attributes, require_opened
from earmark_experiments.services.stimuli.attributes import correct_clip, remove_clip
from earmark_experiments.web.admin.pages import go, paged, show, study_page, text_in
from earmark_experiments.web.downloads import stored_download

#: An attribute with more values than this is filtered by typing one.
MOST_LISTED = 200


@study_page()
def index(request: HttpRequest, access: Access) -> HttpResponseBase:
    study, query = access.study, request.GET
    clips = list(study.stimuli.all())
    values = attribute_values(clips, study.attributes)
    options = values | {"role": list(ROLES), "flaw": ["silent", "clipped"]}
    asked = {name: query.get(f"is_{name}", "") for name in ["file", *options]}
    found = filtered(clips, asked)
    rows = paged(request, found)
    return show(
        request,
        "stimuli",
        access,
        total=len(clips),
        flawed=sum(bool(clip.flaw) for clip in clips),
        filters=[
            (name, own if len(own) <= MOST_LISTED else None, asked[name])
            for name, own in options.items()
        ],
        coverage=coverage(found, values, query.get("rows", ""), query.get("columns", "")),
        rows=rows,
        clips=[(clip, [clip.attributes[name] for name in study.attributes]) for clip in rows],
    )


@study_page(get=Role.EDITOR, post=Role.EDITOR)
def clip(request: HttpRequest, access: Access, id: int) -> HttpResponseBase:
    study = access.study
    found = get_object_or_404(study.stimuli, pk=id)
    cells = found.attributes | {"role": found.role, "expected": found.expected}
    if request.method == "POST" and "remove" in request.POST:
        remove_clip(study, found, access.by)
        return go(access, "stimuli")
    if request.method == "POST":
        cells = {name: text_in(request, f"is_{name}") for name in cells}
        try:
            correct_clip(study, found, cells, access.by)
        except InputError as error:
            messages.error(request, capfirst(str(error)))
        else:
            return go(access, "stimuli")
    values = [(name, cells[name]) for name in study.attributes]
    return show(request, "clip", access, clip=found, values=values, chosen=cells, roles=ROLES)


@study_page(get=Role.EDITOR, post=Role.EDITOR)
def add_columns(request: HttpRequest, access: Access) -> HttpResponseBase:
    study = access.study
    require_opened(study)
    if request.method == "POST":
        if not (tables := request.FILES.getlist("table")):
            raise InputError("Choose a table with a row for each clip.")
        done = add_attributes(study, tables[0], access.by, replace="replace" in request.POST)
        messages.success(request, done.summary())
        for warning in done.warnings():
            messages.warning(request, warning)
        return go(access, "add-attributes")
    clips = study.read_stimuli()
    lacking = {name: [c.file for c in clips if not c[name]] for name in study.added_attributes}
    return show(
        request,
        "add_attributes",
        access,
        total=len(clips),
        added=[(name, len(clips) - len(own), listing(own)) for name, own in lacking.items()],
        correlating=[
            (number, part)
            for number, part in enumerate(study.protocol.parts, 1)
            if (analysis := find_analysis(part.paradigm))
            and "correlate" in analysis.options_type.model_fields
        ],
    )


@study_page()
def audio(request: HttpRequest, access: Access, id: int) -> HttpResponseBase:
    return stored_download(
        request, get_object_or_404(access.study.stimuli, pk=id).audio, f"{id}.flac"
    )
