from pathlib import Path

import click

from earmark.terminal import EXISTING_FILE, print_remarks, progress_bar, public_link


@click.command()
@click.argument("study_file", type=EXISTING_FILE)
@click.option("--open", "opened", is_flag=True, help="Open it to listeners at once.")
def load(study_file: Path, opened: bool) -> None:
    """Import a study and its audio, replacing a draft of the same slug."""
    from earmark.clip_summary import print_clips
    from earmark.home import start_django
    from earmark_analysis.errors import listing
    from earmark_experiments.protocol.checked_study import check_study_file

    checked = check_study_file(study_file)
    start_django()
    from earmark_experiments.services.studies.from_file import load_study
    from earmark_experiments.web.links import study_path

    with progress_bar() as progress:
        study = load_study(checked, opened=opened, progress=progress)
    print_clips(checked)
    for flaw in ("silent", "clipped"):
        if files := list(study.stimuli.filter(flaw=flaw).values_list("file", flat=True)):
            click.echo(f"Warning: these clips are {flaw}: {listing(files)}.", err=True)
    click.echo(
        f"Loaded '{study.slug}': {len(checked.sources.paths):,} stimuli at {study.sample_rate} Hz."
    )
    print_remarks(checked.remarks())
    if opened:
        click.echo(f"It is open. Listeners' link: {public_link(study_path(study))}")
    else:
        click.echo(f"It is a draft. Open it with `earmark open {study.slug}`, or in the admin.")
