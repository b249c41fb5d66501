import click


@click.command("cancel-invitation")
@click.argument("slug")
@click.argument("name")
def cancel_invitation(slug: str, name: str) -> None:
    """Stop a personal link from working, and free its list. Any answers stay."""
    from earmark.home import start_django

    start_django()
    from earmark_analysis.errors import InputError
    from earmark_experiments.apps.listening.roster import invited_listeners, listener_named
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.listening import invitations

    listener = listener_named(invited_listeners(Study.named(slug)), name)
    if listener is None:
        raise InputError(f"'{slug}' has no invitation for '{name}'.")
    invitations.cancel_invitation(listener)
    click.echo(f"Cancelled the invitation of {listener}. Its link no longer works.")
