from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse

from earmark_analysis.errors import InputError
from earmark_experiments.services.stimuli.archives import MOST_BYTES
from earmark_experiments.web.parsing import refuse_unstorable_fields

Handler = Callable[[HttpRequest], HttpResponseBase]

POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)


#: Of any request but an experimenter's upload.
MOST_PLAIN_BYTES = 2_500_000


def size_limit(get_response: Handler) -> Handler:
    """Refuses a body by its stated length, before any of it is written to disk."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        stated = request.META.get("CONTENT_LENGTH") or ""
        size = int(stated) if stated.isdecimal() else 0
        if size <= MOST_PLAIN_BYTES:
            return get_response(request)
        # The API checks its token before it reads a body.
        in_api = request.path_info.startswith("/api/")
        is_upload = request.content_type == "multipart/form-data"
        most = MOST_BYTES if is_upload and (in_api or request.user.is_staff) else MOST_PLAIN_BYTES
        if size <= most:
            return get_response(request)
        message = f"This request may have {most / 1e6:,g} MB at most, and has {size / 1e6:,.1f}."
        if in_api:
            return JsonResponse({"code": "too_large", "message": message}, status=413)
        if is_upload and not request.user.is_staff:
            message = "You are not logged in. Log in to the admin, and send the files again."
        return HttpResponse(message, "text/plain", status=413)

    return handle


def storable_text(get_response: Handler) -> Handler:
    """Refuses a form that SQLite would store and PostgreSQL would not, whichever page it is for."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if request.method == "POST" and request.path_info.startswith("/admin/"):
            try:
                refuse_unstorable_fields(request.POST)
            except InputError as error:
                message = f"Nothing was saved. Go back to the form: {error}"
                return HttpResponse(message, "text/plain; charset=utf-8", status=400)
        return get_response(request)

    return handle


def content_policy(get_response: Handler) -> Handler:
    """The admin's pages run no inline script, and ask no other host for anything."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if request.path_info.startswith("/admin/"):
            response.setdefault("Content-Security-Policy", POLICY)
        return response

    return handle
