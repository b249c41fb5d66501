import click


@click.command()
@click.argument("slug")
@click.argument("number", type=int)
@click.option("--exact", is_flag=True, help="Add just so many, even if a set stays incomplete.")
@click.option("--dry-run", is_flag=True, help="Say what would be added, and add nothing.")
def add_listeners(slug: str, number: int, exact: bool, dry_run: bool) -> None:
    """Add lists to each group, in whole balanced sets. A closed study reopens."""
    from earmark.home import start_django

    start_django()
    from earmark_analysis.document.wording import count
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.studies import lifecycle
    from earmark_experiments.services.studies.top_up import top_up

    study = Study.named(slug)
    more = top_up(study, number, exact=exact)
    for sentence in filter(None, [more.on_replacing(), *more.explanation()]):
        click.echo(sentence)
    where = " in each group" if study.protocol.groups else ""
    what = f"{count(more.added, 'list')}{where}, for {more.total} in all."
    if dry_run:
        click.echo(f"This would add {what}")
        return
    lifecycle.add_listeners(study, number, exact=exact)
    click.echo(f"Added {what}")
    if study.state == Study.State.CLOSED:
        click.echo(f"'{slug}' is open again, and its next report will say so.")
    elif study.state == Study.State.PAUSED:
        click.echo(f"'{slug}' is still paused. Take listeners with `earmark reopen {slug}`.")
