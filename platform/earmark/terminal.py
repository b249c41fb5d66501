"""What the commands share: kinds of argument, and showing progress."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from earmark_analysis.progress import Progress

if TYPE_CHECKING:
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.protocol.types.remark import Remark

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXCEL = click.option(
    "--excel", is_flag=True, help="Mark CSV files as UTF-8, so that Excel shows every letter."
)
PORT = click.IntRange(1, 65535)
SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal's standard error, and in a log a line now and then."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        next_line = 0.0

        def show(share: float, doing: str) -> None:
            nonlocal next_line
            bar.update(task, completed=share, description=doing.replace("[", r"\["))
            if not console.is_terminal and time.monotonic() > next_line:
                click.echo(f"{doing}: {share:.0%}", err=True)
                next_line = time.monotonic() + SECONDS_BETWEEN_LINES

        yield show


def print_remarks(remarks: Iterable["Remark"]) -> None:
    for remark in remarks:
        # A part's remark names the part, which a study file has no number for.
        keys = remark.location[2:] if remark.location[:1] == ("parts",) else remark.location
        where = f" (See `{' > '.join(map(str, keys))}`.)" if keys else ""
        click.echo(f"Is this intended? {remark.text}{where}")


def tell(text: str) -> None:
    """News while a server runs, with the time, since it may be read much later."""
    click.secho(f"\n{time.strftime('%H:%M')} {text}", bold=True)


def tell_prolific(study: "Study") -> None:
    """After a pause or a close, so that no server has to be running to stop people coming."""
    from earmark_experiments.apps.prolific.models import recruitment_of

    if (recruitment := recruitment_of(study)) and recruitment.is_published:
        from earmark_experiments.services.prolific.following import carry_over

        warnings = carry_over(recruitment)
        click.echo(f"{recruitment} is {recruitment.status.lower()}.")
        for warning in warnings:
            click.echo(f"Note: {warning}")


def public_link(path: str) -> str:
    from earmark.addresses import origins
    from earmark_experiments.services.public_address import public_origin

    return (public_origin() or origins()[0]) + path
