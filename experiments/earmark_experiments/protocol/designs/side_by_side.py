"""One trial for each item, holding all its conditions."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from random import Random
from typing import ClassVar, Literal

from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.designs.crossed import Crossed
from earmark_experiments.protocol.designs.dealing.subsets import lists_to_cover, shuffled
from earmark_experiments.protocol.designs.dealing.treatments import treat
from earmark_experiments.protocol.designs.dealing.williams import williams_rows
from earmark_experiments.protocol.designs.tally import (
    ALL_LISTS,
    EACH_LIST,
    Tally,
    clip_tally,
    one_family,
)
from earmark_experiments.protocol.types.tense import Tense, past


class SideBySide(Crossed):
    """Each listener hears each item once, with all its conditions together."""

    type: Literal["side-by-side"] = "side-by-side"

    clips: ClassVar[int | None] = None

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        cells = self.cells(material)
        self.require_two_conditions(cells)
        cells.require_all()
        n = len(cells.sources)
        for block in self.item_blocks(cells, n, rng):
            conditions = shuffled(cells.sources, rng)
            orders = [[conditions[number] for number in row] for row in williams_rows(n)[:n]]
            lists = [[(item, ()) for item in items] for items in block]
            for items, rows in zip(block, treat(lists, n, rng), strict=True):
                yield cells.clips(
                    [
                        [(condition, item) for condition in orders[row]]
                        for item, row in zip(items, rows, strict=True)
                    ]
                )

    def set_size(self, material: Material) -> int:
        cells = self.cells(material)
        items = len(cells.items)
        return lists_to_cover(items * len(cells.sources), self.list_length(items))

    def tallies(self, material: Material) -> list[Tally]:
        stimuli, name = material.stimuli, self.condition
        conditions = set(map(self.condition_of, stimuli))
        slots = one_family(product(range(len(conditions)), conditions))

        def slotted(trials: Sequence[Clips]) -> Iterator[Hashable]:
            return (slot for clips in trials for slot in enumerate(map(self.condition_of, clips)))

        return [
            *self.item_tallies(material),
            Tally(f"{name} × slot", EACH_LIST, slots, slotted),
            clip_tally(f"{name} × {self.item_name}", ALL_LISTS, stimuli, self.cell_of),
            Tally(f"{name} × slot", ALL_LISTS, slots, slotted),
        ]

    def describe(self, tense: Tense = past) -> str:
        return (
            f"Each {self.item_name} {tense('made')} one trial, which {tense('held')} every "
            f"{self.condition} in an order balanced over trials and listeners."
            + self.describe_share(tense)
        )
