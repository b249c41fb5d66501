"""What the audit counts in lists of same and different trials."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

from earmark_experiments.protocol.designs.dealing.cells import Cells, Key, key_of
from earmark_experiments.protocol.designs.tally import (
    ALL_LISTS,
    EACH_LIST,
    Clips,
    Tally,
    one_family,
)

SAME, DIFFERENT = KINDS = ("same", "different")
BOTH_KINDS = "same and different trials"

Pair = tuple[str, str]


class _Heard(NamedTuple):
    kind: str
    identities: Pair
    levels: Pair
    items: tuple[Key, Key]


def _by_cell(levels: Sequence[Pair], things: Iterable[Hashable]) -> dict[Hashable, Hashable]:
    return {(pair, thing): pair for pair, thing in product(levels, things)}


def pair_tallies(
    cells: Cells, identities: Sequence[str], levels: Sequence[Pair], cure: str
) -> list[Tally]:
    """`cells` has an identity and perhaps a level as each source."""
    identity, across = (*cells.source, "")[:2]
    facts = {
        clip.file: (source[0], clip[across], key_of(clip, cells.item))
        for (source, _), takes in cells.takes.items()
        for clip in takes
    }

    def each(count: Callable[[_Heard], Iterable[Hashable]]) -> Callable[..., Iterator[Hashable]]:
        def occurrences(trials: Sequence[Clips]) -> Iterator[Hashable]:
            for first, second in trials:
                (a, a_level, a_item), (b, b_level, b_item) = facts[first.file], facts[second.file]
                kind = SAME if a == b else DIFFERENT
                yield from count(_Heard(kind, (a, b), (a_level, b_level), (a_item, b_item)))

        return occurrences

    where = f", by {across} pair" if across else ""
    pools = cells.pools()
    items = {
        (kind, (*source, "")[1], item): (kind, (*source, "")[1], pools[source][0])
        for kind in KINDS
        for source, item in cells.takes
    }
    ordered = _by_cell(levels, permutations(identities, 2))
    pairs = each(lambda trial: [(trial.levels, trial.identities)])
    return [
        Tally(
            f"{BOTH_KINDS}{where}",
            EACH_LIST,
            one_family(product(levels, KINDS)),
            each(lambda trial: [(trial.levels, trial.kind)]),
        ),
        Tally(
            f"{identity} with itself{where}",
            EACH_LIST,
            _by_cell(levels, zip(identities, identities, strict=True)),
            pairs,
            cure=cure,
        ),
        Tally(
            f"{identity} in different trials{where}",
            EACH_LIST,
            _by_cell(levels, product([DIFFERENT], identities)),
            each(lambda trial: [(trial.levels, (trial.kind, one)) for one in trial.identities]),
            cure=cure,
        ),
        Tally(f"ordered {identity} pair{where}", EACH_LIST, ordered, pairs, cure=cure),
        Tally(
            f"{'/'.join(cells.item)} in same and in different trials",
            EACH_LIST,
            dict(items.items()),
            each(lambda trial: zip([trial.kind] * 2, trial.levels, trial.items, strict=True)),
        ),
        Tally(f"ordered {identity} pair{where}", ALL_LISTS, ordered, pairs),
    ]
