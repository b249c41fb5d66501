"""Guesses, from the stimuli's attributes, the settings with which a new part starts."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from statistics import median
from typing import Any

from earmark_experiments.protocol.designs.dealing.grid import Grid
from earmark_experiments.protocol.types.stimulus import Stimulus, values_of

CONDITIONS = ("system", "condition", "model", "codec", "voice", "speaker")
LABELS = ("label", "labels", "class", "category", "accent", "emotion", "language")
ITEMS = ("sentence", "item", "utterance", "text", "word")
#: Of same trials, and of different ones, in a list.
LEAST_PER_KIND, MOST_PER_KIND = 12, 30


def varying(stimuli: Sequence[Stimulus], first: Sequence[str] = ()) -> list[str]:
    """The attributes with several values: those named in `first`, then those with the fewest."""
    counts = (
        {name: len(values_of(stimuli, name)) for name in stimuli[0].attributes} if stimuli else {}
    )
    names = sorted((name for name in counts if counts[name] > 1), key=counts.__getitem__)
    return list(dict.fromkeys([*(name for name in first if name in names), *names]))


def crossing(stimuli: Sequence[Stimulus]) -> dict[str, Any]:
    """A design's `condition` and `item`, as far as the attributes supply them."""
    stimuli = [clip for clip in stimuli if not clip.is_bare]
    names = varying(stimuli, CONDITIONS)
    if not names:
        return {}
    condition, others = names[0], names[1:]
    item = [name for name in others if name in ITEMS][:1] or others[-1:]
    # A few doubled cells are slips, and no sign that the item has a second attribute.
    if 4 * _cells(stimuli, [condition, *item]) <= 3 * len(stimuli):
        item = [name for name in others if name == "speaker" and name not in item] + item
    return {"condition": condition} | ({"item": item} if item else {})


def is_square(stimuli: Sequence[Stimulus], crossed: dict[str, Any]) -> bool:
    """Whether every condition is meant to have every item once, a few slips aside."""
    if "item" not in crossed:
        return False
    grid = Grid(stimuli, [crossed["condition"]], crossed["item"])
    return grid.is_meant_to_cross and grid.usual_takes == 1


def balanced_pairs(stimuli: Sequence[Stimulus]) -> dict[str, Any]:
    """A design of as many same as different trials, or nothing if the clips allow none."""
    if not (crossed := crossing(stimuli)):
        return {}
    identity, item = crossed["condition"], crossed.get("item", ["file"])
    clips = Counter(clip[identity] for clip in stimuli if clip[identity])
    if median(clips.values()) < 2:
        return {}
    pools = Grid(stimuli, [identity], item).pools()
    if not all(len(p.columns) > 1 and (len(p.rows) == 1 or p.is_meant_to_cross) for p in pools):
        # Then the two clips of a trial need only be two recordings.
        item = ["file"]
    # One that has a single clip is likely to be a slip, and to go.
    voices = max(2, sum(count > 1 for count in clips.values()))
    pairs = voices * (voices - 1)
    if pairs <= MOST_PER_KIND:
        per_cell = pairs * ceil(LEAST_PER_KIND / pairs)
    else:
        per_cell = MOST_PER_KIND // voices * voices or MOST_PER_KIND
    return {"type": "balanced-pairs", "identity": identity, "item": item, "per_cell": per_cell}


def _cells(stimuli: Sequence[Stimulus], names: Sequence[str]) -> int:
    return len({tuple(clip[name] for name in names) for clip in stimuli})
