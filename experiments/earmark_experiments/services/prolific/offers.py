"""Says what an action would cost and whom it would pay, and stores that to be confirmed.

Nothing here moves money. `confirming` does, and only as an offer says.
"""

from collections.abc import Sequence
from math import ceil
from typing import Any

from django.contrib.auth.models import User

from earmark_analysis.document.wording import count
from earmark_analysis.errors import InputError, listing
from earmark_experiments.apps.prolific.models import Credential, Payment, Recruitment, Submission
from earmark_experiments.apps.studies.locking import require_state
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.prolific import ledger, needs
from earmark_experiments.services.prolific.money import money, read_amount
from earmark_experiments.services.prolific.reading import read, require_recruitment
from earmark_experiments.services.prolific.review import Row, named, review
from earmark_experiments.services.prolific.tokens import client_with, credential_for

Kind = Payment.Kind
#: Prolific's advice for one call.
MOST_APPROVALS, MOST_BONUSES = 1000, 200
#: What a confirmation to publish is bound to.
_PUBLISHED = ("prolific_id", "link", "codes", "reward", "places", "screen_out_reward", "slots")


def _offer(
    recruitment: Recruitment, credential: Credential, details: list[str], **fields: Any
) -> Payment:
    by = credential.user.username
    offer = Payment(
        recruitment=recruitment, credential_id=credential.pk, by=by, details=details, **fields
    )
    check(recruitment, offer)
    offer.save()
    return offer


def _on_budget(budget: str) -> str:
    return (
        f"The budget is {budget}, with fees and tax. Within it, Earmark adds places and screen-out "
        "slots by itself, whenever a list needs a listener. Approvals and bonuses wait for you."
    )


def to_publish(study: Study, user: User, budget: str) -> Payment:
    credential, one = credential_for(study, user), require_recruitment(study)
    limit = read_amount(budget, one.currency)
    with client_with(credential) as client:
        read(client, one)
    details = [
        f"It offers {count(one.places, 'place')} at {money(one.reward, one.currency)} each, for "
        f"{count(one.minutes, 'minute')}. That is "
        f"{money(one.reward * 60 // max(one.minutes, 1), one.currency)} an hour."
    ]
    if one.slots:
        each = money(one.screen_out_reward, one.currency)
        details.append(f"Up to {one.slots:,} people who are screened out get {each} each.")
    details.append(_on_budget(money(limit, one.currency)))
    if limit < (planned := planned_cost(one)):
        whole = money(planned, one.currency)
        details.append(f"That does not cover all the lists to come, which need about {whole}.")
    terms = {"budget": limit} | {name: getattr(one, name) for name in _PUBLISHED}
    title = "Publish on Prolific"
    return _offer(
        one, credential, details, kind=Kind.PUBLISH, title=title, amount=one.cost, terms=terms
    )


def planned_cost(recruitment: Recruitment) -> int:
    """Of a draft with all its later rounds or looks, if nobody has to be replaced."""
    rewards = sum(reward * people for reward, people in recruitment.priced)
    later = needs.lists_to_come(recruitment.study) * recruitment.reward
    return recruitment.cost + ceil(later * recruitment.cost / max(rewards, 1))


def usual_budget(recruitment: Recruitment) -> int:
    """A fifth extra, for replacements and bonuses, in whole pounds or dollars."""
    return ceil(planned_cost(recruitment) * 1.2 / 100) * 100


def to_set_budget(study: Study, user: User, budget: str) -> Payment:
    credential, one = credential_for(study, user), require_recruitment(study)
    limit = read_amount(budget, one.currency)
    with client_with(credential) as client:
        read(client, one)
    details = [
        f"So far, {money(ledger.committed(one), one.currency)} is spent or set aside.",
        _on_budget(money(limit, one.currency)),
        f"From now on, Earmark follows the study with the token of {user}.",
    ]
    title, terms = "Set the budget", {"budget": limit}
    return _offer(
        one, credential, details, kind=Kind.BUDGET, title=title, amount=limit, terms=terms
    )


def to_approve(study: Study, user: User, names: Sequence[str] = ()) -> Payment:
    """With no names: all who have finished and await review, whether excluded or not."""
    credential, one = credential_for(study, user), require_recruitment(study)
    with client_with(credential) as client:
        read(client, one)
        everyone = review(study)
        rows = named(everyone, names) if names else [row for row in everyone if row.is_due]
        doubtful = [] if names else _doubtful(everyone)
        busy = ledger.people_in(ledger.open_payments(one, Kind.APPROVAL))
        waiting = [
            row
            for row in rows
            if row.status == Submission.Status.AWAITING_REVIEW and str(row.submission) not in busy
        ]
        if not (chosen := waiting[:MOST_APPROVALS]):
            who = "None of those" if names else "Nobody who has finished"
            raise InputError(" ".join([f"{who} is waiting to be approved.", *doubtful]))
        amount = client.price(one.reward, len(chosen))
    details = [
        f"Each gets {money(one.reward, one.currency)}, which was set aside with their place."
    ]
    if excluded := sum(
        row.has_finished and row.listener.excluded for row in chosen if row.listener
    ):
        details.append(f"That includes {excluded:,} whose answers are left out of the analysis.")
    details += _remarks(rows, waiting, chosen, "not waiting to be approved") + doubtful
    return _offer(
        one,
        credential,
        details,
        kind=Kind.APPROVAL,
        title=f"Approve {count(len(chosen), 'submission')}",
        amount=amount,
        people={str(row.submission): 0 for row in chosen},
    )


def _doubtful(rows: list[Row]) -> list[str]:
    """Tells of those who await review, and whom approving all finishers would not pay."""
    waiting = Submission.Status.AWAITING_REVIEW
    names = [row.name for row in rows if row.status == waiting and not row.is_due]
    text = f"Left waiting, since Earmark cannot see that they finished: {listing(names)}."
    return [text] if names else []


def to_pay_bonus(
    study: Study, user: User, amount: str, names: Sequence[str] = (), *, again: bool = False
) -> Payment:
    """With no names: all who have finished. Unless `again`, nobody gets a second bonus."""
    credential, one = credential_for(study, user), require_recruitment(study)
    each = read_amount(amount, one.currency)
    with client_with(credential) as client:
        read(client, one)
        rows = review(study)
        rows = named(rows, names) if names else [r for r in rows if r.submission and r.has_finished]
        if again and len(rows) > MOST_BONUSES:
            raise InputError(f"A further bonus can go to {MOST_BONUSES} people at a time.")
        # Prolific also knows of bonuses that were paid on its site, or since a backup was made.
        unpaid = [str(row.submission) for row in rows if again or not row.bonus]
        read(client, one, unpaid[:MOST_BONUSES])
        had = ledger.bonuses_had(one)
        busy = ledger.people_in(ledger.open_payments(one, Kind.BONUS))
        barred = busy | {name for name, total in had.items() if total and not again}
        wanted = [row for row in rows if str(row.submission) not in barred]
        if not (chosen := wanted[:MOST_BONUSES]):
            raise InputError(_why_nobody(rows, busy))
        people = {str(row.submission): had[str(row.submission)] for row in chosen}
        bonus = client.prepare_bonus(one.prolific_id, people, each)
    total = each * len(people)
    if bonus.amount not in (None, total) or bonus.total_amount < total:
        raise InputError("Prolific read the bonuses as another sum than was meant. None was paid.")
    details = [f"The bonuses come to {money(total, one.currency)}, and the rest is fees and tax."]
    if second := sum(map(bool, people.values())):
        details.append(f"For {second:,} of them, it comes on top of an earlier bonus.")
    details += _remarks(rows, wanted, chosen, "given a bonus before")
    who = count(len(people), "person", "people")
    return _offer(
        one,
        credential,
        details,
        kind=Kind.BONUS,
        title=f"Pay {who} a bonus of {money(each, one.currency)}",
        amount=bonus.total_amount,
        people=people,
        terms={"bonus": bonus.id, "each": each},
    )


def _why_nobody(rows: list[Row], busy: set[str]) -> str:
    if not rows:
        return "Nobody has finished yet."
    if any(str(row.submission) in busy for row in rows):
        return "An earlier bonus to them is not settled yet, so no other can be paid."
    return "They have had a bonus already. To pay another, say that it comes on top (`again`)."


def _remarks(asked: list[Row], wanted: list[Row], chosen: list[Row], why_not: str) -> list[str]:
    remarks = []
    if amiss := [str(row.listener or row.submission) for row in chosen if row.mismatch]:
        remarks.append(f"Prolific's records and Earmark's disagree about {listing(amiss)}.")
    if left_out := len(asked) - len(wanted):
        remarks.append(f"{count(left_out, 'other is', 'others are')} left out, as {why_not}.")
    if later := len(wanted) - len(chosen):
        remarks.append(f"Prolific takes no more at once. Do this again for the other {later:,}.")
    return remarks


def check(recruitment: Recruitment, offer: Payment) -> None:
    """Whether it may be carried out as it was shown, by the records just read."""
    if offer.kind == Kind.PUBLISH:
        _check_publishing(recruitment, offer)
    elif not recruitment.is_published:
        raise InputError("The study has not been published on Prolific yet.")
    if "budget" in offer.terms:
        if offer.terms["budget"] < (spent := ledger.committed(recruitment)):
            least = money(spent, recruitment.currency)
            raise InputError(
                f"The study costs {least} as it stands, so the budget must cover that."
            )
        return
    if offer.kind == Kind.APPROVAL:
        waiting = recruitment.submissions.filter(status=Submission.Status.AWAITING_REVIEW)
        now = dict.fromkeys(map(str, waiting), 0)
    else:
        now = ledger.bonuses_had(recruitment)
    busy = ledger.people_in(ledger.open_payments(recruitment, offer.kind))
    if not (offer.people.items() <= now.items() and busy.isdisjoint(offer.people)):
        raise InputError(
            "Some of those people have been paid or have left since that was shown, so nobody "
            "was paid now. Start again to see who is left."
        )
    # The rewards were counted with the places.
    ledger.require_room(recruitment, offer.amount if offer.kind == Kind.BONUS else 0, offer.title)


def _check_publishing(recruitment: Recruitment, offer: Payment) -> None:
    study = recruitment.study
    if recruitment.is_published or ledger.open_payments(recruitment).exists():
        raise InputError("The study has been published on Prolific already.")
    require_state(study, Study.State.OPEN, "published on Prolific")
    if problem := needs.address_problem():
        raise InputError(problem)
    link = recruitment.link
    if link != recruitment.asked.get("link") or needs.leads_elsewhere(link):
        raise InputError("The draft's link is not this study's public one. Draft it again.")
    if needs.missing_codes(recruitment):
        raise InputError("The draft on Prolific lacks one of this study's codes. Draft it again.")
    if recruitment.places > needs.lists_to_fill(study):
        raise InputError("The draft has more places than there are lists to fill. Draft it again.")
    changed = any(offer.terms[name] != getattr(recruitment, name) for name in _PUBLISHED)
    if changed or offer.amount != recruitment.cost:
        raise InputError(
            "The draft has changed since that was shown. Start again, to see its cost."
        )
