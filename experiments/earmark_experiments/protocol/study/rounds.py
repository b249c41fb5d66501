"""The settings of a part that runs in rounds."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field, field_validator

from earmark_experiments.protocol.types.schema import Name, OneOrMany, Schema, Text

MOST_ROUNDS = 10


class Rounds(Schema):
    """Runs one part again with new listeners, on its best conditions alone."""

    part: Name
    """Which part runs in rounds? Give its name."""
    keep: Annotated[OneOrMany[int], Field(min_length=1, max_length=MOST_ROUNDS - 1)]
    """How many conditions go on to each later round? Those that every round plays are not
    counted."""
    anchors: OneOrMany[Text] = ()
    """Which conditions does every round play? They do not compete."""
    advance: Literal["automatic", "manual"] = "automatic"
    """When does the next round open?

    `automatic`: By itself
    `manual`: When I say so
    """
    best: Literal["highest", "lowest"] | None = None
    """Which scores go on? By default, those at the best end of the part's own scale."""

    @field_validator("keep")
    @classmethod
    def _narrows(cls, keep: tuple[int, ...]) -> tuple[int, ...]:
        if keep[-1] < 1 or any(later >= earlier for earlier, later in pairwise(keep)):
            raise ValueError("each round keeps fewer than the last, and at least 1, as in [6, 3].")
        return keep

    @property
    def count(self) -> int:
        return len(self.keep) + 1
