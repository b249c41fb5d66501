"""`earmark compare-groups`: where two groups of recordings of the same words differ."""

from pathlib import Path
from typing import Any

import click

from earmark.commands.analyze import publish
from earmark.terminal import EXISTING_FILE, FOLDER, progress_bar


@click.command()
@click.argument("stimuli", type=EXISTING_FILE)
@click.option("--by", required=True, metavar="ATTRIBUTE", help="The column that holds the groups.")
@click.option("--groups", required=True, nargs=2, metavar="A B", help="Two of its values.")
@click.option(
    "--reference",
    multiple=True,
    metavar="FILE",
    help="The recording whose time axis to use, as written in the table. Once for each text.",
)
@click.option(
    "--labels",
    multiple=True,
    type=EXISTING_FILE,
    help="A TextGrid or a table of words or phones, for the time axis. Repeatable.",
)
@click.option("--speaker", metavar="ATTRIBUTE", help="Who speaks. Default: speaker.")
@click.option("--text", metavar="ATTRIBUTE", help="What is said. Default: text, or sentence.")
@click.option("--penalty", type=float, help="The cost of an insertion or deletion. Default: 0.1.")
@click.option("--out", required=True, type=FOLDER, help="The report's folder, created if missing.")
def compare_groups(stimuli: Path, out: Path, **options: Any) -> None:
    """Show where two groups of recordings of the same words differ."""
    import earmark_analysis

    given = {name: value for name, value in options.items() if value is not None}
    with progress_bar() as progress:
        report = earmark_analysis.compare_groups(stimuli, progress=progress, **given)
    publish(report, out)
