import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from earmark_experiments.apps.prolific.models import Payment, Recruitment
    from earmark_experiments.apps.studies.models import Study

ACCOUNT = click.option("--account", help="Whose token to use. Not needed if there is just one.")
CONFIRM = click.option(
    "--confirm",
    metavar="AMOUNT",
    help="For scripts: go ahead unasked, but only if it comes to exactly this amount.",
)
PEOPLE = click.argument("people", nargs=-1)


@click.group()
def prolific() -> None:
    """Recruit and pay listeners on Prolific. Nothing is paid before you confirm its amount."""


def of_a_study(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command the study that SLUG names."""

    @click.argument("slug")
    @wraps(command)
    def started(slug: str, **options: Any) -> None:
        from earmark.home import start_django

        start_django()
        from earmark_experiments.apps.studies.models import Study

        command(Study.named(slug), **options)

    return started


def _user(name: str | None) -> "User":
    from django.contrib.auth.models import User

    from earmark_analysis.errors import InputError
    from earmark_experiments.services.accounts.users import account_named

    if name:
        return account_named(name)
    users = list(User.objects.filter(is_active=True)[:2])
    if not users:
        raise InputError("A token belongs to an account. Make one with `earmark account NAME`.")
    if len(users) > 1:
        raise InputError("There are several accounts. Name yours with --account.")
    return users[0]


@prolific.command()
@ACCOUNT
@click.option("--forget", is_flag=True, help="Remove the token from this server.")
def token(account: str | None, forget: bool) -> None:
    """Store your token for Prolific, encrypted. It is asked for, or read from standard input."""
    from earmark.home import start_django

    start_django()
    from earmark_experiments.services.prolific import tokens

    user = _user(account)
    if forget:
        tokens.forget_token(user)
        click.echo(f"{user} has no Prolific token here now.")
        return
    text = click.prompt("Token", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    projects = tokens.save_token(user, text).projects
    click.echo("Prolific accepted the token. Its projects are:")
    for one in projects:
        click.echo(f"  {one['id']}  {one['title']} ({one['currency']})")


@prolific.command("set-up")
@of_a_study
def set_up(study: "Study") -> None:
    """Make Prolific a draft's panel, and give it completion codes."""
    from earmark_experiments.services.prolific import drafting

    drafting.set_up(study, "")
    click.echo(f"'{study.slug}' is set up for Prolific. Open it with `earmark open {study.slug}`.")


@prolific.command()
@of_a_study
@click.option("--hourly", required=True, help="The pay for an hour before fees, such as 9.00.")
@click.option("--minutes", type=int, help="How long it takes. By default, as the plan estimates.")
@click.option("--devices", multiple=True, help="Of desktop, tablet and mobile. By default desktop.")
@click.option("--description", help="What people read before they accept the study.")
@click.option("--screen-out-slots", type=int, help="By default, as many as there are places.")
@click.option("--screen-out-reward", help="By default, the hourly pay for screening.")
@click.option("--project", help="Its id on Prolific, if you have several.")
@ACCOUNT
def draft(study: "Study", account: str | None, devices: list[str], **wishes: Any) -> None:
    """Draft an open study on Prolific, and show the cost. It costs nothing.

    Drafting again changes what you name, and keeps the rest.
    """
    from earmark.terminal import public_link
    from earmark_experiments.services.prolific import drafting
    from earmark_experiments.web.links import study_path

    wishes["devices"] = " ".join(devices).replace(",", " ").split() or None
    changes = {name: value for name, value in wishes.items() if value is not None}
    asked = drafting.revised_wishes(study, changes)
    _describe(drafting.draft(study, _user(account), asked, public_link(study_path(study))))


@prolific.command()
@of_a_study
@click.option("--budget", required=True, help="The most that the study may cost, with fees.")
@CONFIRM
@ACCOUNT
def publish(study: "Study", budget: str, confirm: str | None, account: str | None) -> None:
    """Publish the draft. A running server then follows it, and adds places within the budget."""
    from earmark_experiments.services.prolific import offers

    user = _user(account)
    _carry_out(offers.to_publish(study, user, budget), user, confirm)


@prolific.command()
@of_a_study
@click.argument("amount")
@CONFIRM
@ACCOUNT
def budget(study: "Study", amount: str, confirm: str | None, account: str | None) -> None:
    """Set a published study's budget, and follow it with your token from now on."""
    from earmark_experiments.services.prolific import offers

    user = _user(account)
    _carry_out(offers.to_set_budget(study, user, amount), user, confirm)


@prolific.command()
@of_a_study
def status(study: "Study") -> None:
    """Show the study on Prolific as it was last read, with its payments."""
    from earmark_experiments.services.prolific.reading import require_recruitment

    _describe(require_recruitment(study))


@prolific.command()
@of_a_study
@ACCOUNT
def check(study: "Study", account: str | None) -> None:
    """Read Prolific now, and act within the budget as a running server would."""
    from earmark_experiments.services.prolific.following import check_now

    _describe(check_now(study, _user(account)))


@prolific.command()
@of_a_study
def review(study: "Study") -> None:
    """Show each submission beside its answers, as last read, with any mismatch."""
    from earmark_experiments.services.prolific import review
    from earmark_experiments.services.prolific.money import plain

    header = "participant", "prolific", "listener", "state", "answered", "minutes", "bonus", "notes"
    lines: list[tuple[str, ...]] = [header]
    for row in review.review(study):
        one: Any = row.listener
        here = (str(one), one.status, str(one.answered)) if one else ("", "", "")
        flags = ([f"Excluded: {one.reason}"] if one.excluded else one.flag_texts) if one else []
        minutes = "" if row.minutes is None else f"{row.minutes:.1f}"
        notes = " ".join([row.mismatch_text, *flags]).strip()
        cells = row.name, row.status.lower(), *here, minutes, plain(row.bonus), notes
        lines.append(cells)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


@prolific.command()
@of_a_study
@PEOPLE
@CONFIRM
@ACCOUNT
def approve(study: "Study", people: list[str], confirm: str | None, account: str | None) -> None:
    """Approve all who finished, excluded or not, or those named by id or as in L007."""
    from earmark_experiments.services.prolific import offers

    user = _user(account)
    _carry_out(offers.to_approve(study, user, people), user, confirm)


@prolific.command()
@of_a_study
@click.argument("amount")
@PEOPLE
@click.option("--again", is_flag=True, help="Pay those who have had a bonus too, on top of it.")
@CONFIRM
@ACCOUNT
def bonus(
    study: "Study",
    amount: str,
    people: list[str],
    again: bool,
    confirm: str | None,
    account: str | None,
) -> None:
    """Pay AMOUNT to each who finished, or to those named by id or as in L007."""
    from earmark_experiments.services.prolific import offers

    user = _user(account)
    _carry_out(offers.to_pay_bonus(study, user, amount, people, again=again), user, confirm)


@prolific.command()
@of_a_study
@click.argument("payment")
@click.argument("verdict", type=click.Choice(["paid", "not-paid"]))
def settle(study: "Study", payment: str, verdict: str) -> None:
    """Say what became of a bonus whose outcome is unknown. This pays nothing."""
    from earmark_experiments.services.prolific import confirming, ledger

    found = confirming.payment_with(study, payment)
    ledger.give_verdict(found, was_paid=verdict == "paid", by="")
    click.echo(confirming.outcome_of(found))


@prolific.command()
@of_a_study
@click.option("--bonus", default="", help="List bonuses instead, with this for each finisher.")
@click.option("--screened-out", default="", help="The same, for each who was screened out.")
def lists(study: "Study", bonus: str, screened_out: str) -> None:
    """Print whom to approve, to paste into Prolific's bulk form. This needs no token."""
    from earmark_analysis.errors import InputError
    from earmark_experiments.services.prolific.needs import is_for_prolific
    from earmark_experiments.services.prolific.review import lists_to_paste

    if (panel := study.protocol.panel) and panel.preset and not is_for_prolific(study.protocol):
        raise InputError(f"'{study.slug}' is for another panel. Pay by its export's payments.csv.")
    found = lists_to_paste(study, bonus=bonus, screened_out=screened_out)
    for line in found.bonuses if bonus or screened_out else found.approve:
        click.echo(line)
    if odd := ", ".join(found.left_out):
        click.echo(f"These are left out, since their ids are not like Prolific's: {odd}.", err=True)


def _describe(one: "Recruitment") -> None:
    from earmark_analysis.document.wording import count
    from earmark_experiments.services.prolific import confirming, following, ledger
    from earmark_experiments.services.prolific.money import money

    def shown(amount: int) -> str:
        return money(amount, one.currency)

    click.echo(f"{one} is {one.status.lower()}.")
    click.echo(f"{count(one.places, 'place')} at {shown(one.reward)}, for {one.minutes} min each.")
    if devices := one.asked.get("devices"):
        click.echo(f"Drafted for these devices: {', '.join(devices)}.")
    if one.slots:
        click.echo(f"{count(one.slots, 'screen-out slot')} at {shown(one.screen_out_reward)}.")
    limit = f", of a budget of {shown(one.budget)}" if one.is_published else ""
    click.echo(f"With fees and tax, it comes to {shown(ledger.committed(one))}{limit}.")
    for status, number in one.counts().items():
        click.echo(f"  {number} {status.lower()}")
    for payment in one.confirmed_payments():
        click.echo(f"{payment.key}  {confirming.outcome_of(payment)}")
    for warning in following.warnings_on(one):
        click.echo(f"Note: {warning}")


def _carry_out(offer: "Payment", user: "User", confirmed: str | None) -> None:
    from earmark_experiments.services.prolific import confirming
    from earmark_experiments.services.prolific.money import money, plain
    from earmark_experiments.services.prolific.review import people_paid_by

    amount = money(offer.amount, offer.recruitment.currency)
    click.echo("\n".join([f"{offer.title}.", *offer.details]))
    for row in people_paid_by(offer):
        click.echo(f"  {row.name}  {row.listener or ''}  {row.mismatch_text}".rstrip())
    if confirmed is None:
        click.confirm(f"With fees and tax, that is {amount}. Go ahead?", abort=True)
    study = offer.recruitment.study
    typed = plain(offer.amount) if confirmed is None else confirmed
    payment = confirming.confirm(study, user, offer.key, typed)
    click.echo(confirming.outcome_of(payment))
    if payment.state == "unknown":
        raise SystemExit(3)
