"""Deals a study into lists: a pure function of its protocol, stimuli and seed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice
from math import lcm
from random import Random

from earmark_experiments.protocol.designs.base import Material
from earmark_experiments.protocol.designs.dealing.subsets import LARGEST_SET
from earmark_experiments.protocol.designs.dealing.williams import williams_rows
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.lineup import Lineup
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.planning.part_plan import PartPlan
from earmark_experiments.protocol.planning.practice_and_checks import (
    refuse_disputed,
    refuse_unanswerable,
)
from earmark_experiments.protocol.planning.printed_names import check_printed_names
from earmark_experiments.protocol.planning.separation import separated
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.stimulus import Stimulus, require_attribute
from earmark_experiments.protocol.types.trial import PlannedList, Step, Trial

MOST_STEPS = 5_000_000


class Plan:
    """Making one checks the study, and raises InputError if it cannot be dealt.

    It is the plan of the first round, unless a `lineup` says what a later one plays.
    """

    def __init__(
        self, protocol: Protocol, stimuli: Sequence[Stimulus], lineup: Lineup | None = None
    ) -> None:
        stock = Stock(protocol, stimuli, lineup)
        self._round = lineup.round if lineup else 1
        parts = []
        for number, part in enumerate(protocol.parts):
            with naming(f"part '{part.name}'"), at("parts", number):
                if isinstance(part, ListeningPart):
                    parts.append(PartPlan(part, stock, protocol.seed))
                    check_printed_names(part, protocol, stimuli)
                else:
                    part.check(stock.tests)
        refuse_unanswerable(stock)
        refuse_disputed(stock)
        if protocol.separate:
            with naming("separate"), at("separate"):
                require_attribute(stock.stimuli, protocol.separate)
        self._groups = [_GroupPlan(protocol, group, parts) for group in stock.playing]
        self.groups = stock.playing
        #: The lists, in each group, of one balanced set.
        self.set_size = _common_size([group.set_size for group in self._groups])

    def whole_sets(self, per_group: int) -> int:
        """The fewest lists, from so many up, that make whole balanced sets."""
        return per_group + -per_group % self.set_size

    def steps(self, per_group: int) -> int:
        """The most that so many lists for each group hold together."""
        return per_group * sum(group.length for group in self._groups)

    def lists(self, per_group: int) -> Iterator[PlannedList]:
        """The groups' lists in turn. Asking for more never changes the earlier ones."""
        steps = self.steps(1)
        if steps * per_group > MOST_STEPS:
            raise LocatedError(
                f"the lists would hold {steps * per_group:,} trials, and a study may have "
                f"{MOST_STEPS:,}. Ask for at most {MOST_STEPS // steps:,} listeners, or shorten "
                "the lists with `per_listener`.",
                "listeners",
            )
        turns = zip(*(group.lists() for group in self._groups), strict=True)
        return (
            PlannedList(number, self.groups[(number - 1) % len(self.groups)], steps, self._round)
            for number, steps in enumerate(chain.from_iterable(islice(turns, per_group)), 1)
        )


class _GroupPlan:
    def __init__(self, protocol: Protocol, group: str, parts: Sequence[PartPlan]) -> None:
        self._protocol = protocol
        self._parts = [plan for plan in parts if group in plan.materials]
        if parts and not self._parts:
            raise LocatedError(
                f"group '{group}' hears no part. Remove it, or give it clips.", "groups"
            )
        self._turns = [[plan.materials[group] for plan in self._parts]]
        if protocol.separate:
            rng = Random(f"{protocol.seed} {group} separate")
            with naming("separate"), at("separate"):
                listening = [plan.part for plan in self._parts]
                self._turns = separated(listening, self._turns[0], protocol.separate, rng)
        places = len(self._parts)
        balanced = protocol.part_order == "balanced" and places > 0
        self._orders = williams_rows(places) if balanced else [list(range(places))]
        # Dealing the first lists shows whatever cannot be dealt.
        own = sum(len(p.own_trials()) for p in protocol.parts if not isinstance(p, ListeningPart))
        self.length = own + max(self._longest(turn) for turn in range(len(self._turns)))
        sizes = [
            plan.part.design.set_size(material)
            for materials in self._turns
            for plan, material in zip(self._parts, materials, strict=True)
        ]
        self._turn_size = _common_size([*sizes, len(self._orders)])
        self.set_size = self._turn_size * len(self._turns)

    def lists(self) -> Iterator[list[Step]]:
        streams = [self._streams(turn) for turn in range(len(self._turns))]
        for index in count():
            sets = index // self._turn_size
            dealt = [next(lists) for lists in streams[sets % len(streams)]]
            # Each set starts at another order, so that no order keeps to one row of a design.
            order = self._orders[(index + sets) % len(self._orders)]
            yield self._steps([(self._parts[n].part.name, dealt[n]) for n in order])

    def _longest(self, turn: int) -> int:
        length = 0
        streams = self._streams(turn)
        for plan, material, lists in zip(self._parts, self._turns[turn], streams, strict=True):
            design = plan.part.design
            with self._blaming(material), at("design"):
                unlike = design.set_size(material) if design.verbatim else 1
            length += max(map(len, islice(lists, unlike)))
        return length

    def _streams(self, turn: int) -> list[Iterator[list[Trial]]]:
        return [
            self._named_lists(plan, material, turn)
            for plan, material in zip(self._parts, self._turns[turn], strict=True)
        ]

    def _named_lists(self, plan: PartPlan, material: Material, turn: int) -> Iterator[list[Trial]]:
        with self._blaming(material):
            yield from plan.lists(material, turn)

    @contextmanager
    def _blaming(self, material: Material) -> Iterator[None]:
        group = f", group '{material.group}'" if material.group else ""
        share = f", with its share of each {self._protocol.separate}" * (len(self._turns) > 1)
        number = list(self._protocol.parts_by_name).index(material.part)
        with naming(f"part '{material.part}'{group}{share}"), at("parts", number):
            yield

    def _steps(self, dealt: list[tuple[str, list[Trial]]]) -> list[Step]:
        """Dealt parts take each other's places, and the other parts keep theirs."""
        names, waiting = {name for name, _ in dealt}, iter(dealt)
        steps: list[Step] = []
        for part in self._protocol.parts:
            if part.name in names:
                name, trials = next(waiting)
            elif isinstance(part, ListeningPart):
                continue
            else:
                name, trials = part.name, part.own_trials()
            steps += [Step(n, name, trial) for n, trial in enumerate(trials, len(steps) + 1)]
        return steps


def _common_size(sizes: Sequence[int]) -> int:
    """A set that is whole for all, or if that is too large, for the one that needs most."""
    return lcm(*sizes) if lcm(*sizes) <= LARGEST_SET else max(sizes)
