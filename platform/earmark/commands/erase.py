import click


@click.command()
@click.argument("slug")
@click.argument("participant")
@click.confirmation_option(prompt="Their answers cannot be brought back. Erase them?")
def erase(slug: str, participant: str) -> None:
    """Erase one participant from a study and its reports, by their id or as in L007."""
    from earmark.home import start_django

    start_django()
    from earmark_analysis.errors import InputError
    from earmark_experiments.apps.jobs.scrubbing import is_scrubbed
    from earmark_experiments.apps.listening.roster import listener_named
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.listening import outcomes

    listener = listener_named(Study.named(slug).listeners.all(), participant)
    if listener is None:
        raise InputError(f"'{slug}' has no participant '{participant}'. See its listeners.csv.")
    outcomes.erase(listener)
    click.echo(f"Erased {listener}. Copies exported earlier are yours to delete.")
    if not is_scrubbed():
        click.echo(
            "The database's files still hold traces, since it is busy or the disk is full. "
            "A running server removes them as soon as it can."
        )
