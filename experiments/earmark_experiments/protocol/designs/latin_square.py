"""Each item once, in conditions that rotate from list to list."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, permutations
from math import lcm
from random import Random
from typing import Literal

from earmark_experiments.protocol.designs.base import Clips, Material, refuse_long_list
from earmark_experiments.protocol.designs.crossed import Crossed
from earmark_experiments.protocol.designs.dealing.cells import Cells, Key
from earmark_experiments.protocol.designs.dealing.subsets import (
    LARGEST_SET,
    grouped,
    lists_to_cover,
    shuffled,
)
from earmark_experiments.protocol.designs.dealing.treatments import treat
from earmark_experiments.protocol.designs.dealing.williams import (
    long_orders,
    rarest_first,
    rows_in_set,
)
from earmark_experiments.protocol.designs.tally import (
    ALL_LISTS,
    EACH_LIST,
    Tally,
    clip_tally,
    one_family,
)
from earmark_experiments.protocol.types.tense import Tense, past

#: How many times the rarest succession the commonest may be.
SUCCESSION_RATIO = 1.5

#: A list's items with the number of each one's condition, and the order of the conditions.
Row = tuple[dict[Key, int], list[int]]


class LatinSquare(Crossed):
    """Each listener hears each item once, and each condition equally often."""

    type: Literal["latin-square"] = "latin-square"

    def lists(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        cells = self.cells(material)
        cells.require_all()
        conditions = shuffled(cells.sources, rng)
        length = self.list_length(len(cells.items))
        refuse_long_list(length * material.repeats)
        orders = long_orders(len(conditions), length, material.repeats, rng)
        rows = self._whole_rows if length == len(cells.items) else self._shared_rows
        for treated, order in rows(cells, orders, rng):
            clips = cells.clips([[(conditions[c], item)] for item, c in treated.items()])
            trials = list(zip(treated.values(), clips, strict=True))
            yield [
                trial
                for start in range(0, len(order), length)
                for trial in _arranged(shuffled(trials, rng), order[start : start + length])
            ]

    def _whole_rows(self, cells: Cells, orders: Iterator[list[int]], rng: Random) -> Iterator[Row]:
        n, length = len(cells.sources), len(cells.items)
        for order in orders:
            # The conditions that the order holds once more than the rest get the spare items.
            cycle = list(dict.fromkeys([*reversed(order[:length]), *range(n)]))
            strata = grouped(shuffled(cells.items, rng), cells.strata.__getitem__)
            items = [item for stratum in strata for item in stratum]
            for shift in shuffled(range(n), rng):
                treated = {item: (cycle[i % n] + shift) % n for i, item in enumerate(items)}
                yield treated, [(condition + shift) % n for condition in order]

    def _shared_rows(self, cells: Cells, orders: Iterator[list[int]], rng: Random) -> Iterator[Row]:
        n = len(cells.sources)
        shifted = ([(c + shift) % n for c in order] for order in orders for shift in range(n))
        follows: Counter[tuple[int, int]] = Counter()
        for block in self.item_blocks(cells, n, rng):
            lists = [[(item, (cells.strata[item],)) for item in items] for items in block]
            for items, treatments in zip(block, treat(lists, n, rng), strict=True):
                order = next(shifted)
                if len(items) % n:
                    # The spare trials' conditions are not those that a square would have.
                    order = rarest_first(treatments, n, len(order) // len(items), follows, rng)
                yield dict(zip(items, treatments, strict=True)), order

    def set_size(self, material: Material) -> int:
        cells = self.cells(material)
        n, items = len(cells.sources), len(cells.items)
        covering = lists_to_cover(n * items, self.list_length(items))
        both = lcm(covering, rows_in_set(n))
        return both if both <= LARGEST_SET else covering

    def order_key(self, clips: Clips) -> Hashable:
        return self.condition_of(clips[0])

    def tallies(self, material: Material) -> list[Tally]:
        stimuli, name = material.stimuli, self.condition
        conditions = dict.fromkeys(map(self.condition_of, stimuli))
        successions = Tally(
            f"{name} after another {name}",
            ALL_LISTS,
            one_family(permutations(conditions, 2)),
            lambda trials: pairwise(self.condition_of(clips[0]) for clips in trials),
            ratio=SUCCESSION_RATIO,
        )
        return [
            clip_tally(name, EACH_LIST, stimuli, self.condition_of),
            *self.item_tallies(material),
            clip_tally(f"{name} × {self.item_name}", ALL_LISTS, stimuli, self.cell_of),
            successions,
        ]

    def describe(self, tense: Tense = past) -> str:
        return (
            f"In a Latin square, each {self.item_name} {tense('made')} one trial of a list, and "
            f"its {self.condition} {tense('rotated')} between listeners. The order "
            f"{tense('followed')} a Williams design, which balances which {self.condition} "
            "follows which." + self.describe_share(tense)
        )


def _arranged(trials: Sequence[tuple[int, Clips]], order: Sequence[int]) -> list[Clips]:
    """The trials with their conditions in `order`."""
    waiting: dict[int, list[Clips]] = {}
    for condition, clips in trials:
        waiting.setdefault(condition, []).append(clips)
    return [waiting[condition].pop() for condition in order]
