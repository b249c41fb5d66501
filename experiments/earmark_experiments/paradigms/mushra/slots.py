"""What stands in each slot of a MUSHRA trial."""

from collections.abc import Iterator, Sequence
from random import Random

from earmark_experiments.vocabulary.stimulus import Stimulus
from earmark_experiments.vocabulary.trial import Trial

#: The open reference, a condition, the condition that is the reference, and a copy of the
#: reference where no condition is.
OPEN, CONDITION, HIDDEN, COPY = "open", "", "hidden", "copy"
#: Each anchor's name as a system, by its cutoff in kHz.
ANCHORS = {3.5: "anchor35", 7.0: "anchor70"}
#: Clips whose lengths differ by more than this have no common playing position.
SAME_LENGTH_SECONDS = 0.1

Slot = tuple[Stimulus, str]


def rated(trial: Trial) -> list[Slot]:
    """The slots that an answer has a number for, in order."""
    return [slot for slot in zip(trial.stimuli, trial.slots, strict=True) if slot[1] != OPEN]


def differ_in_length(trial: Trial) -> bool:
    seconds = [clip.seconds for clip in trial.stimuli]
    return max(seconds) - min(seconds) > SAME_LENGTH_SECONDS


def rotations(size: int, rng: Random) -> Iterator[list[int]]:
    """Orders of `size` places. Each run of `size` orders has every place once at every index."""
    while True:
        places = rng.sample(range(size), size)
        for turn in rng.sample(range(size), size):
            yield places[turn:] + places[:turn]


def inserted(dealt: Sequence[Slot], added: Sequence[Slot], places: Sequence[int]) -> list[Slot]:
    """The added slots at the first of `places`, and the dealt ones around them in their order."""
    chosen, rest = dict(zip(places, added, strict=False)), iter(dealt)
    return [chosen.get(place) or next(rest) for place in range(len(places))]
