"""Stores planned lists in pages, and reads them back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from django.db import connection

from earmark_experiments.apps.listening.models import Page, TrialList
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import PlannedList, Step, Trial

STEPS_A_PAGE = 100
MOST_TRIALS_SHARED = 20_000
# The ORM would take longer to build this than the database takes to answer it.
_PAGES = f'SELECT steps FROM {Page._meta.db_table} WHERE trial_list_id = %s ORDER BY "index"'


class StoredStep(NamedTuple):
    #: Indexes into the protocol's parts, and into the study's stimuli in their stored order.
    part: int
    stimuli: Sequence[int]
    role: str
    expected: str
    slots: Sequence[str] = ()
    labels: Sequence[str] = ()

    def as_trial(self, stimuli: Sequence[Stimulus]) -> Trial:
        clips = tuple(map(stimuli.__getitem__, self.stimuli))
        return Trial(clips, self.role, self.expected, tuple(self.slots), tuple(self.labels))


@dataclass(frozen=True)
class PackedList:
    row: TrialList
    pages: list[str]


def pack_lists(
    lists: Iterable[PlannedList], protocol: Protocol, stimuli: Sequence[Stimulus]
) -> list[PackedList]:
    parts = {part.name: index for index, part in enumerate(protocol.parts)}
    clips = {clip.file: index for index, clip in enumerate(stimuli)}

    def pack(steps: Sequence[Step]) -> str:
        stored = [
            (
                parts[s.part],
                [clips[c.file] for c in s.trial.stimuli],
                s.trial.role,
                s.trial.expected,
                *([s.trial.slots] if s.trial.slots or s.trial.labels else []),
                *([s.trial.labels] if s.trial.labels else []),
            )
            for s in steps
        ]
        return json.dumps(stored, separators=(",", ":"))

    return [
        PackedList(
            TrialList(
                number=planned.number,
                group=planned.group,
                round=planned.round,
                length=len(planned.steps),
            ),
            [
                pack(planned.steps[start : start + STEPS_A_PAGE])
                for start in range(0, len(planned.steps), STEPS_A_PAGE)
            ],
        )
        for planned in lists
    ]


def save_lists(study: Study | None, lists: Sequence[PackedList]) -> None:
    for packed in lists:
        packed.row.study = study
    TrialList.objects.bulk_create(packed.row for packed in lists)
    Page.objects.bulk_create(
        (
            Page(trial_list=packed.row, index=index, steps=steps)
            for packed in lists
            for index, steps in enumerate(packed.pages)
        ),
        batch_size=300,
    )


def read_page(list_id: int, index: int) -> list[StoredStep]:
    page = Page.objects.get(trial_list_id=list_id, index=index)
    return [StoredStep(*step) for step in json.loads(page.steps)]


def read_steps(list_id: int, protocol: Protocol, stimuli: Sequence[Stimulus]) -> Iterator[Step]:
    return iter(ListReader(protocol, stimuli).steps(list_id))


class ListReader:
    """Reads many lists of one study. A trial that recurs is made once, and is the same object."""

    def __init__(self, protocol: Protocol, stimuli: Sequence[Stimulus]) -> None:
        self._names = [part.name for part in protocol.parts]
        self._trial = lru_cache(MOST_TRIALS_SHARED)(lambda *s: StoredStep(*s).as_trial(stimuli))

    def steps(self, list_id: int) -> list[Step]:
        with connection.cursor() as cursor:
            cursor.execute(_PAGES, [list_id])
            stored = chain.from_iterable(json.loads(page) for (page,) in cursor.fetchall())
        names, trial = self._names, self._trial
        return [
            Step(position, names[part], trial(part, tuple(clips), role, right, *map(tuple, more)))
            for position, (part, clips, role, right, *more) in enumerate(stored, start=1)
        ]
