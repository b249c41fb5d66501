"""The listener API. Its views stay lean, since every answer passes through them."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from earmark_experiments.listening import serializers
from earmark_experiments.listening.answering import store_answer
from earmark_experiments.listening.audio import read_audio
from earmark_experiments.listening.joining import digest, join
from earmark_experiments.listening.models import Problem, Token
from earmark_experiments.listening.outcomes import withdraw
from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.listening.seats import Seat, seat_by_key, seat_by_token
from earmark_experiments.listening.standing import standing_of
from earmark_experiments.listening.takes import store_take
from earmark_experiments.listening.throttle import limit_joins
from earmark_experiments.studies.models import Study

MOST_BODY_BYTES = 100_000
_BY_TOKEN: Any = [{"listenerToken": []}]
_ERRORS = {"4XX": serializers.ErrorReply}


class ListenerView(APIView):
    authentication_classes = ()
    permission_classes = ()
    default_response_headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """There is one format and one version, and each view checks its own token."""

    def initialize_request(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Request:
        return Request(request)


def _body(request: Request) -> Any:
    text = request._request.read(MOST_BODY_BYTES + 1)
    if len(text) > MOST_BODY_BYTES:
        raise RefusedError(413, "too_large", f"A body may have {MOST_BODY_BYTES:,} bytes at most.")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise RefusedError(400, "invalid", "The body is not valid JSON.") from None


def _token(request: Request) -> str:
    scheme, _, token = request._request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(token) if scheme.lower() == "bearer" else ""


def _seat(request: Request) -> Seat:
    try:
        return seat_by_token(_token(request))
    except Token.DoesNotExist:
        raise RefusedError(401, "unauthorized", "Send `Authorization: Bearer TOKEN`.") from None


class JoinView(ListenerView):
    @extend_schema(
        request=serializers.JoinRequest,
        responses={200: serializers.JoinReply, 201: serializers.JoinReply, **_ERRORS},
    )
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        """Join a study (201), or come back to it (200)."""
        # A draft is nobody's business yet.
        announced = Study.objects.exclude(state=Study.State.DRAFT)
        study_id = announced.values_list("pk", flat=True).get(slug=slug)
        limit_joins(request._request, study_id)
        asked = serializers.JoinRequest(data=_body(request))
        asked.is_valid(raise_exception=True)
        fields = {name: value for name, value in asked.validated_data.items() if name != "consent"}
        admission = join(study_id, **fields)
        return JsonResponse({"token": admission.token}, status=201 if admission.is_new else 200)


class StandingView(ListenerView):
    @extend_schema(auth=_BY_TOKEN, responses={200: serializers.StandingReply, **_ERRORS})
    def get(self, request: Request) -> HttpResponseBase:
        """The listener's state, and their next steps."""
        return JsonResponse(standing_of(_seat(request)))

    @extend_schema(auth=_BY_TOKEN, responses={200: serializers.StandingReply, **_ERRORS})
    def delete(self, request: Request) -> HttpResponseBase:
        """Withdraw, and erase every answer."""
        seat = _seat(request)
        if not Token.objects.filter(pk=digest(_token(request)), may_withdraw=True).exists():
            raise RefusedError(403, "forbidden", "Withdraw in the browser that you began in.")
        withdraw(seat)
        return JsonResponse(standing_of(seat))


class AnswerView(ListenerView):
    @extend_schema(
        auth=_BY_TOKEN,
        request=serializers.AnswerRequest,
        responses={200: serializers.AnswerReply, **_ERRORS},
    )
    def put(self, request: Request, id: str) -> HttpResponseBase:
        """Answer a step. The reply is 200 once the answer is durably stored, and for a repeat."""
        store_answer(_seat(request), id, _body(request))
        return HttpResponse(b'{"stored":true}', content_type="application/json")


class TakeView(ListenerView):
    @extend_schema(
        auth=_BY_TOKEN,
        parameters=[OpenApiParameter("retakes", int, description="Takes discarded before it.")],
        request={"audio/wav": bytes},
        responses={200: serializers.AnswerReply, **_ERRORS},
    )
    def put(self, request: Request, id: str) -> HttpResponseBase:
        """Answer a recording step with a mono WAV file. The replies are those to an answer."""
        store_take(_seat(request), id, request._request)
        return JsonResponse({"stored": True})


class ProblemView(ListenerView):
    @extend_schema(
        auth=_BY_TOKEN, request=None, responses={200: serializers.AnswerReply, **_ERRORS}
    )
    def put(self, request: Request, id: str) -> HttpResponseBase:
        """Report that a step's audio is broken."""
        seat = _seat(request)
        problem = Problem(listener_id=seat.listener_id, position=seat.position_of(id))
        Problem.objects.bulk_create([problem], ignore_conflicts=True)
        return JsonResponse({"stored": True})


class AudioView(ListenerView):
    @extend_schema(responses={(200, "audio/flac"): bytes, **_ERRORS})
    def get(self, request: Request, listener: str, name: str) -> HttpResponseBase:
        """A clip, as FLAC."""
        return HttpResponse(read_audio(seat_by_key(listener), name), content_type="audio/flac")
