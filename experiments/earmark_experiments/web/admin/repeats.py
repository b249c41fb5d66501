"""Makes a form that is sent twice act once, and sends one whose login has ended back."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.middleware.csrf import REASON_NO_CSRF_COOKIE
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.views import csrf

from earmark_experiments.apps.accounts import receipts
from earmark_experiments.apps.accounts.access import experimenter
from earmark_experiments.web.admin.middleware import Handler
from earmark_experiments.web.admin.tickets import Ticket

#: Among a request's META: the digest that it has claimed, and how many messages it came with.
_CLAIM = "earmark.claim"
_REPEATED = "This form had been sent already, so it was not acted on a second time."
_UNDER_WAY = "This form had been sent already, and has not ended. Look whether it took effect."
_LOGGED_OUT = "Your login had ended, so nothing was done. Log in, and then try again."
_OLD_LOGIN = "That page was from an earlier login, so nothing was done. Please try again."


class Once:
    """Middleware. It claims a form only in `process_view`, after the check against forgery."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if claimed := request.META.get(_CLAIM):
            digest, earlier_messages = claimed
            # 307 hands the form on to another address, and has done nothing with it.
            undone = response.status_code == 307 or _was_refused(request, earlier_messages)
            receipts.settle(digest, "" if undone else response.get("Location", ""))
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> object:
        if request.method != "POST" or not request.path_info.startswith("/admin/"):
            return None
        ticket = Ticket.of(request)
        if ticket is None or request.path in (reverse("admin:login"), reverse("admin:logout")):
            return None
        if not request.user.is_staff:
            messages.error(request, _LOGGED_OUT)
            return redirect_to_login(_page_of(request), reverse("admin:login"))
        if "do" in request.POST or getattr(view, "changes_nothing", False):
            return None
        digest = _digest(request)
        first = receipts.claim(experimenter(request), digest, ticket.serial)
        if first is None:
            request.META[_CLAIM] = digest, len(_messages(request))
            return None
        if first.location:
            messages.info(request, _REPEATED)
        else:
            messages.error(request, _UNDER_WAY)
        return redirect(first.location or _page_of(request))


def mark_done(request: HttpRequest) -> None:
    """For a view that shows its result at once. Others are known to be done by their redirect."""
    if claimed := request.META.pop(_CLAIM, None):
        receipts.settle(claimed[0], request.path)


def _digest(request: HttpRequest) -> str:
    """Keyed, since a form may hold a password."""
    files = [(name, [(f.name, f.size) for f in own]) for name, own in request.FILES.lists()]
    sent = request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files
    return salted_hmac("receipts", ascii(sent), algorithm="sha256").hexdigest()


def _messages(request: HttpRequest) -> list[messages.Message]:  # type: ignore[name-defined]
    """Those waiting to be shown, which stay so."""
    storage = messages.get_messages(request)
    was_used, waiting = storage.used, list(storage)  # type: ignore[union-attr]
    storage.used = was_used  # type: ignore[union-attr]
    return waiting


def _was_refused(request: HttpRequest, earlier_messages: int) -> bool:
    return any(one.level == messages.ERROR for one in _messages(request)[earlier_messages:])


def _page_of(request: HttpRequest) -> str:
    """The page that held the form, since an action's own address may have no page."""
    start, parts = reverse("studies"), urlsplit(request.headers.get("Referer", ""))
    if not parts.path.startswith(start):
        return start
    return f"{parts.path}?{parts.query}" if parts.query else parts.path


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponseBase:
    """Logging in renews the token, which fails every form that was open before.

    Other causes, such as a proxy that is set up wrongly, get Django's own explanation.
    """
    lost_cookie = reason == REASON_NO_CSRF_COOKIE and request.path != reverse("admin:login")
    if (lost_cookie or reason.startswith("CSRF token")) and Ticket.of(request):
        if request.path == reverse("admin:login") and request.user.is_staff:
            return redirect("studies")
        messages.error(request, _OLD_LOGIN if request.user.is_staff else _LOGGED_OUT)
        return redirect(_page_of(request))
    return csrf.csrf_failure(request, reason)
