"""The settings of a study that closes as soon as its question is answered."""

from typing import Annotated

from pydantic import Field

from earmark_experiments.protocol.types.schema import Name, Schema


class StopEarly(Schema):
    """Looks at one part's planned comparisons on the way, and closes once all are settled."""

    part: Name
    """Which part decides? Give its name. Its analysis must have planned comparisons."""
    margin: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """How large a difference does not matter? A comparison is then also settled once a larger one
    is ruled out. Give it in the unit of the part's differences, such as points of its scale."""
