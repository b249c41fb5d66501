"""The listeners' page, and the player's files."""

from collections.abc import Collection
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.capabilities import RecordsTakes
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.digest import digest
from earmark_experiments.protocol.types.prose import render_prose
from earmark_experiments.services.listening.duration import minutes_to_expect
from earmark_experiments.services.listening.joining import refusal_of_newcomers
from earmark_frontend import assets
from earmark_frontend.translation import RIGHT_TO_LEFT, primary, translate
from earmark_frontend.words import WORDS

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


@require_safe
@never_cache
@gzip_page
def player_page(request: HttpRequest, slug: str) -> HttpResponse:
    study = Study.objects.filter(slug=slug).exclude(state=Study.State.DRAFT).first()
    context = {"version": assets.version()}
    if study is None:
        response = render(request, "player/unknown.html", context | _unknown(request), status=404)
    else:
        page = page_of(study, request, {part.player_module() for part in study.protocol.parts})
        page["study"]["refusal"] = refusal_of_newcomers(study)
        page["study"]["minutes"] = minutes_to_expect(study)
        response = render(request, "player/page.html", context | page)
    response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    return response


def _unknown(request: HttpRequest) -> dict[str, object]:
    """In the browser's language, since a draft's own would give it away."""
    asked = request.headers.get("Accept-Language", "")[:2].lower()
    translated = asked.isalpha() and translate(WORDS["unknown"], asked) != WORDS["unknown"]
    language = asked if translated else "en"
    return {"language": language, "words": {n: translate(t, language) for n, t in WORDS.items()}}


def _words(protocol: Protocol) -> dict[str, str]:
    """Lines that a page can do without are left out where they would spoil a study's own."""
    words = protocol.player_words()
    spare = {"may_close"} if "finished_text" in protocol.words else set()
    if protocol.words and primary(protocol.language) != "en":
        spare |= {name for name in ("duration", "may_close") if words[name] == WORDS[name]}
    return words | dict.fromkeys(spare - protocol.words.keys(), "")


def page_of(study: Study, request: HttpRequest, paradigms: Collection[str]) -> dict[str, Any]:
    """What the page says of a study in any state, with the modules that it is to load."""
    protocol = study.protocol
    words = _words(protocol)
    title = protocol.title or words["title"]
    panel = protocol.panel
    return {
        "words": words,
        "language": protocol.language,
        "direction": "rtl" if primary(protocol.language) in RIGHT_TO_LEFT else "ltr",
        "title": title,
        "modules": assets.modules_for(paradigms),
        "styles": assets.styles_for(paradigms),
        "study": {
            "slug": study.slug,
            "title": title,
            "welcome": render_prose(protocol.welcome),
            "consent": render_prose(protocol.consent),
            "rate": study.sample_rate,
            "loudness": round(study.usual_loudness),
            "records": bool(protocol.parts_with(RecordsTakes)),
            "breaks": protocol.breaks.model_dump(),
            "panel": bool(panel) or "PROLIFIC_PID" in request.GET,
            "preview": study.preview_of_id is not None,
            "words": words,
            "consent_version": digest(protocol.consent_text()),
            "id_parameters": [panel.participant] if panel else ["participant", "PROLIFIC_PID"],
            "kept_parameters": panel.kept if panel else [],
        },
    }


@require_safe
@gzip_page
def player_file(request: HttpRequest, version: str, name: str) -> HttpResponse:
    live = version.startswith(assets.LIVE)
    asset = assets.player_files(live).get(name)
    if asset is None:
        raise Http404
    # A page from before an upgrade gets today's file, which must not be kept under its old name.
    is_current = version == assets.version(live)
    lasting = "public, max-age=31536000, immutable" if is_current else "no-store"
    return HttpResponse(asset.text, asset.content_type, headers={"Cache-Control": lasting})
