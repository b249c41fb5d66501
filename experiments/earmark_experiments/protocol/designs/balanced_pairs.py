"""Equal numbers of same and different trials, within and across the levels of an attribute."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product, tee
from random import Random
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from earmark_analysis.errors import InputError, listing, suggestion
from earmark_experiments.protocol.designs.base import Clips, Design, Material
from earmark_experiments.protocol.designs.crossed import Item
from earmark_experiments.protocol.designs.dealing.cells import Cells, Key, named
from earmark_experiments.protocol.designs.dealing.items import ItemDealer, Slot, partners
from earmark_experiments.protocol.designs.dealing.pairing import (
    pair_subsets,
    refuse_too_many,
    round_robin,
)
from earmark_experiments.protocol.designs.dealing.subsets import (
    LARGEST_SET,
    lists_to_cover,
    shuffled,
    subsets,
)
from earmark_experiments.protocol.designs.pair_tallies import DIFFERENT, KINDS, Pair, pair_tallies
from earmark_experiments.protocol.designs.tally import Tally
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.schema import Attribute, Text
from earmark_experiments.protocol.types.stimulus import Stimulus, values_of
from earmark_experiments.protocol.types.tense import Tense, past

MOST_LEVELS = 30


class BalancedPairs(Design):
    """Each listener hears as many same pairs as different ones.

    That holds for each pair of languages, or of any other levels.
    """

    type: Literal["balanced-pairs"] = "balanced-pairs"
    identity: Attribute
    """What makes two clips the same? Choose the attribute, such as speaker."""
    across: Attribute | None = None
    """Should pairs be formed within and across something, such as language?"""
    item: Item
    """Which attributes tell what is said? Usually this is the sentence."""
    per_cell: int = Field(ge=1, le=5_000)
    """How many same trials, and as many different ones? If pairs are formed across languages, say,
    each pair of languages gets this many."""
    pairs: tuple[tuple[Text, Text], ...] = ()
    """Should only some combinations be played? Give each in playing order, such as English and then
    Finnish. By default, all are played."""

    clips: ClassVar[int | None] = 2
    narrows: ClassVar[bool] = False

    @classmethod
    def starting_keys(cls, crossed: dict[str, Any], stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        if not crossed:
            return {}
        condition, item = crossed["condition"], crossed.get("item", [])
        identity = "speaker" if "speaker" in item[:-1] else condition
        return {
            "identity": identity,
            "across": None if identity == condition else condition,
            "item": [name for name in item if name != identity],
            "per_cell": len(values_of(stimuli, identity)),
        }

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.identity == self.across or {self.identity, self.across} & set(self.item):
            raise ValueError("`identity`, `across` and `item` must name different attributes.")
        if self.pairs and not self.across:
            raise ValueError("`pairs` lists values, and needs `across` to say of what.")
        if len(set(self.pairs)) < len(self.pairs):
            raise ValueError("a pair is listed twice in `pairs`. Remove one.")
        return self

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        layout = _Layout(self, material)
        layout.check()
        dealer = ItemDealer(layout.cells, layout.cells.pools(), rng)
        for levels in layout.levels:
            for identity in layout.identities:
                dealer.require_two_items(*(layout.source(identity, level) for level in levels))
        identities = _Identities(layout, rng)
        # Kinds alternate, so that a short list is even over both kinds and pairs of levels.
        cells = [(n, KINDS[(n + turn) % 2]) for turn in (0, 1) for n in range(len(layout.levels))]
        for subset in subsets(cells, layout.length, lambda cell: cell, rng):
            trials = [
                partners(*map(layout.slot, pair, layout.levels[number], (kind, kind)))
                for (number, kind), size in Counter(subset).items()
                for pair in identities.draw(number, kind, size)
            ]
            dealer.fill([slot for trial in trials for slot in trial])
            yield layout.cells.clips([[(s.source, s.item) for s in trial] for trial in trials])

    def set_size(self, material: Material) -> int:
        layout = _Layout(self, material)
        n, cells = len(layout.identities), 2 * len(layout.levels)
        every_pair = lists_to_cover(cells * n * (n - 1), layout.length)
        return every_pair if every_pair <= LARGEST_SET else lists_to_cover(cells * n, layout.length)

    def tallies(self, material: Material) -> list[Tally]:
        layout = _Layout(self, material)
        cure = "" if self.per_listener else _nearest_sizes(self.per_cell, len(layout.identities))
        tallies = pair_tallies(layout.cells, layout.identities, layout.levels, cure)
        return tallies + self.spread_tallies(material)

    def roles(self) -> dict[str, tuple[str, ...]]:
        across = {"condition": (self.across,)} if self.across else {}
        return {"system": (self.identity,), "sentence": self.item, **across}

    def describe(self, tense: Tense = past) -> str:
        chosen = listing("/".join(pair) for pair in self.pairs)
        cells = f"of {chosen}" if chosen else f"ordered pair of values of {self.across}"
        return (
            f"There {tense('were')} {self.per_cell} same-{self.identity} and {self.per_cell} "
            f"different-{self.identity} trials{f' for each {cells}' if self.across else ''}, "
            f"balanced over {self.identity} and {'/'.join(self.item)}. The two clips of a trial "
            f"{tense('never had')} the same {'/'.join(self.item)}." + self.describe_share(tense)
        )


def _nearest_sizes(per_cell: int, identities: int) -> str:
    step = identities * (identities - 1)
    below = per_cell - per_cell % step
    return f"exact with per_cell {' or '.join(str(n) for n in (below, below + step) if n)}"


class _Layout:
    """The identities and levels that the stimuli hold."""

    def __init__(self, design: BalancedPairs, material: Material) -> None:
        self.design, self.across = design, design.across or ""
        self.known = sorted({clip[self.across] for clip in material.stimuli})
        self.levels: list[Pair] = list(design.pairs or product(self.known, self.known))
        self.used = sorted({level for levels in self.levels for level in levels})
        stimuli = [clip for clip in material.stimuli if clip[self.across] in self.used]
        self.identities = sorted({clip[design.identity] for clip in stimuli})
        attributes = (design.identity, self.across) if self.across else (design.identity,)
        self.cells = Cells(stimuli, attributes, design.item, design.spread)
        self.length = design.list_length(2 * design.per_cell * len(self.levels))

    def source(self, identity: str, level: str) -> Key:
        return (identity, level) if self.across else (identity,)

    def slot(self, identity: str, level: str, kind: str) -> Slot:
        source = self.source(identity, level)
        return Slot(source, source, kind, level)

    def check(self) -> None:
        identity, present = self.design.identity, set(self.cells.sources)
        for level in self.used:
            if level not in self.known:
                raise LocatedError(
                    f"`pairs` names {self.across} '{level}', which none of its clips has. "
                    f"{suggestion(level, self.known)}",
                    "pairs",
                )
        if len(self.identities) < 2:
            raise LocatedError(
                f"every clip has {identity} '{self.identities[0]}', so no trial could be "
                f"different. Add another {identity}, or loosen the filter.",
                "identity",
            )
        with at("identity"):
            refuse_too_many(identity, len(self.identities))
        with at("across"):
            refuse_too_many(self.across, len(self.used), MOST_LEVELS)
        wanted = (self.source(*source) for source in product(self.identities, self.used))
        if missing := [named(self.cells.source, one) for one in wanted if one not in present]:
            raise InputError(
                f"there is no clip of {listing(missing)}. The design needs every {identity} with "
                f"every {self.across}. Add the clips, choose with `where`, or drop `across`."
            )


class _Identities:
    """Who speaks in each cell. Cell n is n subsets ahead, so a list's cells complete each other."""

    def __init__(self, layout: _Layout, rng: Random) -> None:
        self._layout, self._rng = layout, rng
        self._names = shuffled(layout.identities, rng)
        self._streams: dict[tuple[str, int], list[Iterator[list[tuple[int, int]]]]] = {}

    def draw(self, cell: int, kind: str, size: int) -> list[Pair]:
        names, layout = self._names, self._layout
        if (kind, size) not in self._streams:
            pairs = [(n, n) for n in range(len(names))]
            if kind == DIFFERENT:
                pairs = round_robin(len(names))
                pairs += [(second, first) for first, second in pairs]
            strata = [layout.cells.source_strata[layout.source(n, layout.used[0])] for n in names]
            copies = tee(pair_subsets(pairs, size, strata, self._rng), len(layout.levels))
            self._streams[kind, size] = [islice(copy, n, None) for n, copy in enumerate(copies)]
        return [(names[a], names[b]) for a, b in next(self._streams[kind, size][cell])]
