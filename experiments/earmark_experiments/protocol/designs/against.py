"""Each item once, pairing a baseline with another condition."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from random import Random
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from earmark_analysis.errors import suggestion
from earmark_experiments.protocol.designs.base import Clips, Material
from earmark_experiments.protocol.designs.crossed import Crossed
from earmark_experiments.protocol.designs.dealing.cells import Cells, Key, named
from earmark_experiments.protocol.designs.dealing.subsets import grouped, lists_to_cover, shuffled
from earmark_experiments.protocol.designs.dealing.treatments import treat
from earmark_experiments.protocol.designs.tally import ALL_LISTS, EACH_LIST, Tally, one_family
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.protocol.types.schema import OneOrMany, Text
from earmark_experiments.protocol.types.stimulus import Stimulus, values_of
from earmark_experiments.protocol.types.tense import Tense, past

USUAL_BASELINES = ("baseline", "natural", "reference", "original", "human")


class Against(Crossed):
    """Each listener hears each item once, as a baseline paired with another condition."""

    type: Literal["against"] = "against"
    baseline: Annotated[OneOrMany[Text], Field(min_length=1)]
    """Which conditions are all others compared with?"""
    items: Literal["same", "different"] = "same"
    """Do the two clips of a trial say the same?

    `same`: Yes, the same
    `different`: No, something different
    """

    clips: ClassVar[int | None] = 2

    @classmethod
    def starting_keys(cls, crossed: dict[str, Any], stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        values = values_of(stimuli, crossed["condition"]) if crossed else []
        likely = [value for value in values if value.lower() in USUAL_BASELINES]
        return crossed | {"baseline": (likely or values)[:1]}

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        cells = self.cells(material)
        self._check(cells, material)
        baselines, others = self._sides(cells)
        for block in self.item_blocks(cells, 2 * len(baselines) * len(others), rng):
            # The other condition, the baseline and the side, each even within what came before.
            chosen: list[list[tuple[int, ...]]] = [[()] * len(items) for items in block]
            for options in (len(others), len(baselines), 2):
                lists = [
                    [((item, so), (*so, cells.strata[item])) for item, so in zip(*row, strict=True)]
                    for row in zip(block, chosen, strict=True)
                ]
                chosen = [
                    [(*so, option) for so, option in zip(*row, strict=True)]
                    for row in zip(chosen, treat(lists, options, rng), strict=True)
                ]
            partner = self._partner_items(cells, rng)
            for items, choices in zip(block, chosen, strict=True):
                trials = []
                for item, (other, baseline, side) in zip(items, choices, strict=True):
                    pair = [((baselines[baseline],), partner[item]), ((others[other],), item)]
                    trials.append(pair[::-1] if side else pair)
                yield cells.clips(trials)

    def _sides(self, cells: Cells) -> tuple[list[str], list[str]]:
        others = [condition for (condition,) in cells.sources if condition not in self.baseline]
        return sorted(set(self.baseline)), others

    def _check(self, cells: Cells, material: Material) -> None:
        known = [condition for (condition,) in cells.sources]
        for baseline in self.baseline:
            if baseline not in known:
                cure = suggestion(baseline, known)
                if any(self.condition_of(clip) == baseline for clip in material.table.values()):
                    cure = (
                        "A baseline is judged too, so give its clips the role test, and let them "
                        "pass the part's `where` and every group's filter."
                    )
                raise LocatedError(
                    f"the baseline '{baseline}' is not a {self.condition} of its clips. {cure}",
                    "baseline",
                )
        if not self._sides(cells)[1]:
            raise LocatedError(
                f"every {self.condition} is a baseline. Leave one to compare.", "baseline"
            )
        cells.require_all()
        if self.items == "different" and len(cells.items) < 2:
            raise LocatedError(
                f"the only clips are of {named(self.item, cells.items[0])}. Add another, or use "
                "`items: same`.",
                "items",
            )

    def _partner_items(self, cells: Cells, rng: Random) -> dict[Key, Key]:
        """The baseline's item for each item of the other condition: if another, of its stratum."""
        if self.items == "same":
            return {item: item for item in cells.items}
        items = shuffled(cells.items, rng)
        rings = grouped(items, cells.strata.__getitem__)
        rings = rings if all(len(ring) > 1 for ring in rings) else [items]
        return {item: ring[place - 1] for ring in rings for place, item in enumerate(ring)}

    def set_size(self, material: Material) -> int:
        cells = self.cells(material)
        baselines, others = self._sides(cells)
        trials = 2 * len(baselines) * len(others) * len(cells.items)
        return lists_to_cover(trials, self.list_length(len(cells.items)))

    def tallies(self, material: Material) -> list[Tally]:
        cells, name = self.cells(material), self.condition
        baselines, others = self._sides(cells)

        def tally(what: str, scope: str, *facets: str) -> Tally:
            def occurrences(trials: Sequence[Clips]) -> Iterator[Hashable]:
                for clips in trials:
                    side = int(clips[0][name] not in baselines)
                    baseline, other = clips[side], clips[1 - side]
                    facts = {
                        "other": other[name],
                        "baseline": baseline[name],
                        "side": side,
                        "item": self.item_of(other),
                        "spread": other[self.spread or ""],
                    }
                    yield tuple([facts[facet] for facet in facets])

            return Tally(
                what, scope, one_family(product(*(values[f] for f in facets))), occurrences
            )

        values: dict[str, Sequence[Hashable]] = {
            "other": others,
            "baseline": baselines,
            "side": (0, 1),
            "item": cells.items,
            "spread": list({clip[self.spread or ""] for clip in material.stimuli}),
        }
        whole = f"{name} pair × order × {self.item_name}"
        return [
            tally(f"{name} against a baseline", EACH_LIST, "other"),
            *([tally("baseline", EACH_LIST, "baseline")] if len(baselines) > 1 else []),
            tally("baseline first or second", EACH_LIST, "side"),
            tally(self.item_name, EACH_LIST, "item"),
            *([tally(self.spread, EACH_LIST, "spread")] if self.spread else []),
            tally(f"{name} × {self.item_name}", ALL_LISTS, "other", "item"),
            tally(whole, ALL_LISTS, "other", "baseline", "side", "item"),
        ]

    def baseline_clips(self, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
        return [clip for clip in stimuli if self.condition_of(clip) in self.baseline]

    def describe(self, tense: Tense = past) -> str:
        items = "the same" if self.items == "same" else "a different"
        return (
            f"Each {self.item_name} {tense('made')} one trial of a list, which {tense('paired')} "
            f"another {self.condition} with {' or '.join(self.baseline)} speaking {items} "
            f"{self.item_name}. Conditions and their order {tense('rotated')} between listeners."
            + self.describe_share(tense)
        )
