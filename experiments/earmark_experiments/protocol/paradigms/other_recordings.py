"""Finds another recording to play as ABX's X, in place of a repeat of A or B."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from random import Random

from earmark_experiments.protocol.designs.base import Clips
from earmark_experiments.protocol.paradigms.pairs import PairPart
from earmark_experiments.protocol.types.stimulus import Stimulus

Source = tuple[str, ...]


def other_recordings(
    part: PairPart, stimuli: Sequence[Stimulus], rng: Random
) -> Callable[[Clips, int], Stimulus]:
    """Gives the X for a pair and its side that is the answer: that clip itself, if no other.

    X has the condition and the speaker of that clip. Whether it is another take, another item
    or a repeat rests on both clips alike, or what it says would give the answer away.
    """

    def source_of(clip: Stimulus) -> Source:
        return part.compared(clip), part.role("condition", clip), part.role("speaker", clip)

    takes: dict[Source, dict[str, list[Stimulus]]] = defaultdict(dict)
    for clip in stimuli:
        takes[source_of(clip)].setdefault(part.role("sentence", clip), []).append(clip)

    @cache
    def shared_items(one: Source, other: Source) -> list[str]:
        return sorted(takes[one].keys() & takes[other].keys())

    def x_for(pair: Clips, side: int) -> Stimulus:
        if any(clip.role != "test" for clip in pair) or len(set(map(part.compared, pair))) == 1:
            return pair[side]
        sources, items = list(map(source_of, pair)), [part.role("sentence", c) for c in pair]
        others = [
            [take for take in takes[source].get(item, ()) if take != clip]
            for clip, source, item in zip(pair, sources, items, strict=True)
        ]
        if all(others) and items[0] == items[1]:
            return rng.choice(others[side])
        shared = shared_items(*sources)
        for item in rng.sample(shared, min(len(shared), len(items) + 1)):
            if item not in items:
                return rng.choice(takes[sources[side]][item])
        return rng.choice(others[side]) if all(others) else pair[side]

    return x_for
