"""Renews a web thread's connection to the database, if it was lost while the thread rested.

Otherwise each thread would fail one call after a restart of the database, however late. Django's
own CONN_HEALTH_CHECKS would cost a query for every call, and need signals that answers skip.
"""

import threading
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import connection

#: Less than a restart of the database takes, and more than a busy thread waits between calls.
REST_SECONDS = 0.1
_thread = threading.local()


def with_checked_connection(inner: WSGIApplication) -> WSGIApplication:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        last, _thread.called_at = getattr(_thread, "called_at", 0), time.monotonic()
        rested = _thread.called_at - last > REST_SECONDS
        if rested and connection.connection is not None and not connection.is_usable():
            connection.close()
        return inner(environ, start_response)

    return application
