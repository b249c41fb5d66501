"""Everything by which listeners' calls bypass Django, so that an answer costs one INSERT.

Three things are left out, each with its reason below: Django's handler with its middleware and
signals, DRF's own checks, and looking the listener up. `services.listening.shared_commit` then lets
answers that arrive together share one commit.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.exceptions import ObjectDoesNotExist
from django.core.handlers.exception import response_for_exception
from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, get_resolver
from django.utils.log import log_response
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.views import APIView

from earmark_experiments.apps.listening.assignments import (
    Assignment,
    assignment_by_key,
    key_of_token,
)
from earmark_experiments.apps.listening.models import Token
from earmark_experiments.protocol.types.refusals import RefusedError

LISTENERS_KEPT = 8192
#: How long a process goes without asking whether a listener was erased, or their study deleted.
TRUST_SECONDS = 4
_METHODS = ("get", "head", "post", "put", "delete")


def with_fast_path(django: WSGIApplication) -> WSGIApplication:
    """Takes listeners' calls past Django's handler, whose signals are a fifth of an answer's cost.

    They need none of its middleware, since they use no cookie, session or host name.
    """
    resolver = get_resolver(f"{__package__}.api_urls")

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if not path.startswith(("/api/v1/listener", "/api/v1/audio/")):
            return django(environ, start_response)
        try:
            match = resolver.resolve(path)
        except Resolver404:
            return django(environ, start_response)
        request = WSGIRequest(environ)
        try:
            response = match.func(request, **match.kwargs)
        except Exception as error:
            response = response_for_exception(request, error)
        if response.status_code >= 500:
            log_response("%s: %s", response.reason_phrase, path, response=response, request=request)
            close_old_connections()
        start_response(f"{response.status_code} {response.reason_phrase}", [*response.items()])
        return response if response.streaming else [response.content]

    return application


class BareView(APIView):
    """Of DRF, only its replies to errors and its schema."""

    authentication_classes = ()
    permission_classes = ()

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """There is one format and one version, and each view checks its own token."""
        method = str(request.method).lower()
        try:
            if method not in _METHODS or not hasattr(self, method):
                raise MethodNotAllowed(method.upper())
            response: HttpResponseBase = getattr(self, method)(request, **kwargs)
        except Exception as error:
            if (reply := self.get_exception_handler()(error, {})) is None:
                raise
            response = reply
        response["Cache-Control"], response["X-Content-Type-Options"] = "no-store", "nosniff"
        return response


@contextmanager
def admitted(*, token: str = "", key: str = "") -> Iterator[Assignment]:
    """The listener with this token, or with this key from an audio URL. Otherwise a 401.

    Each process keeps listeners in memory, and no other can tell it of an erasure. So it asks
    again every few seconds, and at once when a call fails, since that may be the cause.
    """
    try:
        kept = _kept(key or _key_of(token))
    except ObjectDoesNotExist:
        raise _unknown() from None
    if time.monotonic() > kept.trusted_until:
        kept.confirm()
    try:
        yield kept.assignment
    except Exception:
        kept.confirm()
        raise


@dataclass
class _Kept:
    assignment: Assignment
    trusted_until: float = float("-inf")

    def confirm(self) -> None:
        """Tokens are only ever deleted all together, by an erasure or with their study."""
        self.trusted_until, asked_at = float("-inf"), time.monotonic()
        if not Token.objects.filter(listener_id=self.assignment.listener_id).exists():
            raise _unknown() from None
        self.trusted_until = asked_at + TRUST_SECONDS


_key_of = lru_cache(LISTENERS_KEPT)(key_of_token)


@lru_cache(LISTENERS_KEPT)
def _kept(key: str) -> _Kept:
    return _Kept(assignment_by_key(key))


def _unknown() -> RefusedError:
    message = "This listener is not known. They may have been erased, or their study deleted."
    return RefusedError(401, "unauthorized", message)
