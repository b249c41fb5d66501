"""Brings Earmark's copy of Prolific's records up to date. It changes nothing on Prolific."""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.availability import UNDER_WAY
from earmark_experiments.apps.prolific.models import (
    Payment,
    Recruitment,
    Submission,
    recruitment_of,
)
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.prolific import ledger, replies
from earmark_experiments.services.prolific.client import Client


def require_recruitment(study: Study) -> Recruitment:
    if recruitment := recruitment_of(study):
        return recruitment
    raise InputError(f"'{study.slug}' has no study on Prolific yet. Draft one first.")


def read(client: Client, recruitment: Recruitment, bonuses_of: Iterable[str] = ()) -> None:
    """The sums of bonuses are read for those submissions, and for any with an unsettled one."""
    recruitment.refresh_from_db()
    began, name = timezone.now(), recruitment.prolific_id
    theirs = client.study(name)
    is_published = theirs.status != Recruitment.Status.UNPUBLISHED
    rows = client.submissions(name) if is_published else []
    unsettled = ledger.people_in(ledger.open_payments(recruitment, Payment.Kind.BONUS))
    bonuses = client.bonuses_of({*bonuses_of, *unsettled})
    priced = _to_be_paid_for(recruitment.study, theirs, Counter(row.status for row in rows))
    is_same = priced == recruitment.priced
    fields = {
        "status": theirs.status,
        "link": theirs.external_study_url,
        "codes": theirs.completion_codes,
        "minutes": theirs.estimated_completion_time,
        "reward": theirs.reward,
        "places": theirs.total_available_places,
        "screen_out_reward": theirs.screen_out.fixed_screen_out_reward,
        "slots": theirs.screen_out.slots,
        "priced": priced,
        "cost": recruitment.cost if is_same else sum(client.price(*pair) for pair in priced),
        "bonuses": client.cost_of_bonuses(name) if is_published else 0,
        "read_at": began,
        "error": "",
    }
    with locked(recruitment.study_id):
        # Otherwise a slow reading could undo a later one, and free money that is spent.
        own = Recruitment.objects.filter(pk=recruitment.pk, prolific_id=name)
        is_newest = own.exclude(read_at__gt=began, read_at__lte=timezone.now()).update(**fields)
        recruitment.refresh_from_db()
        if is_newest:
            _store_submissions(recruitment, rows)
        _store_bonuses(recruitment, bonuses)
        if is_newest:
            _free_lists(recruitment)
            ledger.settle(recruitment)


def _to_be_paid_for(study: Study, theirs: replies.Study, statuses: Counter[str]) -> list[list[int]]:
    """Each reward, with how many may get it. Once it is all over, unused places cost nothing."""
    places = sum(statuses[one] for one in (*Submission.COMPLETED, *Submission.UNDER_WAY))
    slots = statuses[Submission.Status.SCREENED_OUT]
    if not (study.state == Study.State.CLOSED and theirs.status in Recruitment.ENDED):
        places = max(places, theirs.total_available_places)
        slots = max(slots, theirs.screen_out.slots)
    return [[theirs.reward, places], [theirs.screen_out.fixed_screen_out_reward, slots]]


def _store_submissions(recruitment: Recruitment, rows: Iterable[replies.Submission]) -> None:
    stored = recruitment.submissions.values_list("prolific_id", "status", "code")
    known, new = {name: (status, code) for name, status, code in stored}, {}
    for row in rows:
        fields = {"prolific_id": row.id, "status": row.status, "code": row.study_code}
        if row.id not in known:
            who = row.participant_id
            new[row.id] = Submission(recruitment=recruitment, participant=who, **fields)
        elif known[row.id] != (row.status, row.study_code):
            recruitment.submissions.filter(prolific_id=row.id).update(**fields)
    Submission.objects.bulk_create(new.values())


def _store_bonuses(recruitment: Recruitment, bonuses: Mapping[str, int]) -> None:
    """They only grow, so a reading of any age will do."""
    for name, total in bonuses.items():
        recruitment.submissions.filter(prolific_id=name, bonus__lt=total).update(bonus=total)


def _free_lists(recruitment: Recruitment) -> None:
    """Those who have left Prolific's study count as silent. They may still finish."""
    submissions = recruitment.submissions.exclude(participant="")
    present = submissions.filter(status__in=Submission.UNDER_WAY).values("participant")
    gone = submissions.exclude(participant__in=present).values("participant")
    holders = recruitment.study.listeners.filter(UNDER_WAY, seen_at__isnull=False)
    holders.filter(participant__in=gone).update(seen_at=None)
