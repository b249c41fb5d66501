"""Every error of the API is JSON, with a `code` and a `message`."""

import logging
import sys
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.db import DataError, InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from rest_framework.exceptions import APIException, ValidationError

from earmark_analysis.errors import InputError
from earmark_experiments.apps.studies.storage import StorageOutageError
from earmark_experiments.protocol.types.refusals import RefusedError

logger = logging.getLogger(__name__)
_OUTAGES = (OperationalError, InterfaceError, StorageOutageError)


def error_reply(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    match error:
        case RefusedError():
            return _reply(error.status, error.code, str(error))
        case InputError():
            return _reply(400, "invalid", str(error))
        case ValidationError():
            return _reply(400, "invalid", _flatten(error.detail))
        case APIException():
            return _reply(error.status_code, error.default_code, str(error.detail))
        case PermissionDenied():
            return _reply(403, "forbidden", "Your role does not allow this.")
        case Http404() | ObjectDoesNotExist():
            return _reply(404, "not_found", "There is nothing at this address.")
        case DataError():
            return _reply(400, "invalid", "A value is too large, or holds a null character.")
    if isinstance(error, _OUTAGES):
        logger.error("The database or the storage failed: %s", error)
        return _reply(503, "unavailable", "The server cannot do this just now. Try again.")
    return None


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return _reply(404, "not_found", "There is nothing at this address.")
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return _reply(500, "server_error", "The server failed. Its log says why.")
    if isinstance(sys.exception(), _OUTAGES):
        return HttpResponse(render_to_string("503.html"), status=503)
    return defaults.server_error(request)


def _reply(status: int, code: str, message: str) -> HttpResponse:
    return JsonResponse({"code": code, "message": message}, status=status)


def _flatten(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{key}: {_flatten(value)}" for key, value in detail.items())
    return " ".join(map(_flatten, detail)) if isinstance(detail, list) else str(detail)
