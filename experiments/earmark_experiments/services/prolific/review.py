"""Sets each submission beside its listener, and says where the two disagree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from earmark_analysis.errors import InputError, listing
from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.listening.roster import minutes_taken, roster
from earmark_experiments.apps.prolific.models import (
    Payment,
    Recruitment,
    Submission,
    recruitment_of,
)
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.prolific import ledger
from earmark_experiments.services.prolific.money import plain, read_amount

Status = Submission.Status
#: Of one person's submissions, their work counts for the weightiest, and then for the latest.
_WEIGHTS: dict[str, int] = {
    Status.APPROVED: 3,
    Status.PARTIALLY_APPROVED: 3,
    Status.SCREENED_OUT: 2,
    Status.AWAITING_REVIEW: 1,
}
#: By kind, what is amiss and what to do about it.
MISMATCHES = {
    "code-without-answers": "They gave Prolific a code, but have not finished here.",
    "answers-without-submission": "They answered here, but have no submission in this study.",
    "finished-but-not-submitted": "They finished here, but Prolific will not pay this submission. "
    "Approve it on Prolific's site, or pay the reward as a bonus.",
    "paid-as-a-bonus": "Prolific did not pay this submission, but their bonuses come to the "
    "reward. Approving it too would pay them twice.",
    "screened-out-but-unpaid": "They were screened out here, but Prolific has not paid them for "
    "that. A bonus can. Approving pays the whole reward.",
    "wrong-code": "The code that they gave Prolific is not the one that they got here.",
    "another-study": "Their answers count for another study on Prolific.",
    "erased": "Their answers were erased, so Earmark cannot tell whether they finished. To pay "
    "them, choose this submission yourself.",
}


@dataclass(frozen=True)
class Row:
    """One of the two may be missing."""

    submission: Submission | None
    listener: Listener | None
    mismatch: str = ""
    #: The sum of their bonuses, with any that may have been paid.
    bonus: int = 0

    @property
    def participant(self) -> str:
        either = self.submission or self.listener
        return either.participant if either else ""

    @property
    def name(self) -> str:
        """What to call them in a command. An erased participant has only their submission."""
        return self.participant or str(self.submission)

    @property
    def status(self) -> str:
        return self.submission.status if self.submission else ""

    @property
    def minutes(self) -> float | None:
        return minutes_taken(self.listener) if self.listener else None

    @property
    def mismatch_text(self) -> str:
        return MISMATCHES.get(self.mismatch, "")

    @property
    def has_finished(self) -> bool:
        """For this study, and not rejected there. Exclusion is no reason not to pay."""
        is_elsewhere = self.mismatch in ("another-study", "answers-without-submission")
        return _has_finished(self.listener) and not is_elsewhere and self.status != Status.REJECTED

    @property
    def is_due(self) -> bool:
        return self.has_finished and self.status == Status.AWAITING_REVIEW


def _has_finished(listener: Listener | None) -> bool:
    return listener is not None and listener.ending in ("finished", "excluded")


def review(study: Study) -> list[Row]:
    """Prolific's submissions in its own order, and then the listeners who have none."""
    listeners = {one.participant: one for one in roster(study) if one.participant and one.joined_at}
    recruitment = recruitment_of(study)
    if recruitment is None or not recruitment.is_published:
        return [Row(None, one) for one in listeners.values()]
    had = ledger.bonuses_had(recruitment)
    rows, submissions = [], list(recruitment.submissions.all())
    ranked = sorted(submissions, key=lambda one: _WEIGHTS.get(one.status, 0))
    counting = {one.participant: one for one in ranked}
    for submission in submissions:
        counts = counting[submission.participant] == submission
        listener = listeners.get(submission.participant) if counts else None
        bonus = had.get(submission.prolific_id, 0)
        mismatch = _mismatch(submission, listener, recruitment, bonus)
        rows.append(Row(submission, listener, mismatch, bonus))
    known = {row.participant for row in rows}
    for name, one in listeners.items():
        if name not in known:
            # Prolific cannot have told of someone who came since it was last asked.
            is_old = one.joined_at and recruitment.read_at and one.joined_at < recruitment.read_at
            is_amiss = is_old and not one.invited and (one.has_answered or one.ending)
            rows.append(Row(None, one, "answers-without-submission" if is_amiss else ""))
    return rows


def _mismatch(
    submission: Submission, listener: Listener | None, recruitment: Recruitment, bonus: int
) -> str:
    status, ending = submission.status, listener.ending if listener else ""
    if not submission.participant:
        return "erased" if status == Status.AWAITING_REVIEW else ""
    if status in Submission.UNDER_WAY:
        return ""
    study = recruitment.prolific_id
    if listener and ending and listener.parameters.get("STUDY_ID", study) != study:
        return "another-study"
    if ending == "screened_out":
        is_paid = bonus or status in (Status.SCREENED_OUT, Status.APPROVED)
        return "" if is_paid else "screened-out-but-unpaid"
    if listener is None or not _has_finished(listener):
        has_claimed = status in (*Submission.COMPLETED, Status.SCREENED_OUT)
        return "code-without-answers" if has_claimed else ""
    if status not in Submission.COMPLETED:
        return "paid-as-a-bonus" if bonus >= recruitment.reward else "finished-but-not-submitted"
    return "" if submission.code == listener.code else "wrong-code"


def named(rows: Iterable[Row], names: Sequence[str]) -> list[Row]:
    """By a submission's id, a participant's id, or as in L007. Naming one twice is naming them."""
    by_name = {
        str(name): row
        for row in sorted(rows, key=lambda row: row.listener is not None)
        if row.submission
        for name in (row.listener, row.participant, row.submission)
        if name
    }
    if unknown := [name[:40] for name in names if name not in by_name]:
        raise InputError(f"This study has no submission on Prolific for {listing(unknown)}.")
    return list({id(by_name[name]): by_name[name] for name in names}.values())


def people_paid_by(payment: Payment) -> list[Row]:
    return named(review(payment.recruitment.study), list(payment.people)) if payment.people else []


@dataclass(frozen=True)
class Lists:
    """What Prolific's own forms for approving and for bonuses take, a line for each person."""

    approve: list[str]
    bonuses: list[str]
    #: Listeners whose id is not like Prolific's, as in L007.
    left_out: list[str]


def lists_to_paste(study: Study, *, bonus: str = "", screened_out: str = "") -> Lists:
    """Anyone whom Earmark knows to have been paid is left out."""
    recruitment = recruitment_of(study)
    currency = recruitment.currency if recruitment else ""
    ended = [row for row in review(study) if row.listener and row.listener.ending]
    # An id comes from the link, and one with a comma or a break in it would forge a line.
    rows = [row for row in ended if row.participant.isalnum()]
    odd = [str(row.listener) for row in ended if not row.participant.isalnum()]
    finishers = [row for row in rows if row.has_finished]
    turned_away = [
        row
        for row in rows
        if row.listener
        and row.listener.ending == "screened_out"
        and row.status not in (Status.SCREENED_OUT, Status.APPROVED)
    ]

    def lines(chosen: list[Row], typed: str) -> list[str]:
        if not typed:
            return []
        amount = plain(read_amount(typed, currency))
        return [f"{row.participant},{amount}" for row in chosen if not row.bonus]

    paid = (Status.APPROVED, Status.PARTIALLY_APPROVED)
    unpaid = [r for r in finishers if r.status not in paid and r.mismatch != "paid-as-a-bonus"]
    approve = [row.participant for row in unpaid]
    return Lists(approve, lines(finishers, bonus) + lines(turned_away, screened_out), odd)
