"""How a trial is paced."""

from typing import Annotated, Literal

from pydantic import Field

from earmark_experiments.protocol.types.schema import Schema


class Timing(Schema):
    gap_ms: int = Field(default=500, ge=0, le=10_000)
    """How many milliseconds of silence lie between clips? A speeded trial also begins with this
    silence."""
    answer_from: Literal["end", "onset"] = "end"
    """When may listeners answer? Reaction time is measured from then.

    `end`: Once the last clip has ended
    `onset`: As soon as the last clip begins
    """
    deadline_ms: Annotated[int, Field(ge=100, le=600_000)] | None = None
    """How many milliseconds do they then have to answer? Leave it empty for no limit."""

    @property
    def speeded(self) -> bool:
        return self.answer_from == "onset" or self.deadline_ms is not None

    def describe(self) -> str:
        """Of a speeded trial, for the methods paragraph."""
        start = "audible onset" if self.answer_from == "onset" else "end"
        deadline = f", within {self.deadline_ms:,} ms" if self.deadline_ms else ""
        return (
            f"Each trial was played once, and listeners could answer from the {start} of its last "
            f"clip{deadline}. Reaction times were measured from then on the browser's audio "
            "clock, allowing for the output latency that it reported."
        )
