"""What was collected, in one form for real and for simulated listeners."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from earmark_experiments.paradigms.base import Part
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.rounds.decisions import Decision
from earmark_experiments.vocabulary.answers import Answer
from earmark_experiments.vocabulary.stimulus import Stimulus
from earmark_experiments.vocabulary.trial import Step


class Response(NamedTuple):
    step: Step
    answer: Answer
    rt_ms: float | None = None
    plays: str = ""
    answered_at: str = ""
    #: False when it came over a day after the study closed.
    in_time: bool = True


@dataclass(frozen=True)
class Sitting:
    """One listener's time in the study."""

    listener: str
    group: str
    list: int
    #: Read on demand, so that an export holds one listener's answers at a time.
    responses: Callable[[], Iterator[Response]]
    participant: str = ""
    round: int = 1
    state: str = "finished"
    finished_in_time: bool = True
    excluded: bool = False
    reason: str = ""
    joined_at: str = ""
    finished_at: str = ""
    minutes: float | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, str] = field(default_factory=dict)
    flags: Sequence[str] = ()
    consent: str = ""
    consented_at: str = ""

    def is_analyzed(self, part: Part, response: Response) -> bool:
        counts = not self.excluded and (self.finished_in_time or part.keeps_unfinished())
        return counts and response.in_time and response.step.trial.role == "test"


@dataclass(frozen=True)
class Results:
    protocol: Protocol
    stimuli: Sequence[Stimulus]
    sittings: Sequence[Sitting]
    sample_rate: int
    simulated: bool
    #: What was changed after opening: when, and what.
    changes: Sequence[tuple[str, str]] = ()
    #: Each listener who reported broken audio, and where.
    problems: Sequence[tuple[str, Step]] = ()
    #: Whether what listeners typed about themselves is left out.
    anonymous: bool = False
    #: Who went on from each round that has been followed by another.
    decisions: Sequence[Decision] = ()

    def anonymized(self) -> "Results":
        """Without participant ids, free text, or times that a panel's records could match."""
        sittings = [
            replace(sitting, participant="", parameters={}, joined_at="", finished_at="")
            for sitting in self.sittings
        ]
        return replace(self, sittings=sittings, anonymous=True)

    def in_memory(self) -> "Results":
        """With every answer read now, for work that goes through them more than once."""
        sittings = [replace(s, responses=partial(iter, list(s.responses()))) for s in self.sittings]
        return replace(self, sittings=sittings)

    def hidden_attributes(self) -> set[str]:
        parts = self.protocol.parts if self.anonymous else ()
        return {name for part in parts for name in part.free_text()}
