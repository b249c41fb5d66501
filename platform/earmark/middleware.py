from collections.abc import Callable

from django.db import connection
from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, get_resolver

Handler = Callable[[HttpRequest], HttpResponseBase]


def listener_shortcut(get_response: Handler) -> Handler:
    """Take listeners' calls straight to their views: they use no cookie, session or host name."""
    resolver = get_resolver("earmark_experiments.listening.urls")

    def handle(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(("/api/v1/listener", "/api/v1/audio/")):
            return get_response(request)
        try:
            match = resolver.resolve(request.path_info)
        except Resolver404:
            return get_response(request)
        response: HttpResponseBase = match.func(request, **match.kwargs)
        return response

    return handle


def live_connection(get_response: Handler) -> Handler:
    """Reconnect after the database has restarted. Answers skip this query: the player retries."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if connection.connection and not connection.is_usable():
            connection.close()
        return get_response(request)

    return handle
