"""What a study has collected, in one form for real and for simulated listeners."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from earmark_analysis.scoring.outcomes import Outcome
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import DescribesListener
from earmark_experiments.protocol.paradigms.listening import ListeningPart, listed
from earmark_experiments.protocol.rounds.decisions import Decision
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.answers import Response
from earmark_experiments.protocol.types.look import Stopping
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Step


@dataclass(frozen=True)
class ListenerRecord:
    """What is known of one listener, with their answers."""

    listener: str
    group: str
    list: int
    #: Read on demand, so that an export holds one listener's answers at a time.
    responses: Callable[[], Iterable[Response]]
    participant: str = ""
    round: int = 1
    state: str = "finished"
    finished_in_time: bool = True
    outcome: Outcome = Outcome.ANALYZED
    excluded: bool = False
    #: The rules that they broke, or another cause.
    excluded_by: str = ""
    reason: str = ""
    joined_at: str = ""
    finished_at: str = ""
    minutes: float | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, str] = field(default_factory=dict)
    #: The other ids of their panel that they came with, for which nothing is owed.
    other_parameters: Sequence[Mapping[str, str]] = ()
    #: The completion code that they were given.
    code: str = ""
    #: Each one's kind and text.
    flags: Sequence[tuple[str, str]] = ()
    consent: str = ""
    consented_at: str = ""

    def is_analyzed(self, part: Part, response: Response) -> bool:
        kept = self.finished_in_time or (
            isinstance(part, ListeningPart) and part.keeps_unfinished()
        )
        counts = kept and not self.excluded
        return counts and response.in_time and response.step.trial.role == "test"


@dataclass(frozen=True)
class Dataset:
    protocol: Protocol
    stimuli: Sequence[Stimulus]
    records: Sequence[ListenerRecord]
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
    #: One more than the times that listeners were added after results had been seen.
    looks: int = 1
    #: How many channels its clips have.
    channels: frozenset[int] = frozenset()
    #: The depth of the clips that were levelled or resampled, where that is known.
    dithered_bits: int = 0
    #: By part, what was planned when the study opened. None for a draft, whose plan is as it is.
    plans_at_opening: Mapping[str, Mapping[str, Any]] | None = None
    #: Its planned looks, if it may stop early.
    stopping: Stopping | None = None
    #: Questions whose answers are left out, besides free text.
    withheld_questions: frozenset[str] = frozenset()
    #: In anonymous data, the listeners whose records are left out. None in any other.
    screened_out: frozenset[str] | None = None

    @property
    def finishers(self) -> list[ListenerRecord]:
        return [one for one in self.records if one.finished_in_time and not one.excluded]

    def stopping_as_reported(self) -> Stopping | None:
        """With the look that an analysis of these answers is, if none of those taken had them."""
        if self.stopping is None:
            return None
        lists = {one.list for one in self.finishers}
        look = self.stopping.look_between(len(lists), len(self.finishers))
        return self.stopping.after(look) if look else self.stopping

    def after_unplanned_looks(self, shares: Sequence[float]) -> tuple[float, ...]:
        """As the option `looks`, in which a look that was not planned has a share of 1."""
        return (*[1] * (self.looks - 1), *shares)

    def analysis_options(self, part: ListeningPart) -> dict[str, Any]:
        """What any analysis of the part must be given."""
        options, rule = self.protocol.as_analyzed(part).analysis_options(), self.protocol.stop_early
        options = self.public_options(options)
        stopping = self.stopping_as_reported() if rule and rule.part == part.name else None
        if stopping and stopping.shares:
            return options | {"looks": self.after_unplanned_looks(stopping.shares)}
        if self.looks == 1:
            return options
        from earmark_analysis.statistics.looks import read_looks

        own = read_looks(options.get("looks", 1))
        looks = max(self.looks, own) if isinstance(own, int) else self.after_unplanned_looks(own)
        return options | {"looks": looks}

    def public_options(self, options: dict[str, Any]) -> dict[str, Any]:
        """In anonymous data, options name nobody who is left out, and no private question."""
        if self.screened_out is None:
            return options
        public = dict(options)
        if named := options.get("exclude"):
            known = {record.listener for record in self.records}
            kept = [name for name in listed(named) if name not in self.screened_out]
            # An id that was typed there in error is no listener's name.
            public["exclude"] = [name if name in known else "(withheld)" for name in kept]
        private = {f"listener_{name}".casefold() for name in self.hidden_attributes()}
        for key in {"by", "correlate"} & options.keys() if private else ():
            public[key] = [name for name in listed(options[key]) if name.casefold() not in private]
        return public

    def without_ids(self) -> "Dataset":
        """For a report: no participant ids, free text or clock times. See also `anonymized`."""
        ids: dict[str, Any] = {"participant": "", "parameters": {}, "other_parameters": ()}
        records = [replace(r, **ids, code="", joined_at="", finished_at="") for r in self.records]
        return replace(self, records=records, anonymous=True)

    def in_memory(self) -> "Dataset":
        """With every answer read now, for work that goes through them more than once."""
        records = [replace(s, responses=partial(iter, list(s.responses()))) for s in self.records]
        return replace(self, records=records)

    def hidden_attributes(self) -> set[str]:
        parts = self.protocol.parts_with(DescribesListener) if self.anonymous else ()
        return {name for part in parts for name in part.free_text()} | self.withheld_questions
