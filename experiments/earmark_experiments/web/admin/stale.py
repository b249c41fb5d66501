"""Keeps a page that was drawn before the study changed from acting on what it never showed."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.web.admin.tickets import Ticket

STALE = (
    "The study had changed since that page was opened, so nothing was done. "
    "This is how it stands now. Try again if you still want to."
)
GONE = "That is no longer there, so nothing was done."


def require_fresh_page(request: HttpRequest, study: Study, *, from_any_page: bool) -> None:
    """The services then check, under the study's lock, that it is still as it is here."""
    sent = Ticket.of(request)
    if sent is None:
        return
    now = Ticket.issue(study)
    # A form that sends the revision offers its own way out, with all that was typed in place.
    any_version = from_any_page or "revision" in request.POST
    if sent.study != now.study or not (any_version or sent.version == now.version):
        raise InputError(STALE)


def follows_its_part(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Sends a part's form on to where that part is now, since its number may be another's.

    The form of a part that has been removed or renamed becomes that of a new part.
    """

    @wraps(view)
    def followed(request: HttpRequest, access: Access, number: int | None = None) -> object:
        paradigm, _, name = request.POST.get("part", "").partition(" ")
        if number is not None and name:
            study = access.study
            parts = [(part.paradigm, part.name) for part in study.protocol.parts]
            if (paradigm, name) not in parts:
                new = reverse("study:new-part", args=[study.slug], query={"paradigm": paradigm})
                return HttpResponseRedirect(new, preserve_request=True)
            if (now := parts.index((paradigm, name)) + 1) != number:
                moved = reverse("study:part", args=[study.slug, now])
                return HttpResponseRedirect(moved, preserve_request=True)
        return view(request, access, number)

    return followed  # type: ignore[return-value]
