import click

from earmark.terminal import tell_prolific


@click.command()
@click.argument("slug")
def close(slug: str) -> None:
    """Stop new listeners joining, and queue the report."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.studies.lifecycle import close_study

    study = Study.named(slug)
    close_study(study)
    click.echo(f"'{slug}' is closed. Fetch its report with `earmark export {slug} --out DIR`.")
    tell_prolific(study)
