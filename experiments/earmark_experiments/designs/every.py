"""Every stimulus once."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from earmark_experiments.designs.base import Clips, Design
from earmark_experiments.vocabulary.stimulus import Stimulus


class Every(Design):
    """Each listener hears every stimulus once, in an order of their own."""

    type: Literal["every"] = "every"

    def lists(self, stimuli: Sequence[Stimulus], rng: Random) -> Iterator[list[Clips]]:
        while True:
            yield [(clip,) for clip in rng.sample(stimuli, len(stimuli))]

    def describe(self) -> str:
        return "Each listener heard every stimulus once, in a random order."
