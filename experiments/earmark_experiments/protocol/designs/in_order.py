"""Every stimulus once, in a set order, as the turns of a dialogue need."""

from collections.abc import Hashable, Iterator
from random import Random
from typing import Literal

from earmark_analysis.tables.ordering import natural_order
from earmark_experiments.protocol.designs.base import Clips, Material, refuse_long_list
from earmark_experiments.protocol.designs.every import Every
from earmark_experiments.protocol.types.schema import Attribute, OneOrMany
from earmark_experiments.protocol.types.stimulus import require_attribute
from earmark_experiments.protocol.types.tense import Tense, past


class InOrder(Every):
    """Each listener hears every clip once, all in the same order."""

    type: Literal["in-order"] = "in-order"  # type: ignore[assignment]
    by: OneOrMany[Attribute] = ("file",)
    """What are the clips sorted by? Numbers count as numbers, so turn 2 comes before turn 10."""

    def lists(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        for attribute in self.by:
            require_attribute(material.stimuli, attribute)
        for trials in self.deal(material, rng):
            refuse_long_list(len(trials) * material.repeats)
            yield sorted(trials, key=self._place) * material.repeats

    def _place(self, clips: Clips) -> list[list[int | str]]:
        return [natural_order(clips[0][attribute]) for attribute in (*self.by, "file")]

    def order_key(self, clips: Clips) -> Hashable:
        return clips

    def describe(self, tense: Tense = past) -> str:
        order = f"in the order of their {' and '.join(self.by)}"
        return f"Each stimulus {tense('made')} one trial, {order}." + self.describe_share(tense)
