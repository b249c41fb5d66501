"""The keys and promises shared by designs that cross conditions with items."""

from collections.abc import Hashable, Iterator
from itertools import islice
from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from earmark_experiments.protocol.designs.base import Design, Material
from earmark_experiments.protocol.designs.dealing.cells import Cells, Key, key_of, named
from earmark_experiments.protocol.designs.dealing.subsets import block_size, subsets
from earmark_experiments.protocol.designs.tally import EACH_LIST, Tally, clip_tally
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.protocol.types.schema import Attribute, OneOrMany
from earmark_experiments.protocol.types.stimulus import Stimulus

Item = Annotated[OneOrMany[Attribute], Field(min_length=1)]


class Crossed(Design):
    condition: Attribute
    """What do you compare? Choose the attribute, such as system."""
    item: Item
    """Which attributes tell what is said? Usually this is the sentence."""

    @model_validator(mode="after")
    def _condition_is_no_item(self) -> Self:
        if self.condition in self.item:
            raise ValueError(f"'{self.condition}' is both the condition and the item. Change one.")
        return self

    def needs_every_cell(self) -> bool:
        return True

    def roles(self) -> dict[str, tuple[str, ...]]:
        return {"system": (self.condition,), "sentence": self.item}

    @property
    def item_name(self) -> str:
        return "/".join(self.item)

    def condition_of(self, clip: Stimulus) -> str:
        return clip[self.condition]

    def item_of(self, clip: Stimulus) -> Key:
        return key_of(clip, self.item)

    def cell_of(self, clip: Stimulus) -> Hashable:
        return self.condition_of(clip), self.item_of(clip)

    def cells(self, material: Material) -> Cells:
        return Cells(material.stimuli, (self.condition,), self.item, self.spread)

    def require_two_conditions(self, cells: Cells) -> None:
        if len(cells.sources) < 2:
            raise LocatedError(
                f"the only clips are of {named(cells.source, cells.sources[0])}, and the design "
                f"compares two or more. Add another {self.condition}, or loosen the filter.",
                "condition",
            )

    def item_blocks(self, cells: Cells, treatments: int, rng: Random) -> Iterator[list[list[Key]]]:
        """The items of each list, in blocks long enough to give each item every treatment."""
        size = self.list_length(len(cells.items))
        order = cells.in_even_order(cells.items, rng)
        dealt = subsets(order, size, lambda item: (cells.strata[item],), rng)
        count = block_size(len(order) * treatments, size, max(size, len(cells.sources)))
        while True:
            yield list(islice(dealt, count))

    def item_tallies(self, material: Material) -> list[Tally]:
        """For designs in which each trial has an item of its own."""
        first = slice(1)
        items = clip_tally(self.item_name, EACH_LIST, material.stimuli, self.item_of, slots=first)
        return [items, *self.spread_tallies(material, first)]
