"""Starting a study: its template, its audio, and the attributes of its clips."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from earmark_analysis.errors import InputError
from earmark_experiments.accounts.access import Access, experimenter, visible_studies
from earmark_experiments.accounts.models import Role
from earmark_experiments.admin.pages import go, page, show, study_page, text_in
from earmark_experiments.protocol.stimuli_table import MOST_STIMULI
from earmark_experiments.stimuli.coverage import attribute_values
from earmark_experiments.stimuli.naming import pattern_of
from earmark_experiments.stimuli.unpacking import MOST_BYTES
from earmark_experiments.studies.attributes import name_by_pattern, name_by_table
from earmark_experiments.studies.audio import audio_job, request_upload, require_draft
from earmark_experiments.studies.drafting import start_study
from earmark_experiments.studies.editing import FaultyProtocolError, apply_template
from earmark_experiments.studies.templates import templates

LIMITS = {"bytes": MOST_BYTES, "gigabytes": MOST_BYTES // 10**9, "clips": MOST_STIMULI}
CLIPS_PREVIEWED = 12


@page
def new_study(request: HttpRequest) -> HttpResponseBase:
    user = experimenter(request)
    if request.method == "POST":
        asked = {name: text_in(request, name) for name in ("title", "slug", "template", "copy_of")}
        files = request.FILES.getlist("files")
        try:
            study = start_study(user, **asked, files=files)
        except InputError as error:
            messages.error(request, str(error))
        else:
            return redirect(study.admin_url + ("stimuli/attributes/" if files else ""))
    sent = request.POST or request.GET
    return show(
        request,
        "new",
        templates=templates().values(),
        chosen=sent.get("template", "rating"),
        sent=sent,
        original=visible_studies(user).filter(slug=sent.get("copy_of", "")[:50]).first(),
        limits=LIMITS,
    )


@study_page(get=Role.EDITOR, post=Role.EDITOR)
def upload(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        files, replace = request.FILES.getlist("files"), bool(request.POST.get("replace"))
        request_upload(access.study, files, access.by, replace=replace)
        return go(access, "stimuli/attributes/")
    require_draft(access.study)
    return show(request, "upload", access, limits=LIMITS, total=access.study.stimuli.count())


@study_page(get=Role.EDITOR, post=Role.EDITOR)
def attributes(request: HttpRequest, access: Access) -> HttpResponseBase:
    study = access.study
    require_draft(study)
    pattern = pattern_of(study.protocol)
    if request.method == "POST":
        if table := request.FILES.getlist("table"):
            name_by_table(study, table[0], access.by)
        elif (typed := text_in(request, "pattern")) not in ("", pattern):
            name_by_pattern(study, typed, access.by)
        elif "confirm" in request.POST:
            try:
                apply_template(study, access.by)
            except FaultyProtocolError:
                return go(access, f"design/parts/new/?paradigm={study.template}")
            return go(access)
        return go(access, "stimuli/attributes/")
    clips, template = list(study.stimuli.all()), templates().get(study.template)
    bare = [clip for clip in clips if clip.role == "test" and not any(clip.attributes.values())]
    shown = min(len(clips), CLIPS_PREVIEWED)
    # From the first to the last, which may have just been added.
    spread = [clips[n * (len(clips) - 1) // max(1, shown - 1)] for n in range(shown)]
    return show(
        request,
        "attributes",
        access,
        job=audio_job(study),
        pattern=pattern,
        expected=pattern_of(template.protocol) if template else "",
        total=len(clips),
        bare=bare if study.attributes else [],
        values=attribute_values(clips, study.attributes).items(),
        clips=[(clip, [clip.attributes[name] for name in study.attributes]) for clip in spread],
        upload=study.events.filter(text__startswith="Uploaded").last(),
    )
