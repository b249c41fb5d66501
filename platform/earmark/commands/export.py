from pathlib import Path

import click

from earmark.terminal import EXCEL, FOLDER, progress_bar


@click.command()
@click.argument("slug")
@click.option("--out", type=FOLDER, required=True, help="The folder to write into.")
@click.option("--anonymous", is_flag=True, help="Leave out ids, times, free text and voices.")
@EXCEL
def export(slug: str, out: Path, anonymous: bool, excel: bool) -> None:
    """Write a study's answers and listeners, and once it is closed, its report."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.exports.folder import export_folder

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
