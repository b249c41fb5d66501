"""Stores lists a few at a time as they are drawn, and gives them to their study all at once.

Storing millions of steps in one transaction would hold up every answer on SQLite for seconds.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.apps.jobs.leftovers import PATIENCE
from earmark_experiments.apps.listening.lists import STEPS_A_PAGE, pack_lists, save_lists
from earmark_experiments.apps.listening.models import TrialList
from earmark_experiments.apps.studies.locking import write_turn
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import PlannedList

STEPS_A_TRANSACTION = 20_000
_PAUSE_SECONDS = 0.03

T = TypeVar("T")


@dataclass
class DrawnLists:
    at: datetime
    count: int = 0

    @property
    def waiting(self) -> QuerySet[TrialList]:
        return TrialList.objects.filter(study=None, drawn_at=self.at)

    def give_to(self, study: Study) -> None:
        """Call it with the study's lock."""
        if self.waiting.update(study=study) != self.count:
            raise InputError("Drawing the lists was disturbed, and nothing changed. Try again.")


@contextmanager
def drawn(
    lists: Iterable[PlannedList], protocol: Protocol, stimuli: Sequence[Stimulus]
) -> Iterator[DrawnLists]:
    """They are removed again unless they are given to a study."""
    stored = DrawnLists(timezone.now())
    try:
        for batch in _batches(lists, lambda planned: len(planned.steps)):
            packed = pack_lists(batch, protocol, stimuli)
            for one in packed:
                one.row.drawn_at = stored.at
            with write_turn(), transaction.atomic():
                save_lists(None, packed)
            stored.count += len(packed)
        yield stored
    finally:
        _remove(stored.waiting)


def sweep_drawn_lists() -> None:
    """Removes those that a killed process left."""
    _remove(TrialList.objects.filter(study=None, drawn_at__lt=timezone.now() - PATIENCE))


def _remove(lists: QuerySet[TrialList]) -> None:
    for batch in _batches(lists.values_list("pk", "length"), lambda row: row[1]):
        with write_turn(), transaction.atomic():
            lists.filter(pk__in=[pk for pk, _ in batch]).delete()
        # Another process that waits to write only looks now and then.
        time.sleep(_PAUSE_SECONDS)


def _batches(lists: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    batch, steps = [], 0
    for one in lists:
        batch.append(one)
        # Even a short list takes a row and a page.
        steps += max(length(one), STEPS_A_PAGE)
        if steps >= STEPS_A_TRANSACTION:
            yield batch
            batch, steps = [], 0
    if batch:
        yield batch
