"""Uploading a draft's audio, and settling the attributes of its clips."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.stimuli.coverage import attribute_values
from earmark_experiments.apps.studies.locking import require_draft
from earmark_experiments.apps.studies.models import Event
from earmark_experiments.protocol.study.stimuli_table import MOST_STIMULI
from earmark_experiments.services.stimuli.archives import MOST_BYTES
from earmark_experiments.services.stimuli.attributes import name_by_pattern, name_by_table
from earmark_experiments.services.stimuli.file_names import pattern_of, with_names
from earmark_experiments.services.stimuli.tables import intake_of
from earmark_experiments.services.stimuli.uploads import audio_job, request_upload
from earmark_experiments.services.studies.cures import apply_cure
from earmark_experiments.services.studies.editing import FaultyProtocolError, apply_template
from earmark_experiments.services.studies.templates import templates
from earmark_experiments.web.admin.pages import go, link, show, study_page, text_in

LIMITS = {"bytes": MOST_BYTES, "gigabytes": MOST_BYTES // 10**9, "clips": MOST_STIMULI}
CLIPS_PREVIEWED = 12
#: The routes to which a cure returns.
SHOW_PROBLEMS = ("overview", "stimuli", "attributes", "design", "check")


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
        try:
            return _correct(request, access, pattern)
        except InputError as error:
            messages.error(request, str(error))
            pattern = text_in(request, "pattern")
            study.refresh_from_db()
    clips, template = list(study.stimuli.all()), templates().get(study.template)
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
        from_table=intake_of(study).table_columns,
        values=attribute_values(clips, study.attributes).items(),
        clips=[(clip, [clip.attributes[name] for name in study.attributes]) for clip in spread],
        upload=study.events.filter(kind=Event.Kind.UPLOADED).last(),
    )


def _correct(request: HttpRequest, access: Access, pattern: str) -> HttpResponseBase:
    study, typed = access.study, text_in(request, "pattern")
    tables = request.FILES.getlist("table")
    if not (retyped := typed not in ("", pattern)):
        names = {name: text_in(request, f"name_of_{name}") for name in study.attributes}
        typed = with_names(pattern, names)
    if typed != pattern:
        name_by_pattern(study, typed, access.by)
        study.refresh_from_db()
    if tables:
        name_by_table(study, tables[0], access.by)
    if retyped or tables or "confirm" not in request.POST:
        return go(access, "attributes")
    try:
        apply_template(study, access.by)
    except FaultyProtocolError:
        return redirect(f"{link(access, 'new-part')}?paradigm={study.template}")
    return go(access)


@study_page(get=None, post=Role.EDITOR, back="stimuli", from_any_page=True)
def mend(request: HttpRequest, access: Access) -> HttpResponseBase:
    """A cure's key says all that it does, so it means the same from any page."""
    files, shown_on = request.FILES.getlist("files"), text_in(request, "next")
    apply_cure(access.study, text_in(request, "cure"), access.by, files)
    if files and shown_on != "attributes":
        # It shows the job's progress.
        return go(access)
    return go(access, shown_on if shown_on in SHOW_PROBLEMS else "overview")
