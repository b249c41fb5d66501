from pathlib import Path
from typing import Any

import click

from earmark.terminal import EXCEL, FOLDER, progress_bar
from earmark_analysis.errors import InputError

_RULE: dict[str, Any] = {"multiple": True, "metavar": "ATTRIBUTE=VALUES"}


@click.command()
@click.argument("slug")
@click.option("--out", type=FOLDER, required=True, help="The folder to write into.")
@click.option("--anonymous", is_flag=True, help="Leave out ids, times, free text and voices.")
@EXCEL
@click.option("--publish", is_flag=True, help="Make a folder to put on the web, with samples.")
@click.option("--clips", **_RULE, help="Publish only these clips. Repeatable.")
@click.option("--without-clips", **_RULE, help="Keep these clips private. Repeatable.")
@click.option("--no-clips", is_flag=True, help="Keep all of the study's clips private.")
@click.option("--takes", is_flag=True, help="Publish listeners' own recordings too.")
@click.option("--transcripts", is_flag=True, help="Publish transcripts as they were typed.")
@click.option(
    "--without-question",
    multiple=True,
    metavar="NAME",
    help="Keep the answers to this question about listeners private. Repeatable.",
)
def export(
    slug: str, out: Path, anonymous: bool, excel: bool, publish: bool, **chosen: Any
) -> None:
    """Write a study's answers and listeners, and once it is closed, its report."""
    if not publish and (given := [name for name, value in chosen.items() if value]):
        raise InputError(f"--{given[0].replace('_', '-')} goes with --publish. Add that.")
    if publish and excel:
        raise InputError("--excel does not go with --publish. Readers have results.xlsx.")

    from earmark.home import start_django

    start_django()
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.exports.folder import export_folder

    if publish:
        return _publish(slug, out, chosen)
    study, names = Study.named(slug), []
    try:
        with progress_bar() as progress:
            for name in export_folder(study, out, progress, anonymous=anonymous, excel=excel):
                names.append(name)
    finally:
        # The answers are written even where the report cannot be.
        if names:
            click.echo(f"Wrote {', '.join(names)} into {out}.")

    if study.state == Study.State.DRAFT:
        click.echo(f"'{slug}' is still a draft, so its tables have no rows yet.")
    return None


def _publish(slug: str, out: Path, chosen: dict[str, Any]) -> None:
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.publishing.choice import Choice, read_rules
    from earmark_experiments.services.publishing.folder import publish

    choice = Choice(
        clips=not chosen["no_clips"],
        only=read_rules(chosen["clips"]),
        without=read_rules(chosen["without_clips"]),
        takes=chosen["takes"],
        transcripts=chosen["transcripts"],
        without_questions=chosen["without_question"],
    )
    with progress_bar() as progress:
        published = publish(Study.named(slug), out, choice, progress)
    click.echo(f"Wrote a folder to publish. {published}")
    if published.clips:
        click.echo("To keep clips private, use --clips, --without-clips or --no-clips.")
    click.echo(f"Open {out / 'index.html'} and look it over before you put the folder on the web.")
