"""What every design provides."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import ClassVar

from earmark_experiments.vocabulary.schema import Schema
from earmark_experiments.vocabulary.stimulus import Stimulus

Clips = tuple[Stimulus, ...]


class Design(Schema):
    """A pure function from stimuli, settings and a seed to lists of trials."""

    type: str

    #: How many clips a trial holds, a reference aside. None where the stimuli decide.
    clips: ClassVar[int | None] = 1

    def lists(self, stimuli: Sequence[Stimulus], rng: Random) -> Iterator[list[Clips]]:
        """Lists without end, so that asking for more never changes the earlier ones."""
        raise NotImplementedError

    def roles(self) -> dict[str, tuple[str, ...]]:
        """The attributes that fill the analysis's roles by default.

        `system` holds the compared conditions (or identities), `sentence` the items, and
        `condition` what a pair is compared across.
        """
        return {}

    def describe(self) -> str:
        """A sentence for the methods paragraph."""
        raise NotImplementedError
