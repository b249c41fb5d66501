import click

from earmark.terminal import PORT


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 for all networks.")
@click.option("--port", type=PORT, default=8000, show_default=True)
def serve(host: str, port: int) -> None:
    """Serve listeners and the admin, with a worker unless REDIS_URL is set."""
    from earmark import addresses, server
    from earmark.home import start_django

    address = server.claim_address(host, port)
    start_django()
    from django.conf import settings
    from django.contrib.auth.models import User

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
    server.serve(address, port)
