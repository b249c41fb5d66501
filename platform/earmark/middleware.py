import logging
from collections.abc import Callable
from functools import lru_cache

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse

Handler = Callable[[HttpRequest], HttpResponseBase]


def known_host(get_response: Handler) -> Handler:
    """Django's own refusal is a bare 400, with a traceback about a setting that nobody can set."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        try:
            request.get_host()
        except DisallowedHost:
            advice = _advice_for(request.headers.get("Host", "")[:100])
            if request.path_info.startswith("/api/"):
                return JsonResponse({"code": "unknown_host", "message": advice}, status=400)
            return HttpResponse(advice, "text/plain; charset=utf-8", status=400)
        return get_response(request)

    return handle


@lru_cache(1000)
def _advice_for(host: str) -> str:
    """Cached, so that the log has it once."""
    advice = (
        f"Earmark does not answer to the name {host!r}. If you run this server and that name is "
        "yours, set EARMARK_PUBLIC_URL to the address that people use, such as "
        "https://listen.example.org, and start it again."
    )
    logging.getLogger(__name__).warning(advice)
    return advice
