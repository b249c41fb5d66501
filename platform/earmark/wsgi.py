"""The application that granian serves."""

import multiprocessing
import os
from collections.abc import Iterable
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import get_resolver

from earmark.processes import exit_after

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.settings")
_django = get_wsgi_application()
# Loaded now, so that the first listener does not wait for it.
get_resolver().check()
if parent := multiprocessing.parent_process():
    exit_after(parent.join)


def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    response = _django(environ, start_response)
    if not isinstance(response, HttpResponse):
        return response
    # granian sends a list without holding a thread, however slowly the listener downloads.
    body = [response.content]
    response.close()
    return body
