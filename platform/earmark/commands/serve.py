from contextlib import nullcontext

import click

from earmark.sharing.cloudflared import Tunnel, find_tunnel
from earmark.terminal import PORT
from earmark_analysis.errors import InputError


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 for all networks.")
@click.option("--port", type=PORT, default=8000, show_default=True)
@click.option("--share", is_flag=True, help="Give listeners a public link, through a tunnel.")
@click.option(
    "--tunnel",
    "named",
    nargs=2,
    metavar="NAME HOSTNAME",
    help="Share through your own named tunnel, whose address never changes.",
)
def serve(host: str, port: int, share: bool, named: tuple[str, str] | None) -> None:
    """Serve listeners and the admin, with a worker unless REDIS_URL is set."""
    from earmark import addresses, server
    from earmark.home import start_django

    address = server.claim_address(host, port)
    tunnel = _tunnel(address, named) if share or named else None
    start_django()
    from django.conf import settings
    from django.contrib.auth.models import User

    from earmark.sharing.process import shared

    addresses.note_address(address, port)
    origin, *others = addresses.origins()
    click.echo(f"Admin: {origin}/admin/")
    for other in others:
        click.echo(f"   or: {other}/admin/")
    click.echo(f"Data:  {settings.HOME}")
    if server.reaches_network(address) and not origin.startswith("https:"):
        click.echo(
            "Other machines reach it by this machine's name or address, without TLS: passwords "
            "cross the network in the clear, and browsers withhold the microphone."
        )
    if not User.objects.exists():
        click.echo("There is no account yet. Make one with `earmark account NAME`.")
    with shared(tunnel) if tunnel else nullcontext():
        server.serve(address, port)


def _tunnel(address: str, named: tuple[str, str] | None) -> Tunnel:
    from earmark import environment, server

    if server.reaches_network(address):
        raise InputError("With --share, the admin stays on this computer. Leave out --host.")
    if environment.public_url():
        raise InputError(
            "With --share, the tunnel gives the public address. Unset EARMARK_PUBLIC_URL. For an "
            "address of your own, add `--tunnel NAME HOSTNAME`."
        )
    return find_tunnel(*named or ())
