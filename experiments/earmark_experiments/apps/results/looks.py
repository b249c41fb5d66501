"""Counts how often listeners were added after someone had seen the results.

Looking and adding until a result is significant raises false alarms, so the tests allow for it.
"""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db.models import Max, Q
from django.utils import timezone

from earmark_experiments.apps.listening.models import Answer
from earmark_experiments.apps.studies.models import Event, Study

_TOP_UPS = (Event.Kind.LISTENERS_ADDED, Event.Kind.REOPENED)
_READINGS = (Event.Kind.EXPORTED, Event.Kind.VIEWED)
#: For so long, going back to a report is still the same reading of it.
SITTING = timedelta(hours=8)
_NEVER = datetime.max.replace(tzinfo=UTC)


class Looks(NamedTuple):
    #: The look that a report would be now, from 1.
    number: int
    #: Whether results have been seen since the last top-up.
    pending: bool


def note_look(study: Study, kind: Event.Kind, text: str, by: str) -> None:
    """Log that someone was shown what the study's answers say, if it has any."""
    study.events.create(kind=kind, text=text, by=by, showed_results=_has_answers(study))


def note_reading(study: Study, text: str, by: str, *, is_look: bool = True) -> None:
    """Log one line for all the files of a report that someone opens in a sitting.

    Any other event ends the sitting, so a look after a top-up is always logged.
    """
    showed = is_look and _has_answers(study)
    line = {"kind": Event.Kind.EXPORTED, "text": text, "by": by, "showed_results": showed}
    last = study.events.exclude(kind__in=_READINGS).aggregate(id=Max("id", default=0))["id"]
    if not study.events.filter(id__gt=last, at__gt=timezone.now() - SITTING, **line).exists():
        study.events.create(**line)


def _has_answers(study: Study) -> bool:
    return Answer.objects.filter(listener__study=study).exists()


def looks_at(study: Study) -> Looks:
    bearing = Q(showed_results=True) | Q(kind__in=[*_TOP_UPS, Event.Kind.ADVANCED])
    top_ups: list[datetime] = []
    seen = False
    first, last = _span_of_planned_looks(study)
    for kind, at in study.events.filter(bearing).values_list("kind", "at"):
        if kind == Event.Kind.ADVANCED:
            # The findings rest on the last round alone.
            top_ups, seen = [], False
        elif kind not in _TOP_UPS:
            seen = True
        elif seen and not first <= at < last:
            top_ups.append(at)
            seen = False
    # One that brought no answers before the next left the results as they were.
    answers = Answer.objects.filter(listener__study=study)
    ends = [Q(received_at__lte=end) for end in top_ups[1:]] + [Q()]
    spans = zip(top_ups, ends, strict=False)
    number = 1 + sum(answers.filter(end, received_at__gt=at).exists() for at, end in spans)
    return Looks(number, seen and not first < last == _NEVER)


def _span_of_planned_looks(study: Study) -> tuple[datetime, datetime]:
    """In a study that may stop early, going on from one look to the next is already allowed for."""
    times = study.looks.values_list("taken_at", flat=True) if study.protocol.stop_early else ()
    taken = [at or _NEVER for at in times] or [_NEVER]
    return min(taken), max(taken)
