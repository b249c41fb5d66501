"""Who holds a list, and which list goes to the next arrival."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from earmark_experiments.apps.listening.models import Listener, TrialList
from earmark_experiments.apps.stopping.models import next_look, stopping_of
from earmark_experiments.apps.studies.models import Study

FINISHED = Q(state=Listener.State.FINISHED, excluded=False)
UNDER_WAY = Q(state__in=[Listener.State.LISTENING, Listener.State.INVITED], excluded=False)
#: An invitation that has been cancelled has no code.
HAS_INVITATION = Q(invited=True) & ~Q(return_key="")
#: How long a listener who has answered nothing can keep others out.
FIRST_ANSWER_WITHIN = timedelta(minutes=5)
#: This many who never answered in the last hour are taken for a script.
MANY_UNANSWERED = 20


def idle_since(study: Study) -> datetime:
    return timezone.now() - timedelta(minutes=study.protocol.idle_minutes)


def at_work(study: Study) -> Q:
    return UNDER_WAY & (Q(seen_at__gt=idle_since(study)) | HAS_INVITATION)


def current_round(study: Study) -> int:
    if study.protocol.rounds is None:
        return 1
    return int(study.lists.aggregate(last=Max("round", default=1))["last"])


def rounds_to_come(study: Study) -> int:
    return study.protocol.rounds.count - current_round(study) if study.protocol.rounds else 0


def _lists_without(study: Study, holder: Q) -> QuerySet[TrialList]:
    """Of the current round. A hole in an earlier one stays, since that round has been decided.

    Lists that are held back until after the next look are left out.
    """
    # Not NOT EXISTS: until its statistics catch up with a launch, PostgreSQL would run that as a
    # loop over every list and listener.
    held = study.listeners.filter(holder).values("trial_list")
    lists = study.lists.filter(round=current_round(study)).exclude(pk__in=held)
    return lists.filter(number__lte=released) if (released := next_look(study)) else lists


def unfinished_lists(study: Study) -> QuerySet[TrialList]:
    return _lists_without(study, FINISHED)


def is_between_rounds(study: Study) -> bool:
    return rounds_to_come(study) > 0 and not unfinished_lists(study).exists()


def is_look_due(study: Study) -> bool:
    return next_look(study) is not None and not unfinished_lists(study).exists()


def holds_lists_back(study: Study) -> bool:
    stopping = stopping_of(study)
    return stopping is not None and len(stopping.to_come) > 1


def free_list(study: Study) -> TrialList | None:
    """The first list that nobody has finished or is at work on.

    Taking the first fills holes before new lists, so the design is as whole as it can be
    whenever the study closes. Lists alternate between groups, so those fill evenly too.
    """
    return _lists_without(study, FINISHED | at_work(study)).first()


def list_to_share(study: Study) -> TrialList | None:
    """With no list free: the one that has been silent longest, of those that may be doubled."""
    holders = FINISHED | (UNDER_WAY & HAS_INVITATION)
    if not study.protocol.overbooks:
        now = timezone.now()
        overdue = now - FIRST_ANSWER_WITHIN
        unanswered = study.listeners.filter(
            UNDER_WAY, has_answered=False, joined_at__range=(now - timedelta(hours=1), overdue)
        )
        holders |= at_work(study) & Q(has_answered=True)
        # Otherwise a script that keeps joining would always have a fresh claim on every list.
        if unanswered.count() < min(MANY_UNANSWERED, 2 * study.lists.count()):
            holders |= at_work(study) & Q(joined_at__gt=overdue)
    last_seen = Listener.objects.filter(UNDER_WAY, trial_list=OuterRef("pk")).order_by("-seen_at")
    silent_since = Subquery(last_seen.values("seen_at")[:1])
    return _lists_without(study, holders).order_by(silent_since, "number").first()


def has_room(study: Study) -> bool:
    """Whether any list is still to be finished, now or after a round or a look."""
    return rounds_to_come(study) > 0 or holds_lists_back(study) or unfinished_lists(study).exists()


def is_complete(study: Study) -> bool:
    """Whether every list of the last round has a finisher, and everyone else is idle."""
    if next_look(study):
        return False
    return not has_room(study) and not study.listeners.filter(at_work(study)).exists()


@dataclass(frozen=True)
class Tally:
    lists: int
    lists_finished: int
    at_work: int
    dropped_out: int


def tally(study: Study) -> Tally:
    counts = study.listeners.aggregate(
        lists_finished=Count("trial_list", filter=FINISHED, distinct=True),
        at_work=Count("pk", filter=at_work(study)),
        dropped_out=Count("pk", filter=UNDER_WAY & ~at_work(study)),
    )
    return Tally(lists=study.lists.count(), **counts)
