from pathlib import Path

import click

from earmark.terminal import FOLDER, progress_bar


@click.command()
@click.argument("slug")
@click.option(
    "--listeners",
    type=click.IntRange(1, 20_000),
    help="How many, in each group. By default, as many as the study wants.",
)
@click.option("--out", type=FOLDER, help="The folder to write into. By default, SLUG-simulated.")
def simulate(slug: str, listeners: int | None, out: Path | None) -> None:
    """Rehearse a study with simulated listeners, and write their report."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.datasets.tables import write_answers
    from earmark_experiments.services.reports.rehearsal import rehearse
    from earmark_experiments.services.reports.writing import write_report

    study = Study.named(slug)
    out = out or Path(f"{study.slug}-simulated")
    with progress_bar() as progress:
        progress(0, "Simulating listeners")
        dataset = rehearse(study, listeners)
        write_answers(dataset, out)
        write_report(dataset, out, progress, study)
    click.echo(f"Wrote {out / 'report.html'}, from {len(dataset.records)} simulated listeners.")
