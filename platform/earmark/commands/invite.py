import click

from earmark.terminal import public_link


@click.command()
@click.argument("slug")
@click.argument("names", nargs=-1, required=True)
def invite(slug: str, names: tuple[str, ...]) -> None:
    """Reserve a list for each name, and print their personal links."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.apps.listening.models import Listener
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.listening import invitations
    from earmark_experiments.services.public_address import is_temporary
    from earmark_experiments.web.links import invitation_path

    for listener in invitations.invite(Study.named(slug), names):
        click.echo(f"{listener.participant}\t{public_link(invitation_path(listener))}")
        if listener.state != Listener.State.INVITED:
            click.echo(f"{listener.participant} has joined before: {listener.state}.", err=True)
    if is_temporary(public_link("")):
        click.echo("These links will stop working when `earmark serve --share` stops.", err=True)
