"""How far a study has come, in a number of queries that does not grow with it."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from earmark_analysis.scoring.outcomes import EXCLUDED, KEPT, Outcome
from earmark_experiments.apps.listening.availability import FINISHED, tally
from earmark_experiments.apps.listening.models import Answer, Listener, TrialList
from earmark_experiments.apps.listening.roster import minutes_taken
from earmark_experiments.apps.rounds.models import StoredDecision
from earmark_experiments.apps.studies.models import Study


@dataclass(frozen=True)
class StudyProgress:
    lists: int
    lists_finished: int
    #: Those who hold a list, and have not begun it.
    invited: int
    at_work: int
    dropped_out: int
    withdrew: int
    ineligible: int
    #: By a rule or by hand.
    excluded: int
    #: Those who finished, and are not excluded.
    finished: int
    flagged: int
    answers: int
    #: Of those who finished.
    median_minutes: float | None


def progress_of(study: Study) -> StudyProgress:
    listeners = list(study.listeners.all())
    minutes = [taken for one in listeners if (taken := minutes_taken(one)) is not None]
    counts, outcomes = tally(study), Counter(one.outcome for one in listeners)
    invited = sum(one.state == Listener.State.INVITED and not one.excluded for one in listeners)
    return StudyProgress(
        lists=counts.lists,
        lists_finished=counts.lists_finished,
        invited=invited,
        at_work=counts.at_work - invited,
        dropped_out=counts.dropped_out,
        withdrew=outcomes[Outcome.WITHDREW],
        ineligible=outcomes[Outcome.INELIGIBLE],
        excluded=sum(outcomes[one] for one in EXCLUDED),
        finished=sum(outcomes[one] for one in KEPT),
        flagged=sum(bool(one.flags) for one in listeners),
        answers=Answer.objects.filter(listener__study=study).count(),
        median_minutes=median(minutes) if minutes else None,
    )


def with_list_counts(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Adds the current `round`, and its `list_count` and `finished_count`."""
    of_study = {"study": OuterRef("pk")}
    finishers = Listener.objects.filter(FINISHED, **of_study, trial_list__round=OuterRef("round"))
    # A join to the lists would count the finishers again for every list.
    lists = TrialList.objects.filter(**of_study, round=OuterRef("round"))
    decided = _counted(StoredDecision.objects.filter(**of_study), "pk")
    return studies.annotate(round=decided + 1).annotate(
        list_count=_counted(lists, "pk"), finished_count=_counted(finishers, "trial_list")
    )


def _counted(rows: QuerySet[Any], field: str) -> Coalesce:
    counts = rows.order_by().values("study").annotate(n=Count(field, distinct=True))
    return Coalesce(Subquery(counts.values("n")), 0)
