"""Runs the web server, and on one machine the worker beside it."""

import ipaddress
import multiprocessing
import os
import socket
import sys
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.db import connection
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import MPServer

from earmark.processes import SupervisedWorker
from earmark_analysis.errors import InputError

#: Each keeps up to 12 connections to PostgreSQL, which allows 100 by default.
MOST_PROCESSES = 6
MOST_CONNECTIONS = 8192


def claim_address(host: str, port: int) -> str:
    """The host's numeric address. granian would share a port that is in use, and say nothing."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_server(address[:2], family=family).close()
    except OSError as error:
        raise InputError(
            f"Cannot serve on {host}, port {port}: {error.strerror}. Choose another with --port."
        ) from None
    return str(address[0])


def reaches_network(address: str) -> bool:
    return not ipaddress.ip_address(address).is_loopback


def serve(address: str, port: int) -> None:
    if reaches_network(address):
        # Listeners on a lab's network reach this machine by names that it cannot know.
        os.environ["EARMARK_ANY_HOST"] = "true"
    server = web_server("earmark.asgi:application", address, port, interface=Interfaces.ASGINL)
    with nullcontext() if settings.REDIS_URL else SupervisedWorker():
        server.serve()


def web_server(target: str, address: str, port: int, **options: Any) -> MPServer:
    # SQLite is quickest with one writer.
    processes = 1 if connection.vendor == "sqlite" else min(os.cpu_count() or 1, MOST_PROCESSES)
    connection.close()
    allow_many_connections()
    multiprocessing.set_start_method("spawn", force=True)
    return MPServer(
        target,
        address=address,
        port=port,
        workers=settings.WEB_PROCESSES or processes,
        backlog=MOST_CONNECTIONS,
        backpressure=MOST_CONNECTIONS,
        # Browsers speak HTTP/2 only to the proxy. While granian waits to learn which version a
        # client speaks, no time limit applies, so a silent one would stay connected for good.
        http=HTTPModes.http1,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
        **options,
    )


def allow_many_connections() -> None:
    """Each is an open file, of which a process may at first have 1,024, or 256 on macOS."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MOST_CONNECTIONS + 1024
        if 0 <= now < wanted:
            allowed = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, most))
