from pathlib import Path

import click

from earmark.terminal import progress_bar


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write everything to a new file, audio included. The server may keep running."""
    from earmark.home import start_django

    start_django()
    from earmark.backups.writing import write_backup

    with progress_bar() as progress:
        manifest = write_backup(file, progress)
    click.echo(f"Wrote {file} ({manifest.summary()}).")
