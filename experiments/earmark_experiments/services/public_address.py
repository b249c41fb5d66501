"""Where listeners reach this installation, as every process on it sees that."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files import locks

#: In the home. The address counts only while its server holds the lock, so a crash leaves none.
_ADDRESS, _LOCK = "shared-address", "shared-address.lock"


def public_origin() -> str:
    """As in https://listen.example.org. It is empty with neither a public URL nor a tunnel."""
    return settings.PUBLIC_URL or ((settings.HOME / _ADDRESS).read_text() if is_shared() else "")


def is_temporary(link: str) -> bool:
    """Whether it leads through a tunnel whose address is lost when the server stops."""
    return (urlsplit(link).hostname or "").endswith(".trycloudflare.com")


def is_shared() -> bool:
    """Whether `earmark serve --share` is running on this home."""
    if not (settings.HOME / _LOCK).exists():
        return False
    with (settings.HOME / _LOCK).open() as file:
        return not locks.lock(file, locks.LOCK_SH | locks.LOCK_NB)


@contextmanager
def sharing() -> Iterator[None]:
    """Meanwhile, the address is the one last given to `announce`."""
    announce("")
    with (settings.HOME / _LOCK).open("a") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


def announce(origin: str) -> None:
    (settings.HOME / _ADDRESS).write_text(origin)
