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
    from earmark_experiments.results.rehearsal import rehearse
    from earmark_experiments.results.writing import write_answers, write_report
    from earmark_experiments.studies.models import Study

    study = Study.named(slug)
    out = out or Path(f"{study.slug}-simulated")
    with progress_bar() as progress:
        progress(0, "Simulating listeners")
        results = rehearse(study, listeners)
        write_answers(results, out)
        write_report(results, out, progress)
    click.echo(f"Wrote {out / 'report.html'}, from {len(results.sittings)} simulated listeners.")
