"""Prints how a study's files were read, so that a slip shows before anyone listens."""

import click

from earmark_analysis.document.wording import count
from earmark_analysis.errors import listing
from earmark_experiments.protocol.checked_study import CheckedStudy
from earmark_experiments.protocol.types.stimulus import values_of

LONGEST_VALUE = 40


def print_clips(checked: CheckedStudy) -> None:
    stimuli = list(checked.sources.paths)
    names = list(stimuli[0].attributes) + ["role"] * any(clip.role != "test" for clip in stimuli)
    click.secho(count(len(stimuli), "clip"), bold=True)
    width = max(map(len, names), default=0)
    for name in names:
        values = [_shortened(value) for value in values_of(stimuli, name)]
        click.echo(f"  {name:{width}}  {count(len(values), 'value')}: {listing(values)}")
    click.echo()
    for warning in checked.warnings():
        click.echo(f"Warning: {warning}", err=True)


def _shortened(value: str) -> str:
    return value if len(value) <= LONGEST_VALUE else f"{value[: LONGEST_VALUE - 3]}..."
