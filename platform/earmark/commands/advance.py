import click


@click.command()
@click.argument("slug")
@click.option("--dry-run", is_flag=True, help="Only show who would go on.")
def advance(slug: str, dry_run: bool) -> None:
    """Open a study's next round, with the best conditions of the last."""
    from earmark.home import start_django

    start_django()
    from earmark.round_table import print_decision
    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.rounds import advancing

    study = Study.named(slug)
    if dry_run:
        _, decision = advancing.screened_decision(study)
        print_decision(decision)
        return
    decision = advancing.advance(study)
    print_decision(decision)
    click.echo(f"Round {decision.round + 1} is open, under the same link.")
