"""The real player in a frame beside a part's form: its page, its steps and its sounds."""

from typing import Any
from urllib.parse import urlencode

from django.core import signing
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.clickjacking import xframe_options_sameorigin
from pydantic import TypeAdapter

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import MakesClips, MakesVersions
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.types.trial import Trial
from earmark_experiments.services.studies.building import UnsavedPart
from earmark_experiments.web.admin.pages import link, study_page
from earmark_experiments.web.listeners.page import CONTENT_SECURITY_POLICY, page_of
from earmark_experiments.web.listeners.status import shown_part
from earmark_frontend import assets

#: After these, the frame starts over.
TRIALS_SHOWN = 8
#: For a study that has no clips to take its rate from.
USUAL_RATE = 48_000
_POLICY = CONTENT_SECURITY_POLICY.replace("frame-ancestors 'none'", "frame-ancestors 'self'")


def trial_reply(access: Access, dealt: UnsavedPart) -> dict[str, Any]:
    """The frame to open, and what the listeners' API would tell the player in it."""
    part, trials = dealt.part, dealt.trials[:TRIALS_SHOWN]
    files = {
        clip.file for clips in (dealt.examples, *(t.stimuli for t in trials)) for clip in clips
    }
    ids = dict(access.study.stimuli.filter(file__in=files).values_list("file", "pk"))
    steps = [
        {"id": str(position), "position": position, "paradigm": part.paradigm, "part": 0}
        | {"audio": _audio(access, part, trial, ids), **part.display_trial(trial)}
        for position, trial in enumerate(trials, 1)
    ]
    examples = [
        {"label": clip.expected, "audio": link(access, "audio", ids[clip.file])}
        for clip in dealt.examples
    ]
    parts = {"0": shown_part(part, 0, examples)}
    return {
        "frame": f"{link(access, 'trial-frame')}?{urlencode({'module': part.player_module()})}",
        "status": {"steps": steps, "parts": parts, "total": len(dealt.trials)},
    }


def _audio(access: Access, part: Part, trial: Trial, ids: dict[str, int]) -> list[str]:
    def made(**which: object) -> str:
        # The part is saved nowhere, so the address holds the keys that are its paradigm's own.
        own = part.model_dump(mode="json", exclude={*ListeningPart.model_fields} - {"paradigm"})
        recipe = _signer(access.study).sign_object(which | {"keys": own}, compress=True)
        return f"{link(access, 'trial-sound')}?{urlencode({'recipe': recipe})}"

    clips = [ids[clip.file] for clip in trial.stimuli]
    versions = part.played_versions(trial) if isinstance(part, MakesVersions) else [""] * len(clips)
    played = [
        made(clip=clip, version=version) if version else link(access, "audio", clip)
        for clip, version in zip(clips, versions, strict=True)
    ]
    slots = range(part.made_clips() if isinstance(part, MakesClips) else 0)
    return played + [made(slot=slot) for slot in slots]


def _signer(study: Study) -> signing.Signer:
    return signing.Signer(salt=f"live trial {study.key}")


@study_page()
def sound(request: HttpRequest, access: Access) -> HttpResponseBase:
    """One that a part makes, such as an anchor or a headphone check's tones."""
    study = access.study
    try:
        recipe = _signer(study).unsign_object(request.GET.get("recipe", ""))
    except signing.BadSignature:
        raise InputError("There is no such sound.") from None
    kind = PARADIGMS.kinds[recipe["keys"]["paradigm"]]
    part: Any = kind.model_construct(
        **{
            key: TypeAdapter(kind.model_fields[key].rebuild_annotation()).validate_python(value)
            for key, value in recipe["keys"].items()
        }
    )
    if "slot" in recipe:
        rate = study.sample_rate or USUAL_RATE
        flac = part.make_clip(recipe["slot"], "live trial", rate, study.usual_loudness)
    else:
        clip = get_object_or_404(study.stimuli, pk=recipe["clip"])
        with default_storage.open(clip.audio) as file:
            flac = part.make_version(recipe["version"], file.read())
    return HttpResponse(flac, "audio/flac")


@study_page()
@xframe_options_sameorigin
def frame(request: HttpRequest, access: Access) -> HttpResponseBase:
    page = page_of(access.study, request, [])
    page["study"] |= {
        "rate": access.study.sample_rate or USUAL_RATE,
        "breaks": {"minutes": None, "trials": None},
    }
    styles = assets.styles_for(request.GET.getlist("module"))
    context = page | {"version": assets.version(live=True), "styles": styles}
    response = render(request, "player/page.html", context)
    response["Content-Security-Policy"] = _POLICY
    return response
