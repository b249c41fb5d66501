"""Stores planned lists in pages, and reads them back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earmark_experiments.apps.listening.models import Page, TrialList
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import PlannedList, Step, Trial

STEPS_A_PAGE = 100


class StoredStep(NamedTuple):
    #: Indexes into the protocol's parts, and into the study's stimuli in their stored order.
    part: int
    stimuli: list[int]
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
    return _unpack(Page.objects.get(trial_list_id=list_id, index=index))


def read_steps(list_id: int, protocol: Protocol, stimuli: Sequence[Stimulus]) -> Iterator[Step]:
    pages = Page.objects.filter(trial_list_id=list_id).order_by("index")
    stored = (step for page in pages for step in _unpack(page))
    for position, step in enumerate(stored, start=1):
        yield Step(position, protocol.parts[step.part].name, step.as_trial(stimuli))


def _unpack(page: Page) -> list[StoredStep]:
    return [StoredStep(*step) for step in json.loads(page.steps)]
