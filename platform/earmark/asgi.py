"""The application that granian serves: Django behind the gateway, in four pools of threads."""

import gc
import multiprocessing
import os
import re

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from earmark.connections import with_checked_connection
from earmark.gateway.application import Gateway
from earmark.gateway.pool import Pool
from earmark.processes import exit_after

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.settings")
_django = get_wsgi_application()

# Only now, since it imports models.
from earmark_experiments.web.listeners.fast_path import with_fast_path  # noqa: E402

# Loaded now, so that the first listener does not wait for it.
get_resolver().check()
# Requests leave few cycles, and searching all of Django for them would slow every answer.
gc.freeze()
gc.set_threshold(20_000)
if parent := multiprocessing.parent_process():
    exit_after(parent.join)

# More threads would fight over the interpreter, and make the slowest wait long.
_listeners, _sound, _experimenters = Pool(6), Pool(3), Pool(3)
#: Those that wait for Prolific, which would otherwise leave no thread for the admin's pages.
_recruiters = Pool(3)
_CALLS_PROLIFIC = re.compile(r"/(admin|api/v1)/(studies/[^/]+/)?(recruit|prolific)/")


def pool_for(method: str, path: str) -> Pool:
    """Neither slow storage nor an experimenter's long request can take the threads of answers."""
    if path.startswith(("/api/v1/audio/", "/api/v1/listener/takes/")):
        return _sound
    if path.startswith("/api/v1/listener") or not path.startswith(("/admin/", "/api/")):
        return _listeners
    if method != "GET" and _CALLS_PROLIFIC.match(path):
        return _recruiters
    arrives = method == "POST" and path.endswith(("/listeners", "/arrivals"))
    return _listeners if arrives else _experimenters


application = Gateway(with_checked_connection(with_fast_path(_django)), pool_for)
