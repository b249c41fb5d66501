import click


@click.command()
@click.argument("slug")
@click.argument("number", type=click.IntRange(min=1))
def add_listeners(slug: str, number: int) -> None:
    """Make room for more listeners in each group, in whole balanced sets."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.studies import lifecycle
    from earmark_experiments.studies.models import Study

    study = Study.named(slug)
    added = lifecycle.add_listeners(study, number)
    where = " in each group" if study.protocol.groups else ""
    click.echo(f"Added {added} lists{where}, for {study.protocol.listeners + added} in all.")
