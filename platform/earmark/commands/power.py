"""`earmark power`: how many listeners and sentences a test needs."""

from pathlib import Path
from typing import Any

import click

from earmark.commands.analyze import publish, report_options


@click.command()
@click.argument("files", type=click.Path(path_type=Path), nargs=-1)
@click.option(
    "--difference",
    type=float,
    required=True,
    help="The smallest that matters: in points of the scale, or else in percentage points.",
)
@click.option("--listeners", type=int, multiple=True, help="A number to tabulate. Repeatable.")
@click.option("--sentences", type=int, multiple=True, help="A number to tabulate. Repeatable.")
@click.option("--hourly-rate", type=float, help="A listener's pay, in any currency.")
@click.option(
    "--seconds", type=float, help="For one answer. By default, the pilot's or a usual pace."
)
@click.option(
    "--stop-early", is_flag=True, help="Add the power and the expected listeners with stop_early."
)
@click.option("--part", help="Which part is the pilot, in an export that has several.")
@click.option("--systems", type=int, help="Without a pilot: how many are compared. By default, 2.")
@click.option("--design", help="Without a pilot, for ratings: latin-square (the default) or every.")
@click.option(
    "--variance",
    "variances",
    type=(str, float),
    multiple=True,
    metavar="NAME VALUE",
    help="Without a pilot: that of listener, sentence or residual. Repeatable.",
)
@report_options
def power(
    files: tuple[Path, ...], variances: tuple[tuple[str, float], ...], out: Path, **asked: Any
) -> None:
    """Plan a test's size, from a pilot's answers in FILES or from typical variances."""
    from earmark_analysis.power.planning import plan_power

    publish(plan_power(files or None, variances=dict(variances), **asked), out)
