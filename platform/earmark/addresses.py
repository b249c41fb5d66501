"""Where a server can be opened, which is not always the address that it listens on."""

import socket
import sys
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings

#: In the home, so that other commands' links lead to its server.
_NOTE = "last-address"
_SIOCGIFADDR = 0x8915


def note_address(address: str, port: int) -> None:
    (settings.HOME / _NOTE).write_text(f"{address} {port}")


def origins() -> list[str]:
    """Of the server that last started on this home, with the best one for listeners first."""
    if settings.PUBLIC_URL:
        return [settings.PUBLIC_URL]
    try:
        address, port = (settings.HOME / _NOTE).read_text().split()
    except (OSError, ValueError):
        address, port = "127.0.0.1", "8000"
    if address == "0.0.0.0":
        hosts = [*_network_addresses(), "127.0.0.1"]
    else:
        hosts = ["::1" if address == "::" else address]
    return [f"http://{f'[{host}]' if ':' in host else host}:{port}" for host in hosts]


def _network_addresses() -> list[str]:
    found: list[str] = []
    if sys.platform == "linux":
        # There, the machine's own name often stands for a loopback address.
        import fcntl

        with socket.socket(type=socket.SOCK_DGRAM) as asking:
            for _, name in socket.if_nameindex():
                with suppress(OSError):
                    reply = fcntl.ioctl(asking, _SIOCGIFADDR, name.encode().ljust(40, b"\0"))
                    found.append(socket.inet_ntoa(reply[20:24]))
    else:
        with suppress(OSError):
            found = socket.gethostbyname_ex(socket.gethostname())[2]
    usable = (one for one in map(ip_address, found) if not (one.is_loopback or one.is_link_local))
    return list(map(str, usable))
