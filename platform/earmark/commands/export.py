from pathlib import Path

import click

from earmark.terminal import FOLDER, progress_bar


@click.command()
@click.argument("slug")
@click.option("--out", type=FOLDER, required=True, help="The folder to write into.")
@click.option("--anonymous", is_flag=True, help="Leave out ids, times, free text and voices.")
def export(slug: str, out: Path, anonymous: bool) -> None:
    """Write a study's answers and listeners, and once it is closed, its report."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.results.collected import stored_results
    from earmark_experiments.results.reports import ensure_report, open_archive
    from earmark_experiments.results.takes import records, write_takes
    from earmark_experiments.results.writing import write_answers
    from earmark_experiments.studies.models import Study

    study = Study.named(slug)
    try:
        # The report comes first, since making it runs the last of the screening rules.
        if study.state == Study.State.CLOSED:
            with progress_bar() as progress, open_archive(ensure_report(study, progress)) as files:
                files.extractall(out)
            click.echo(f"Wrote {out / 'report.html'}.")
    finally:
        results = stored_results(study)
        names = write_answers(results.anonymized() if anonymous else results, out)
        click.echo(f"Wrote {', '.join(names)} into {out}.")
        if records(study) and not anonymous:
            click.echo(f"Wrote {write_takes(study, out)}.")
