"""The application that granian serves."""

import multiprocessing
import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from django.core.cache import close_caches
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, reset_queries
from django.http import StreamingHttpResponse
from django.urls import get_resolver

from earmark.processes import exit_after

#: A stream holds a thread until it is downloaded, and answers must never wait for one.
_streams = threading.BoundedSemaphore(2)
MOST_BYTES_UNSTREAMED = 50_000_000
_BUSY = b'{"code": "busy", "message": "Two large downloads are under way. Try again after them."}'

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.settings")
_django = get_wsgi_application()
# These would add a tenth to an answer's cost. No query is logged, no cache holds a connection, and
# a broken connection is closed when its request ends.
request_started.disconnect(reset_queries)
request_started.disconnect(close_old_connections)
request_finished.disconnect(close_caches)
# Loaded now, so that the first listener does not wait for it.
get_resolver().check()
if parent := multiprocessing.parent_process():
    exit_after(parent.join)


def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    """granian sends a list without holding a thread, however slowly it is downloaded."""
    response: Any = _django(environ, start_response)
    if response.streaming and _streams.acquire(blocking=False):
        return _Stream(response)
    with closing(response):
        body, size = [], 0
        for chunk in response:
            body.append(chunk)
            size += len(chunk)
            if response.streaming and size > MOST_BYTES_UNSTREAMED:
                start_response("503 Service Unavailable", [("Content-Type", "application/json")])
                return [_BUSY]
        return body


class _Stream:
    def __init__(self, response: StreamingHttpResponse) -> None:
        self.response = response
        # Once, whether it is closed or only dropped.
        self.release = weakref.finalize(self, _streams.release)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.response)

    def close(self) -> None:
        self.release()
        self.response.close()
