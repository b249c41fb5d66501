import shlex
from pathlib import Path

import click

from earmark.terminal import EXISTING_FILE, FOLDER


@click.command("import")
@click.argument("config", type=EXISTING_FILE)
@click.option("--out", type=FOLDER, required=True, help="Folder for study.yaml and its tables.")
@click.option(
    "--audio",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that its paths start from. By default, the one that holds `configs`.",
)
def import_(config: Path, out: Path, audio: Path | None) -> None:
    """Turn a webMUSHRA configuration into a study."""
    from earmark_analysis.document.wording import count
    from earmark_experiments.protocol.webmushra.importing import import_test

    imported, path = import_test(config, out, audio), out / "study.yaml"
    parts = imported.protocol.parts
    click.echo(
        f"Wrote {path}, with {count(imported.clips, 'clip')} and {count(len(parts), 'part')}:"
    )
    for part in parts:
        click.echo(f"  {part.name} ({part.paradigm})")
    click.echo("\nWhat is different from webMUSHRA:")
    for note in imported.notes:
        click.echo(f"- {note}")
    quoted = shlex.quote(str(path))
    click.echo(
        f"\nCheck it with `earmark plan {quoted}`. Open it with `earmark load {quoted} --open`."
    )
