"""Each pair of conditions once."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, islice, permutations
from random import Random
from typing import ClassVar, Literal

from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.designs.crossed import Crossed
from earmark_experiments.protocol.designs.dealing.cells import Cells, Key
from earmark_experiments.protocol.designs.dealing.items import ItemDealer, Slot, partners
from earmark_experiments.protocol.designs.dealing.pairing import (
    pair_subsets,
    refuse_too_many,
    round_robin,
)
from earmark_experiments.protocol.designs.dealing.subsets import lists_to_cover, shuffled
from earmark_experiments.protocol.designs.tally import (
    ALL_LISTS,
    EACH_LIST,
    Tally,
    clip_tally,
    one_family,
)
from earmark_experiments.protocol.types.tense import Tense, past


class AllPairs(Crossed):
    """Each listener hears each pair of conditions once."""

    type: Literal["all-pairs"] = "all-pairs"
    self_pairs: bool = False
    """Should each condition also be paired with itself?"""
    items: Literal["same", "different"] = "same"
    """Do the two clips of a trial say the same?

    `same`: Yes, the same
    `different`: No, something different
    """

    clips: ClassVar[int | None] = 2

    def needs_every_cell(self) -> bool:
        return self.items == "same"

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        cells = self.cells(material)
        dealer = self._item_dealer(cells, rng)
        conditions = shuffled(cells.sources, rng)
        pairs = round_robin(len(conditions), self_pairs=self.self_pairs)
        strata = [cells.source_strata[condition] for condition in conditions]
        length = self.list_length(len(pairs))
        # Whole lists hold the same pairs, so their items can rotate, which is exactly even.
        turns = len(cells.items) if length == len(pairs) else 1
        dealt: Counter[tuple[int, int]] = Counter()
        for subset in pair_subsets(pairs, length, strata, rng):
            sources = [(conditions[first], conditions[second]) for first, second in subset]
            trials = [self._slots(*pair) for pair in sources]
            slots = list(dict.fromkeys(slot for trial in trials for slot in trial))
            dealer.fill(slots)
            for _ in islice(dealer.rotations(slots), turns):
                dealt.update(subset)
                yield cells.clips(
                    [
                        [(first, one.item), (second, other.item)][:: 1 if dealt[pair] % 2 else -1]
                        for pair, (first, second), (one, other) in zip(
                            subset, sources, trials, strict=True
                        )
                    ]
                )

    def _item_dealer(self, cells: Cells, rng: Random) -> ItemDealer:
        self.require_two_conditions(cells)
        refuse_too_many(self.condition, len(cells.sources))
        if self.items == "same":
            cells.require_all()
        pools = cells.pools()
        dealer = ItemDealer(cells, pools, rng)
        if self.items == "different":
            for pair in self._pairs(cells.sources):
                dealer.require_two_items(*pair)
        return dealer

    def _pairs(self, conditions: Sequence[Key]) -> Iterator[tuple[Key, Key]]:
        if self.self_pairs:
            return combinations_with_replacement(conditions, 2)
        return combinations(conditions, 2)

    def _slots(self, first: Key, second: Key) -> tuple[Slot, Slot]:
        if self.items == "different":
            return partners(Slot(first, first), Slot(second, second))
        shared = Slot(first, frozenset((first, second)))
        return shared, shared

    def set_size(self, material: Material) -> int:
        pairs = sum(1 for _ in self._pairs(self.cells(material).sources))
        return lists_to_cover(2 * pairs, self.list_length(pairs))

    def tallies(self, material: Material) -> list[Tally]:
        cells, stimuli, name = self.cells(material), material.stimuli, self.condition
        pools = cells.pools()
        slots = slice(1 if self.items == "same" else None)

        def ordered(trials: Sequence[Clips]) -> Iterator[tuple[Key, Key]]:
            return (((first[name],), (second[name],)) for first, second in trials)

        def unordered(trials: Sequence[Clips]) -> Iterator[Hashable]:
            return (tuple(sorted(pair)) for pair in ordered(trials))

        pairs = one_family(self._pairs(cells.sources))
        return [
            clip_tally(name, EACH_LIST, stimuli, self.condition_of),
            Tally(f"{name} pair", EACH_LIST, pairs, unordered),
            clip_tally(
                self.item_name,
                EACH_LIST,
                stimuli,
                self.item_of,
                lambda clip: pools[(clip[name],)][0],
                slots=slots,
            ),
            *self.spread_tallies(material, slots),
            Tally(f"{name} pair", ALL_LISTS, pairs, unordered),
            Tally(
                f"{name} pair in each order",
                ALL_LISTS,
                one_family(permutations(cells.sources, 2)),
                ordered,
            ),
        ]

    def describe(self, tense: Tense = past) -> str:
        itself = " and with itself" if self.self_pairs else ""
        items = "the same" if self.items == "same" else "a different"
        return (
            f"Each {self.condition} {tense('was')} paired once with every other{itself}, with "
            f"{items} {self.item_name} in the two clips, whose order {tense('was')} balanced "
            "between listeners." + self.describe_share(tense)
        )
