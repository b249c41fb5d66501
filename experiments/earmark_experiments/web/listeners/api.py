"""The listener API. Its views stay lean, since every answer passes through them."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema

from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.refusals import RefusedError
from earmark_experiments.services.listening.answering import report_problem, store_answer
from earmark_experiments.services.listening.audio import audio_named
from earmark_experiments.services.listening.joining import join, recognize
from earmark_experiments.services.listening.outcomes import withdraw
from earmark_experiments.services.listening.takes import store_take
from earmark_experiments.web.listeners import serializers
from earmark_experiments.web.listeners.fast_path import BareView, admitted
from earmark_experiments.web.listeners.status import status_of
from earmark_experiments.web.listeners.throttle import limit_joins
from earmark_experiments.web.parsing import read_json
from earmark_experiments.web.ranges import ranged_reply

MOST_BODY_BYTES = 100_000
_BY_TOKEN: Any = [{"listenerToken": []}]
_ERRORS = {"4XX": serializers.ErrorReply}


def _body(request: HttpRequest) -> Any:
    text = request.read(MOST_BODY_BYTES + 1)
    if len(text) > MOST_BODY_BYTES:
        raise RefusedError(413, "too_large", f"A body may have {MOST_BODY_BYTES:,} bytes at most.")
    return read_json(text)


def _take(request: HttpRequest, most: int) -> bytes:
    length = request.META.get("CONTENT_LENGTH", "")
    if not length.isdecimal():
        raise RefusedError(411, "invalid", "A take needs a Content-Length.")
    if int(length) > most:
        raise RefusedError(413, "too_large", f"This take may have {most:,} bytes at most.")
    return bytes(request.read())


def _token(request: HttpRequest) -> str:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(token) if scheme.lower() == "bearer" else ""


def _announced(slug: str) -> int:
    """The study's id. A draft is nobody's business yet."""
    return (
        Study.objects.exclude(state=Study.State.DRAFT).values_list("pk", flat=True).get(slug=slug)
    )


class ArrivalView(BareView):
    @extend_schema(
        request=serializers.ArrivalRequest, responses={200: serializers.ArrivalReply, **_ERRORS}
    )
    def post(self, request: HttpRequest, slug: str) -> HttpResponseBase:
        """Before consent: come back to a study, or learn whether a join would be refused."""
        study_id = _announced(slug)
        asked = serializers.ArrivalRequest(data=_body(request))
        asked.is_valid(raise_exception=True)
        # An id can be guessed, and this must be no quicker a way to try them than joining is.
        if asked.validated_data["participant"]:
            limit_joins(request, study_id)
        return JsonResponse({"token": recognize(study_id, **asked.validated_data)})


class JoinView(BareView):
    @extend_schema(
        request=serializers.JoinRequest,
        responses={200: serializers.JoinReply, 201: serializers.JoinReply, **_ERRORS},
    )
    def post(self, request: HttpRequest, slug: str) -> HttpResponseBase:
        """Join a study (201), or come back to it (200)."""
        study_id = _announced(slug)
        limit_joins(request, study_id)
        asked = serializers.JoinRequest(data=_body(request))
        asked.is_valid(raise_exception=True)
        fields = {name: value for name, value in asked.validated_data.items() if name != "consent"}
        admission = join(study_id, **fields)
        return JsonResponse({"token": admission.token}, status=201 if admission.is_new else 200)


class StatusView(BareView):
    @extend_schema(auth=_BY_TOKEN, responses={200: serializers.StatusReply, **_ERRORS})
    def get(self, request: HttpRequest) -> HttpResponseBase:
        """The listener's state, and their next steps."""
        with admitted(token=_token(request)) as assignment:
            return JsonResponse(status_of(assignment))

    @extend_schema(auth=_BY_TOKEN, responses={200: serializers.StatusReply, **_ERRORS})
    def delete(self, request: HttpRequest) -> HttpResponseBase:
        """Withdraw, and erase every answer."""
        with admitted(token=_token(request)) as assignment:
            withdraw(assignment, _token(request))
            return JsonResponse(status_of(assignment))


class AnswerView(BareView):
    @extend_schema(
        auth=_BY_TOKEN,
        request=serializers.AnswerRequest,
        responses={200: serializers.AnswerReply, **_ERRORS},
    )
    def put(self, request: HttpRequest, id: str) -> HttpResponseBase:
        """Answer a step. The reply is 200 once the answer is durably stored, and for a repeat."""
        with admitted(token=_token(request)) as assignment:
            store_answer(assignment, id, _body(request))
        return HttpResponse(b'{"stored":true}', content_type="application/json")


class TakeView(BareView):
    @extend_schema(
        auth=_BY_TOKEN,
        parameters=[OpenApiParameter("retakes", int, description="Takes discarded before it.")],
        request={"audio/wav": bytes},
        responses={200: serializers.AnswerReply, **_ERRORS},
    )
    def put(self, request: HttpRequest, id: str) -> HttpResponseBase:
        """Answer a recording step with a mono WAV file. The replies are those to an answer."""
        with admitted(token=_token(request)) as assignment:
            retakes = request.GET.get("retakes", "0")
            store_take(assignment, id, retakes, partial(_take, request))
        return JsonResponse({"stored": True})


class ProblemView(BareView):
    @extend_schema(
        auth=_BY_TOKEN, request=None, responses={200: serializers.AnswerReply, **_ERRORS}
    )
    def put(self, request: HttpRequest, id: str) -> HttpResponseBase:
        """Report that a step's audio is broken."""
        with admitted(token=_token(request)) as assignment:
            report_problem(assignment, id)
        return JsonResponse({"stored": True})


class AudioView(BareView):
    @extend_schema(responses={(200, "audio/flac"): bytes, (206, "audio/flac"): bytes, **_ERRORS})
    def get(self, request: HttpRequest, listener: str, name: str) -> HttpResponseBase:
        """A clip, as FLAC. A `Range` header asks for a part of it."""
        with admitted(key=listener) as assignment:
            return ranged_reply(request, audio_named(assignment, name), "audio/flac")
