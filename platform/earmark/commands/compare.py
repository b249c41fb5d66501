"""`earmark compare`: two evaluations side by side."""

from pathlib import Path
from typing import Any

import click

from earmark.commands.analyze import publish, report_options
from earmark_analysis.errors import InputError


@click.command()
@click.argument("first", type=click.Path(path_type=Path))
@click.argument("second", type=click.Path(path_type=Path))
@click.option("--part", "parts", multiple=True, help="The part of both files, or one for each.")
@report_options
def compare(
    first: Path,
    second: Path,
    parts: tuple[str, ...],
    paradigm: str,
    columns: dict[str, str],
    options: dict[str, Any],
    out: Path,
) -> None:
    """Set two tables of answers side by side: differences, their tests and the correlation."""
    import earmark_analysis

    if len(parts) > 2:
        raise InputError("--part: give it once for both files, or once for each.")
    earmark_analysis.check_options(paradigm, options)
    part = (parts[0], parts[-1]) if parts else None
    report = earmark_analysis.compare(
        first, second, paradigm, columns=columns, part=part, **options
    )
    publish(report, out)
