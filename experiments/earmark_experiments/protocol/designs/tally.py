"""A promise of a design, in a form that the audit can count."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from earmark_experiments.protocol.designs.dealing.cells import key_of
from earmark_experiments.protocol.types.stimulus import Stimulus

Clips = tuple[Stimulus, ...]

EACH_LIST = "each list"
ALL_LISTS = "all lists"


@dataclass(frozen=True)
class Tally:
    """Things that should occur equally often."""

    what: str
    scope: str
    #: Everything that should occur, with the family in which it is to be as common as the rest.
    families: Mapping[Hashable, Hashable]
    #: What occurs in a list, given its trials in order.
    occurrences: Callable[[Sequence[Clips]], Iterable[Hashable]]
    #: The commonest may be this many times the rarest.
    ratio: float = 1.0
    #: How to make the counts equal, where a setting decides it.
    cure: str = ""
    #: Whether the audit gives each thing's count by name.
    itemized: bool = False


def one_family(things: Iterable[Hashable]) -> dict[Hashable, Hashable]:
    return dict.fromkeys(things)


def clip_tally(
    what: str,
    scope: str,
    stimuli: Sequence[Stimulus],
    key: Callable[[Stimulus], Hashable],
    family: Callable[[Stimulus], Hashable] = lambda clip: None,
    *,
    slots: slice = slice(None),
) -> Tally:
    """Counts `key` of the clips in some slots of each trial."""
    keys = {clip.file: key(clip) for clip in stimuli}
    return Tally(
        what,
        scope,
        {keys[clip.file]: family(clip) for clip in stimuli},
        lambda trials: (keys.get(clip.file) for clips in trials for clip in clips[slots]),
    )


def system_tally(stimuli: Sequence[Stimulus], system: Sequence[str]) -> Tally:
    return clip_tally("/".join(system), EACH_LIST, stimuli, lambda clip: key_of(clip, system))
