"""The process that serves the tunnel's port, with cloudflared as its child.

They end together, and with the server even if that is killed. So the tunnel never leads to a port
that another program could take.
"""

import logging
import multiprocessing
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait

import click
from granian.constants import Interfaces

from earmark.home import start_django
from earmark.processes import await_end_of_parent, exit_after, kill_group, lead_group
from earmark.server import web_server
from earmark.sharing.cloudflared import Tunnel, TunnelError
from earmark.terminal import tell
from earmark_analysis.errors import InputError
from earmark_experiments.services.public_address import is_shared, sharing

_HOST = "127.0.0.1"


@contextmanager
def shared(tunnel: Tunnel) -> Iterator[None]:
    """Entered once the tunnel has its address."""
    if is_shared():
        raise InputError("These studies are being shared already, by another `earmark serve`.")
    click.echo("Starting the tunnel...")
    context = multiprocessing.get_context("spawn")
    outcome, report = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(tunnel, report, os.getpid()))
    process.start()
    report.close()
    is_expected = threading.Event()

    def clear_up() -> None:
        wait([process.sentinel])
        kill_group(process.pid or 0)
        # On Windows, Ctrl-C reaches it too, and it may end before the server does.
        if not is_expected.wait(5):
            tell("The public link has stopped for good. Start `earmark serve --share` again.")

    watcher = threading.Thread(target=clear_up, daemon=True)
    try:
        failure = "The server for listeners stopped."
        with suppress(EOFError):
            failure = outcome.recv()
        if failure:
            raise InputError(f"The tunnel did not start. {failure}")
        watcher.start()
        yield
    finally:
        is_expected.set()
        if process.is_alive() or not watcher.ident:
            kill_group(process.pid or 0)
        process.kill()


def _serve(tunnel: Tunnel, report: Connection, parent: int) -> None:
    lead_group()
    exit_after(lambda: await_end_of_parent(parent))
    # On Windows, a file that the output is sent to may lack the QR code's characters.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    start_django()
    from earmark.sharing.upkeep import keep_open

    with socket.create_server((_HOST, 0)) as free:
        port = free.getsockname()[1]

    def run_tunnel() -> None:
        _await_server(port)
        try:
            keep_open(tunnel, port, lambda: report.send(""))
        except TunnelError as error:
            report.send(str(error))
        except Exception:
            logging.getLogger(__name__).exception("The tunnel could not be kept open.")

    with sharing():
        exit_after(run_tunnel)
        target = "earmark.sharing.asgi:application"
        web_server(target, _HOST, port, interface=Interfaces.ASGINL).serve()
        kill_group(os.getpid())


def _await_server(port: int) -> None:
    while True:
        with suppress(OSError), socket.create_connection((_HOST, port)):
            return
        time.sleep(0.1)
