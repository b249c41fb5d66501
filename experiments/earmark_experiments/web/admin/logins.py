"""Limits failed logins by name and address together, so that nobody can lock another out."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from axes.attempts import get_cool_off_threshold
from axes.models import AccessAttempt
from django.db.models import Sum
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from earmark_experiments.web.listeners.throttle import client_address, is_from_proxy

MOST_FOR_A_NAME = 5
MOST_FOR_AN_ADDRESS = 50


def pseudonym(request: HttpRequest) -> str:
    """Stands in for the client's address wherever that would be stored or logged."""
    digest = salted_hmac("logins", _network(client_address(request)), algorithm="sha256").digest()
    return str(IPv6Address(b"\xfd" + digest[:15]))


def failure_limit(request: HttpRequest, credentials: object) -> int:
    # Behind a proxy that is not trusted all share one address, and a ceiling would lock all out.
    if "X-Forwarded-For" in request.headers and not is_from_proxy(request):
        return MOST_FOR_A_NAME
    recent = AccessAttempt.objects.filter(
        ip_address=pseudonym(request), attempt_time__gte=get_cool_off_threshold(request)
    )
    failures = recent.aggregate(all=Sum("failures_since_start", default=0))["all"]
    return MOST_FOR_A_NAME if failures < MOST_FOR_AN_ADDRESS else 0


def _network(text: str) -> str:
    """One IPv6 client has a whole /64 to choose from."""
    try:
        address = ip_address(text.strip())
    except ValueError:
        return text
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return str(address)
