import click

from earmark.terminal import tell_prolific


@click.command()
@click.argument("slug")
def pause(slug: str) -> None:
    """Turn new listeners away for now. Those under way go on."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.studies.lifecycle import pause_study

    study = Study.named(slug)
    pause_study(study)
    click.echo(f"'{slug}' is paused. Take listeners again with `earmark reopen {slug}`.")
    tell_prolific(study)
