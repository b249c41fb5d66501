"""Uploading a draft's audio, and settling the attributes of its clips."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.stimuli.coverage import attribute_values
from earmark_experiments.apps.studies.locking import require_draft
from earmark_experiments.apps.studies.models import Event
from earmark_experiments.protocol.study.stimuli_table import MOST_STIMULI
from earmark_experiments.services.stimuli.archives import MOST_BYTES
from earmark_experiments.services.stimuli.attributes import name_by_pattern, name_by_table
from earmark_experiments.services.stimuli.file_names import pattern_of
from earmark_experiments.services.stimuli.uploads import audio_job, request_upload
from earmark_experiments.services.studies.editing import FaultyProtocolError, apply_template
from earmark_experiments.services.studies.templates import templates
from earmark_experiments.web.admin.pages import go, link, show, study_page, text_in

LIMITS = {"bytes": MOST_BYTES, "gigabytes": MOST_BYTES // 10**9, "clips": MOST_STIMULI}
CLIPS_PREVIEWED = 12


@study_page(get=Role.EDITOR, post=Role.EDITOR, from_any_page=True)
def upload(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        files, replace = request.FILES.getlist("files"), bool(request.POST.get("replace"))
        request_upload(access.study, files, access.by, replace=replace)
        return go(access, "attributes")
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
                return redirect(f"{link(access, 'new-part')}?paradigm={study.template}")
            return go(access)
        return go(access, "attributes")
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
        upload=study.events.filter(kind=Event.Kind.UPLOADED).last(),
    )
