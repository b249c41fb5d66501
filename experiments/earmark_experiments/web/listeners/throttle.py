"""Limits how fast one address may join. Addresses are kept in this process's memory alone."""

import threading
import time
from functools import lru_cache
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest

from earmark_experiments.protocol.types.refusals import RefusedError

#: Ten classrooms behind one address, or a panel's launch through one proxy.
BURST = 2000
A_SECOND = 1

_lock = threading.Lock()


class _Allowance:
    def __init__(self) -> None:
        self.left, self.at = float(BURST), time.monotonic()

    def take(self) -> bool:
        now = time.monotonic()
        self.left, self.at = min(BURST, self.left + (now - self.at) * A_SECOND), now
        if self.left < 1:
            return False
        self.left -= 1
        return True


@lru_cache(100_000)
def _allowance(address: str, study_id: int) -> _Allowance:
    return _Allowance()


def is_from_proxy(request: HttpRequest) -> bool:
    try:
        peer = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return False
    peer = getattr(peer, "ipv4_mapped", None) or peer
    return any(peer in network for network in settings.PROXIES)


def client_address(request: HttpRequest) -> str:
    address: str = request.META.get("REMOTE_ADDR", "")
    if is_from_proxy(request):
        # The last entry is the one that our own proxy added.
        address = request.headers.get("X-Forwarded-For", address).rpartition(",")[2]
    return address


def limit_joins(request: HttpRequest, study_id: int) -> None:
    with _lock:
        allowed = _allowance(client_address(request), study_id).take()
    if not allowed:
        raise RefusedError(429, "too_many", "Too many have joined from here. Wait a minute.")
