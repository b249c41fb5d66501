"""`earmark recognize-language`: a machine sits a language or accent test."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from earmark.commands.analyze import publish
from earmark.terminal import EXISTING_FILE, FOLDER, progress_bar
from earmark_analysis.errors import InputError


@click.command("recognize-language")
@click.argument("stimuli", type=click.Path(path_type=Path))
@click.option(
    "--system",
    type=click.Choice(["pprlm", "acoustic"]),
    default="pprlm",
    show_default=True,
    help="Trigram models of recognized phones, or Whisper.",
)
@click.option(
    "--recognizer",
    "recognizers",
    multiple=True,
    metavar="NAME",
    help="Instead of the defaults: pocketsphinx, or a Hugging Face model or folder. Repeatable.",
)
@click.option("--label", default="language", show_default=True, help="The attribute to learn.")
@click.option("--seconds", default=30.0, show_default=True, help="Net speech in a test segment.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Keep the model.")
@click.option("--model", type=EXISTING_FILE, help="Apply a saved model, instead of training.")
@click.option("--jobs", type=click.IntRange(1), help="Processes that decode. Default: up to 4.")
@click.option("--out", required=True, type=FOLDER, help="The report's folder, created if missing.")
def recognize_language(
    stimuli: Path, model: Path | None, jobs: int | None, out: Path, **training: Any
) -> None:
    """Train a machine to tell languages or accents apart, and test it on other speakers."""
    import earmark_analysis
    from earmark.home import make_home

    source = click.get_current_context().get_parameter_source
    if model and any(source(name) is not ParameterSource.DEFAULT for name in training):
        raise InputError("--model: a saved model has its own settings. Give only --jobs and --out.")
    with progress_bar() as progress:
        work: dict[str, Any] = {"cache": make_home() / "decodings", "jobs": jobs}
        if model:
            report = earmark_analysis.apply_language_model(
                stimuli, model, progress=progress, **work
            )
        else:
            report = earmark_analysis.recognize_language(
                stimuli, progress=progress, **work, **training
            )
    publish(report, out)
