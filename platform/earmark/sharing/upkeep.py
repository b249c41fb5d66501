"""Keeps the tunnel open, and tells the person at the terminal what becomes of it."""

import io
import time
from collections.abc import Callable
from typing import NoReturn

import click
import segno
from django.conf import settings
from django.db import connection

from earmark.sharing.cloudflared import Connection, Tunnel, TunnelError
from earmark.terminal import tell
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.public_address import announce, is_temporary
from earmark_experiments.web.links import study_path

LONGEST_PAUSE = 60
_TOLD = {
    Connection.LOST: "The tunnel cannot reach Cloudflare, so the public link does not work just "
    "now. It keeps trying. Check the internet connection, and that the network allows port 7844.",
    Connection.BACK: "The tunnel is connected, and the public link works.",
}


def keep_open(tunnel: Tunnel, port: int, opened: Callable[[], object]) -> NoReturn:
    """Raises TunnelError if it does not open at the first try. After that it never gives up."""
    known, pause = "", 1
    while True:
        started_at, has_opened = time.monotonic(), False
        try:
            for news in tunnel.run(port, settings.HOME):
                if isinstance(news, Connection):
                    tell(_TOLD[news])
                    continue
                announce(news)
                _tell_address(news, known)
                if not known:
                    opened()
                known, has_opened = news, True
        except TunnelError as error:
            if not known:
                raise
            if is_temporary(known):
                announce("")
            if has_opened:
                tell(f"The tunnel has stopped, so the public link does not work. {error}")
                click.echo("Earmark keeps trying to start it again. No stored answer is lost.")
        pause = 1 if time.monotonic() - started_at > LONGEST_PAUSE else 2 * pause
        time.sleep(min(pause, LONGEST_PAUSE))


def _tell_address(origin: str, before: str) -> None:
    if origin == before:
        tell(_TOLD[Connection.BACK])
        return
    if before:
        tell(
            f"The public address has changed. Links to {before} no longer work: send the new ones."
        )
    studies = list(
        Study.objects.filter(state=Study.State.OPEN, preview_of=None).order_by("opened_at")
    )
    connection.close()
    click.echo(f"\nPublic address: {origin} (for listeners only)")
    links = [origin + study_path(one) for one in studies if not one.protocol.invited_only]
    for link in links:
        click.echo(f"Listeners' link: {link}")
    if links:
        if links[1:]:
            click.echo("This QR code is for the last of those links:")
        click.echo(_qr_code(links[-1]))
    else:
        click.echo("No study is open to all yet. Once one is, its page has its link and a QR code.")
    click.echo("Keep this computer awake and online, and this window open.")
    if is_temporary(origin):
        click.echo(
            "The address may take a minute to begin working, and it changes at every restart.\n"
            "Cloudflare means it for trying things out, and passes 200 requests at a time.\n"
            "For a panel, or links that must last, use a named tunnel: "
            "see docs/guides/public-link.md."
        )


def _qr_code(link: str) -> str:
    drawn = io.StringIO()
    segno.make_qr(link).terminal(drawn, compact=True)
    # Its blocks are the light squares, which on a light terminal would come out dark.
    lines = drawn.getvalue().splitlines()
    return "\n".join(click.style(line, fg="bright_white", bg="black") for line in lines)
