from pathlib import Path

import click

from earmark.terminal import EXCEL, EXISTING_FILE, print_remarks


@click.command()
@click.argument("study_file", type=EXISTING_FILE)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="CSV for the lists.")
@EXCEL
def plan(study_file: Path, out: Path | None, excel: bool) -> None:
    """Check a study, print its balance and duration, and write its lists."""
    from earmark.audit_table import print_audit
    from earmark.clip_summary import print_clips
    from earmark_analysis.tables.writing import mark_for_excel
    from earmark_experiments.protocol.checked_study import check_study_file
    from earmark_experiments.protocol.planning.audit import audit
    from earmark_experiments.protocol.planning.duration import list_seconds
    from earmark_experiments.protocol.planning.plan_file import write_plan
    from earmark_experiments.protocol.planning.stopping import foretell_looks

    checked = check_study_file(study_file)
    protocol = checked.protocol
    lists = list(checked.plan.lists(protocol.listeners))
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_plan(out, lists)
        if excel:
            mark_for_excel(out)
    print_clips(checked)
    print_audit(audit(protocol, list(checked.sources.paths), lists))
    trials = _span([len(planned.steps) for planned in lists])
    minutes = _span([max(1, round(list_seconds(protocol, planned) / 60)) for planned in lists])
    click.echo(
        f"{len(lists):,} list{'s' * (len(lists) > 1)} of {trials} trial{'s' * (trials != '1')}. "
        f"Duration: about {minutes} min a list."
    )
    if protocol.rounds:
        from earmark.round_table import print_outlook
        from earmark_experiments.protocol.rounds.schedule import outlook

        print_outlook(outlook(protocol, list(checked.sources.paths)))
    for sentence in foretell_looks(protocol, checked.plan):
        click.echo(sentence)
    print_remarks(checked.remarks())


def _span(numbers: list[int]) -> str:
    least, most = min(numbers), max(numbers)
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"
