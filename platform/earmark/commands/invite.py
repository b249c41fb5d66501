import click

from earmark.terminal import public_link


@click.command()
@click.argument("slug")
@click.argument("names", nargs=-1, required=True)
def invite(slug: str, names: tuple[str, ...]) -> None:
    """Reserve a list for each name, and print their personal links."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.listening import joining
    from earmark_experiments.studies.models import Study

    for listener in joining.invite(Study.named(slug), names):
        click.echo(f"{listener.participant}\t{public_link(joining.invitation_path(listener))}")
