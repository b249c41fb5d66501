"""`earmark compare`: two evaluations side by side."""

from pathlib import Path
from typing import Any

import click

from earmark.commands.analyze import checked_options, options_flag, publish, report_options
from earmark_analysis.errors import InputError


@click.command()
@click.argument("first", type=click.Path(path_type=Path))
@click.argument("second", type=click.Path(path_type=Path))
@click.option("--part", "parts", multiple=True, help="The part of both files, or one for each.")
@click.option(
    "--paired/--unpaired",
    default=None,
    help="Pair listeners even by their numbers, or pair nobody. By default, ids and names pair.",
)
@options_flag("--first-option", "first_options", "An option for the first file alone.")
@options_flag("--second-option", "second_options", "An option for the second file alone.")
@report_options
def compare(
    first: Path,
    second: Path,
    parts: tuple[str, ...],
    paired: bool | None,
    first_options: dict[str, str],
    second_options: dict[str, str],
    paradigm: str | None,
    options: dict[str, str],
    out: Path,
    **reading: Any,
) -> None:
    """Set two tables of answers side by side: differences, their tests and the correlation."""
    import earmark_analysis

    if len(parts) > 2:
        raise InputError("--part: give it once for both files, or once for each.")
    for own in (first_options, second_options):
        checked_options(paradigm, {}, options | own)
    if "names" in options:
        # In Python, that keyword names the two evaluations.
        first_options = {"names": options.pop("names"), **first_options}
    part = (parts[0], parts[-1]) if parts else None
    report = earmark_analysis.compare(
        first,
        second,
        paradigm,
        part=part,
        paired=paired,
        first_options=first_options,
        second_options=second_options,
        **checked_options(paradigm, reading, options),
    )
    publish(report, out)
