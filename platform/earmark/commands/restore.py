from pathlib import Path

import click

from earmark.terminal import EXISTING_FILE, progress_bar


@click.command()
@click.argument("file", type=EXISTING_FILE)
def restore(file: Path) -> None:
    """Verify a backup, and put it into an empty installation, on either database."""
    from earmark.home import start_django

    start_django()
    from earmark.backups.restoring import restore_backup

    with progress_bar() as progress:
        manifest = restore_backup(file, progress)
    click.echo(f"Restored and verified the backup of {manifest.made_at} ({manifest.summary()}).")
