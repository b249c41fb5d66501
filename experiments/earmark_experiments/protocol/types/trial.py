"""Trials, and the lists that they are dealt into."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earmark_experiments.protocol.types.stimulus import Stimulus


@dataclass(frozen=True, slots=True)
class Trial:
    """What one question is asked about. A trial need not have audio."""

    #: In playing order, the reference first where the part has one.
    stimuli: tuple[Stimulus, ...] = ()
    #: `test`, `practice` or `check`. Only test trials are analyzed.
    role: str = "test"
    #: The right answer to a practice or check trial.
    expected: str = ""
    #: What each slot is to its part, such as an anchor, where the part tells its slots apart.
    slots: tuple[str, ...] = ()
    #: Its own answers on offer, in the order shown, where they are not the part's.
    labels: tuple[str, ...] = ()


class Step(NamedTuple):
    """A trial at its place in a list."""

    #: Counted from 1 through the whole list.
    position: int
    part: str
    trial: Trial


@dataclass(frozen=True, slots=True)
class PlannedList:
    """Everything that one listener is asked, in order."""

    #: Counted from 1 through the whole study.
    number: int
    #: Empty in a study without groups.
    group: str
    steps: Sequence[Step]
    round: int = 1

    def trials_of(self, part: str) -> list[Trial]:
        return [step.trial for step in self.steps if step.part == part]

    @property
    def checks(self) -> int:
        return sum(step.trial.role == "check" for step in self.steps)
