"""`earmark analyze`: a report from anyone's table of answers."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from earmark.terminal import FOLDER, progress_bar
from earmark_analysis.errors import InputError

if TYPE_CHECKING:
    from earmark_analysis import Report

_NOT_OPTIONS = ("paradigm", "part", "paired")


def _as_mapping(_: click.Context, flag: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = (text.strip() for text in pair.partition("="))
        if not equals:
            raise InputError(f"{flag.opts[0]} {pair}: write it as {flag.metavar}.")
        if (name := name.replace("-", "_")) in mapping:
            raise InputError(
                f"{flag.opts[0]}: '{name}' is given twice. Join its values with commas."
            )
        mapping[name] = value
    return mapping


def options_flag(flag: str, name: str, text: str) -> Callable[..., Callable[..., None]]:
    return click.option(
        flag,
        name,
        multiple=True,
        metavar="NAME=VALUE",
        callback=_as_mapping,
        help=f"{text} Repeatable.",
    )


def _reading_flag(name: str, metavar: str, text: str) -> Callable[..., Callable[..., None]]:
    return click.option(f"--{name}", multiple=True, metavar=metavar, help=f"{text} Repeatable.")


def report_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that `analyze`, `compare` and `power` share. Most say how to read a file."""
    options = [
        click.option(
            "--paradigm", help="Such as rating or same-different, unless the file's tool tells it."
        ),
        click.option("--encoding", help="That of text files, such as GBK, if names look garbled."),
        _reading_flag("sheets", "NAMES", "The sheets of a workbook to read, or * for all."),
        click.option("--layout", help="The tool that wrote the file. By default its headers tell."),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="ROLE=HEADER",
            callback=_as_mapping,
            help="The column that fills a role, if it has another name. Repeatable.",
        ),
        _reading_flag("ignore", "HEADERS", "Columns to leave unread."),
        click.option(
            "--wide",
            metavar="PATTERN",
            help="The headers that hold answers, such as {system}_{sentence}.",
        ),
        _reading_flag("split", "COLUMN=PATTERN", "Such as url=*/{system}/{sentence}.wav."),
        click.option(
            "--stimuli",
            type=click.Path(path_type=Path),
            metavar="TABLE",
            help="A table of clips, whose columns are added to the answers.",
        ),
        _reading_flag("only", "COLUMN=VALUES", "Keep just these rows."),
        _reading_flag("without", "COLUMN=VALUES", "Leave these rows out."),
        _reading_flag("unknown", "COLUMN=VALUES", "Codes for an empty cell, as confidence=99."),
        _reading_flag("missing", "VALUES", "Answers that mean no answer, such as -1."),
        _reading_flag("recode", "FROM=TO", "Rewrite an answer, as in 1=first."),
        click.option("--separator", help="What stands between tags, if it is not |."),
        _reading_flag("keep", "VALUES", "Values that look like slips or codes, but are meant."),
        click.option(
            "--letter-case",
            type=click.Choice(["ignore", "keep"]),
            help="Whether vits and VITS are one name, or two.",
        ),
        click.option(
            "--copies",
            type=click.Choice(["drop", "keep"]),
            help="Whether a session that comes twice counts once, or is a real repeat.",
        ),
        options_flag("--option", "options", "An option of the paradigm's analysis."),
        click.option(
            "--out",
            required=True,
            type=FOLDER,
            help="The report's folder, created if missing.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def checked_options(
    paradigm: str | None, reading: dict[str, Any], options: dict[str, str]
) -> dict[str, Any]:
    """All in one mapping. A misspelt one is refused before any file is read."""
    import earmark_analysis

    given = {name: value for name, value in reading.items() if value}
    for name in options:
        if name in given or name in _NOT_OPTIONS:
            raise InputError(f"'{name}' is not an option here. Use --{name.replace('_', '-')}.")
    if paradigm:
        earmark_analysis.check_options(paradigm, given | options)
    return given | options


def publish(report: "Report", out: Path, audio: Path | None = None) -> None:
    """Write the report with progress on standard error, then print what it read and found."""
    with progress_bar() as progress:
        report.write(out, progress, audio)
    document = report.document()
    for note in (*document.reading, *document.notes):
        click.echo(note)
    for findings in document.findings:
        if findings.heading:
            click.echo(f"{findings.heading}:")
        for sentence in findings.sentences:
            click.echo(f"- {sentence}")
    click.echo(f"Report: {out / 'report.html'}")


@click.command()
@click.argument("files", type=click.Path(path_type=Path), nargs=-1, required=True)
@click.option("--part", help="Which part to analyze, in an export that has several.")
@click.option(
    "--audio",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of the clips, for a report that plays them beside their words.",
)
@report_options
def analyze(
    files: tuple[Path, ...],
    part: str | None,
    audio: Path | None,
    paradigm: str | None,
    options: dict[str, str],
    out: Path,
    **reading: Any,
) -> None:
    """Write a report from tables of answers, or from a folder of them."""
    import earmark_analysis

    given = checked_options(paradigm, reading, options)
    publish(earmark_analysis.analyze(files, paradigm, part=part, **given), out, audio)
