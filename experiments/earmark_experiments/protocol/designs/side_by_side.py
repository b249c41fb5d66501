"""One trial for each item, holding all its conditions or a balanced few."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, permutations, product
from math import gcd, lcm
from random import Random
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.designs.crossed import Crossed
from earmark_experiments.protocol.designs.dealing.blocks import balanced_rows, match_items
from earmark_experiments.protocol.designs.dealing.cells import Cells
from earmark_experiments.protocol.designs.dealing.subsets import (
    LARGEST_SET,
    lists_to_cover,
    shuffled,
    subsets,
)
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

MOST_PER_TRIAL = 9
#: With `per_trial`, pairs and slots come first. Single lists and clips are even within this ratio.
ROUGHLY = 2


class SideBySide(Crossed):
    """Each listener hears each item once, with its conditions together."""

    type: Literal["side-by-side"] = "side-by-side"
    per_trial: Annotated[int, Field(ge=2, le=MOST_PER_TRIAL)] | None = None
    """In best-worst scaling, how many conditions should a trial hold? Each condition and each pair
    then occur equally often."""

    clips: ClassVar[int | None] = None

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        cells = self.cells(material)
        self.require_two_conditions(cells)
        cells.require_all()
        return (self._a_few if self.per_trial else self._all)(cells, rng)

    def _size(self, conditions: int) -> int:
        return min(self.per_trial or conditions, conditions)

    def _a_few(self, cells: Cells, rng: Random) -> Iterator[list[Clips]]:
        n, conditions = len(cells.sources), shuffled(cells.sources, rng)
        order, length = balanced_rows(n, self._size(n)), self.list_length(len(cells.items))
        dealt = subsets(order, length, lambda row: (*row, *enumerate(row)), rng)
        heard: Counter[Hashable] = Counter()
        for items in chain.from_iterable(self.item_blocks(cells, 1, rng)):
            trials = zip(items, match_items(next(dealt), items, heard, rng), strict=True)
            yield cells.clips([[(conditions[c], item) for c in row] for item, row in trials])

    def _all(self, cells: Cells, rng: Random) -> Iterator[list[Clips]]:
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
        items, n = len(cells.items), len(cells.sources)
        length, size = self.list_length(items), self._size(n)
        if not self.per_trial or n < 2:
            return lists_to_cover(items * n, length)
        rows = lists_to_cover(len(balanced_rows(n, size)), length)
        clips = lists_to_cover(items * n // gcd(n, size), length)
        return lcm(rows, clips) if lcm(rows, clips) <= LARGEST_SET else max(rows, clips)

    def tallies(self, material: Material) -> list[Tally]:
        stimuli, name = material.stimuli, self.condition
        conditions = set(map(self.condition_of, stimuli))
        slots = one_family(product(range(self._size(len(conditions))), conditions))

        def slotted(trials: Sequence[Clips]) -> Iterator[Hashable]:
            return (slot for clips in trials for slot in enumerate(map(self.condition_of, clips)))

        clips = clip_tally(f"{name} × {self.item_name}", ALL_LISTS, stimuli, self.cell_of)
        in_each, in_all = (
            Tally(f"{name} × slot", scope, slots, slotted) for scope in (EACH_LIST, ALL_LISTS)
        )
        if not self.per_trial:
            return [*self.item_tallies(material), in_each, clips, in_all]
        clips = replace(clips, ratio=ROUGHLY)
        return [*self.item_tallies(material), *self._block_tallies(material), in_all, clips]

    def _block_tallies(self, material: Material) -> Iterator[Tally]:
        name, conditions = self.condition, set(map(self.condition_of, material.stimuli))

        def pairs(trials: Sequence[Clips]) -> Iterator[tuple[str, str]]:
            for clips in trials:
                yield from combinations(map(self.condition_of, clips), 2)

        each = clip_tally(name, ALL_LISTS, material.stimuli, self.condition_of)
        yield replace(each, scope=EACH_LIST, ratio=ROUGHLY)
        yield each
        every = one_family(map(frozenset, combinations(conditions, 2)))
        yield Tally(f"{name} pair", ALL_LISTS, every, lambda own: map(frozenset, pairs(own)))
        every = one_family(permutations(conditions, 2))
        yield Tally(f"{name} pair × order", ALL_LISTS, every, pairs)

    def describe(self, tense: Tense = past) -> str:
        held = f"every {self.condition} in an order balanced over trials and listeners."
        if self.per_trial:
            held = (
                f"up to {self.per_trial} versions of it. As far as the numbers allow, each "
                f"{self.condition} {tense('was')} played equally often in every position, and "
                "before and after every other."
            )
        return (
            f"Each {self.item_name} {tense('made')} one trial, which {tense('held')} {held}"
            + self.describe_share(tense)
        )
