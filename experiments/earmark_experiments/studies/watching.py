"""How far a study has come, in a number of queries that does not grow with it."""

from dataclasses import asdict, dataclass
from statistics import median

from django.db.models import Case, Count, F, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from earmark_experiments.listening.models import Answer, Listener
from earmark_experiments.listening.places import FINISHED, UNDER_WAY, at_work, tally
from earmark_experiments.studies.models import Study


@dataclass(frozen=True)
class Headway:
    lists: int
    lists_finished: int
    at_work: int
    dropped_out: int
    excluded: int
    flagged: int
    answers: int
    #: Of those who finished.
    median_minutes: float | None


def headway(study: Study) -> Headway:
    listeners = list(study.listeners.all())
    minutes = [taken for one in listeners if (taken := minutes_taken(one)) is not None]
    counts = asdict(tally(study))
    return Headway(
        **{name: counts[name] for name in ("lists", "lists_finished", "at_work", "dropped_out")},
        excluded=sum(one.excluded for one in listeners),
        flagged=sum(bool(one.flags) for one in listeners),
        answers=Answer.objects.filter(listener__study=study).count(),
        median_minutes=median(minutes) if minutes else None,
    )


def minutes_taken(listener: Listener) -> float | None:
    if listener.state != Listener.State.FINISHED or not (
        listener.joined_at and listener.finished_at
    ):
        return None
    return (listener.finished_at - listener.joined_at).total_seconds() / 60


def roster(study: Study) -> QuerySet[Listener]:
    """Listeners with `answered`, and with `standing`, which tells drop-outs from those at work."""
    answers = Answer.objects.filter(listener=OuterRef("pk")).values("listener")
    return study.listeners.select_related("trial_list").annotate(
        answered=Coalesce(Subquery(answers.annotate(n=Count("position")).values("n")), 0),
        standing=Case(
            When(UNDER_WAY & ~at_work(study), then=Value("dropped-out")), default=F("state")
        ),
    )


def with_list_counts(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Adds `list_count` and `finished_count`."""
    finishers = Listener.objects.filter(FINISHED, study=OuterRef("pk")).values("study")
    finished = finishers.annotate(n=Count("trial_list", distinct=True)).values("n")
    return studies.annotate(
        list_count=Count("lists"), finished_count=Coalesce(Subquery(finished), 0)
    )
