"""Which conditions compete, and the lists of each round. Needs no database."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.protocol.designs.base import TooFewTrialsError
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.lineup import Lineup
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.planning.stopping import check_stopping
from earmark_experiments.protocol.rounds.decisions import Decision
from earmark_experiments.protocol.rounds.rules import built_in_anchors, require_rankable
from earmark_experiments.protocol.study.by_attributes import check_by
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.locations import at
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import PlannedList


@dataclass(frozen=True)
class Contest:
    """One ranking: that of a group, or of all groups where the analysis pools them."""

    name: str
    groups: Sequence[str]
    #: From the one with the fewest clips to the one with the most.
    contenders: Sequence[str]
    anchors: Sequence[str]


class Cascade:
    """Making one checks the study's `rounds` against its stimuli."""

    def __init__(self, protocol: Protocol, stimuli: Sequence[Stimulus]) -> None:
        if protocol.rounds is None:
            raise InputError(f"'{protocol.slug}' has no rounds.")
        self.protocol, self.rounds, self.stimuli = protocol, protocol.rounds, stimuli
        with naming("rounds"):
            self.part = require_rankable(protocol, self.rounds.part)
            self.contests = contests_of(protocol, stimuli, self.part, self.rounds.anchors)
            for contest in self.contests:
                self._check(contest)

    def _check(self, contest: Contest) -> None:
        where = f" in group '{contest.name}'" if contest.name else ""
        contenders, keep = len(contest.contenders), self.rounds.keep
        if keep[0] >= contenders:
            raise InputError(
                f"keep begins with {keep[0]}, and only {contenders} conditions compete{where} "
                f"({listing(contest.contenders)}). Keep fewer."
            )
        if keep[-1] + len(contest.anchors) < 2:
            raise InputError(f"the last round{where} compares nothing. Keep 2, or name an anchor.")
        trials = self.part.design.per_listener
        conditions = contenders + len(contest.anchors)
        if trials and self.part.clips and trials * self.protocol.listeners < conditions:
            raise InputError(
                f"round 1 has too few trials{where} to play all {conditions} conditions. "
                "Raise `listeners` or `per_listener`."
            )

    def lineup_after(self, decision: Decision) -> Lineup:
        return self._lineup(decision.round + 1, [decision.survivors(c.name) for c in self.contests])

    def foreseen(self) -> Iterator[Lineup]:
        """The later rounds, should the conditions with the fewest clips go on."""
        for number, keep in enumerate(self.rounds.keep, start=2):
            yield self._lineup(number, [contest.contenders[:keep] for contest in self.contests])

    def _lineup(self, number: int, survivors: Sequence[Sequence[str]]) -> Lineup:
        conditions = {
            group: {*names, *contest.anchors}
            for contest, names in zip(self.contests, survivors, strict=True)
            for group in contest.groups
        }
        return Lineup(number, self.part.name, conditions)

    def plan(self, lineup: Lineup) -> Plan:
        """Where fewer trials are left than `per_listener`, a list holds them all."""
        protocol = self.protocol
        with naming(f"rounds: round {lineup.round}"):
            while True:
                try:
                    return Plan(protocol, self.stimuli, lineup)
                except TooFewTrialsError as error:
                    protocol = self._with_per_listener(error.trials)

    def _with_per_listener(self, trials: int) -> Protocol:
        design = self.part.design.model_copy(update={"per_listener": trials})
        shorter = self.part.model_copy(update={"design": design})
        parts = tuple(shorter if part is self.part else part for part in self.protocol.parts)
        return self.protocol.model_copy(update={"parts": parts})


def contests_of(
    protocol: Protocol, stimuli: Sequence[Stimulus], part: ListeningPart, named: Sequence[str]
) -> list[Contest]:
    contests = []
    for group, material in Stock(protocol, stimuli).materials(part).items():
        clips = Counter(part.role("system", clip) for clip in material.stimuli)
        if "" in clips:
            raise InputError("some clips have no condition. Fill it in, or leave them out.")
        anchors = {*named, *built_in_anchors(part, material.stimuli)} & set(clips)
        contenders = sorted(set(clips) - anchors, key=lambda name: (clips[name], name))
        contests.append(Contest(group, [group], contenders, sorted(anchors)))
    known = sorted({name for one in contests for name in (*one.contenders, *one.anchors)})
    for anchor in named:
        if anchor not in known:
            raise InputError(
                f"the anchor '{anchor}' is not a condition of part '{part.name}'. "
                f"{suggestion(anchor, known)}"
            )
    if not TypeAdapter(bool).validate_python(part.analysis_options().get("pool_groups", False)):
        return contests
    if len({frozenset((*one.contenders, *one.anchors)) for one in contests}) > 1:
        raise InputError(
            "the groups are pooled but hear different conditions, so their scores make no one "
            "ranking. Remove `pool_groups`."
        )
    return [replace(contests[0], name="", groups=[one.name for one in contests])]


def latest_plan(
    protocol: Protocol, stimuli: Sequence[Stimulus], decisions: Sequence[Decision]
) -> Plan:
    """The plan of the round that these decisions have led to."""
    if not decisions:
        return Plan(protocol, stimuli)
    cascade = Cascade(protocol, stimuli)
    return cascade.plan(cascade.lineup_after(decisions[-1]))


def numbered_after(last: int, lists: Iterator[PlannedList]) -> Iterator[PlannedList]:
    """A list's number is unique in the study, whatever its round."""
    return (replace(planned, number=number) for number, planned in enumerate(lists, last + 1))


def checked_plan(protocol: Protocol, stimuli: Sequence[Stimulus]) -> Plan:
    """The first round's plan. A later round that cannot be dealt is refused now, not mid-study."""
    first = Plan(protocol, stimuli)
    check_stopping(protocol, stimuli, first)
    for number, part in enumerate(protocol.parts):
        if isinstance(part, ListeningPart):
            with naming(f"part '{part.name}'"), at("parts", number):
                check_by(protocol, part, list(stimuli[0].attributes))
                if part.named_in("by"):
                    part.check_by_values(Stock(protocol, stimuli).of_part(part))
    if protocol.rounds:
        with at("rounds"):
            cascade = Cascade(protocol, stimuli)
            for lineup in cascade.foreseen():
                cascade.plan(lineup)
    return first
