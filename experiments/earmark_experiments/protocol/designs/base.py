"""What every design provides."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Annotated, Any, ClassVar

from pydantic import Field

from earmark_experiments.protocol.designs.tally import EACH_LIST, Tally, clip_tally
from earmark_experiments.protocol.designs.tally import Clips as Clips
from earmark_experiments.protocol.types.locations import LocatedError
from earmark_experiments.protocol.types.schema import Attribute, Schema
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.tense import Tense, future, past

MOST_TRIALS = 150_000


class TooFewTrialsError(LocatedError):
    def __init__(self, wanted: int, trials: int) -> None:
        super().__init__(
            f"per_listener is {wanted}, and the design has only {trials} trials. "
            f"Ask for {trials} or fewer, or use `repeats`.",
            "per_listener",
        )
        self.trials = trials


def refuse_long_list(trials: int) -> None:
    if trials > MOST_TRIALS:
        raise LocatedError(
            f"it would have {trials:,} trials in each list, and may have {MOST_TRIALS:,}. "
            "Shorten it with `per_listener`, or lower `repeats`.",
            "per_listener",
        )


@dataclass(frozen=True)
class Material:
    """What a design deals from: one part's share of the stimuli, for one group."""

    #: The test stimuli, in the order of their names.
    stimuli: Sequence[Stimulus]
    #: The study's every stimulus, by its file.
    table: Mapping[str, Stimulus]
    part: str
    group: str
    repeats: int
    #: The attributes that the analysis compares as systems.
    system: tuple[str, ...]


class Design(Schema):
    """A pure function from stimuli, settings and a seed to lists of trials."""

    type: str
    per_listener: Annotated[int, Field(ge=1)] | None = None
    """How many trials should each listener get? Leave it empty for all. With fewer, the listeners
    together cover the design evenly."""
    spread: Attribute | None = None
    """What should each listener hear equally often? Choose speaker, for instance, to give everyone
    as much of each speaker."""

    #: How many clips a trial holds, a reference aside. None where the stimuli decide.
    clips: ClassVar[int | None] = 1
    #: Whether the lists are played as they stand: in order, with any references and checks.
    verbatim: ClassVar[bool] = False

    #: Whether it can be dealt again with fewer conditions, for a later round.
    narrows: ClassVar[bool] = True

    def needs_every_cell(self) -> bool:
        """Whether every condition must have every item."""
        return False

    @classmethod
    def starting_keys(cls, crossed: dict[str, Any], stimuli: Sequence[Stimulus]) -> dict[str, Any]:
        """What the admin fills in, given the `condition` and `item` that the stimuli suggest."""
        return {key: value for key, value in crossed.items() if key in cls.model_fields}

    def deal(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        """The trials of each list, in any order, or InputError before the first."""
        raise NotImplementedError

    def lists(self, material: Material, rng: Random) -> Iterator[list[Clips]]:
        """Lists without end, so that asking for more never changes the earlier ones."""
        for trials in self.deal(material, rng):
            refuse_long_list(len(trials) * material.repeats)
            yield [
                clips for _ in range(material.repeats) for clips in rng.sample(trials, len(trials))
            ]

    def set_size(self, material: Material) -> int:
        """How many lists make a balanced set."""
        raise NotImplementedError

    def tallies(self, material: Material) -> list[Tally]:
        """What the design promises to keep even."""
        raise NotImplementedError

    def order_key(self, clips: Clips) -> Hashable:
        """Trials with the same key may change places without harm to the balance."""
        return None

    def roles(self) -> dict[str, tuple[str, ...]]:
        """The attributes that fill the analysis's roles by default.

        `system` holds the compared conditions (or identities), `sentence` the items, and
        `condition` what a pair is compared across.
        """
        return {}

    def baseline_clips(self, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
        """Those that it sets all others against. Every round plays them."""
        return []

    def describe(self, tense: Tense = past) -> str:
        """A sentence for the methods paragraph."""
        raise NotImplementedError

    def foretell(self) -> str:
        """The same, of a study that is still to run."""
        return self.describe(future)

    def list_length(self, whole: int) -> int:
        """The trials in a list, when the whole design has `whole`."""
        if self.per_listener and self.per_listener > whole:
            raise TooFewTrialsError(self.per_listener, whole)
        refuse_long_list(self.per_listener or whole)
        return self.per_listener or whole

    def spread_tallies(self, material: Material, slots: slice = slice(None)) -> list[Tally]:
        if not (spread := self.spread):
            return []
        return [
            clip_tally(spread, EACH_LIST, material.stimuli, lambda clip: clip[spread], slots=slots)
        ]

    def describe_share(self, tense: Tense) -> str:
        if not self.per_listener:
            return ""
        spread = f", spread evenly over {self.spread}" if self.spread else ""
        return (
            f" Each listener {tense('was')} given {self.per_listener} of these trials{spread}, "
            f"so that the lists together {tense('covered')} them evenly."
        )
