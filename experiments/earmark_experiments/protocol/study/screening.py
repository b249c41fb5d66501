"""The rules by which listeners are flagged or excluded. They are fixed before a study opens."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, model_validator

from earmark_experiments.protocol.types.schema import Schema

Action = Literal["exclude", "flag", "ignore"]


class Screening(Schema):
    """`screening: false` turns every exclusion into a flag."""

    checks: Action = "exclude"
    """What if they fail too many attention checks?"""
    most_failed: Annotated[float, Field(ge=0, le=1)] = 0.2
    """What share of the checks may they fail? For one in five, give 0.2."""
    too_fast: Action = "exclude"
    """What if they finish sooner than the clips take to play?"""
    constant: Action = "flag"
    """What if they give one answer throughout a part?"""
    inconsistent: Action = "flag"
    """What if they answer repeated trials differently?"""
    disagreeing: Action = "flag"
    """What if they agree with the others far less than is usual?"""

    @model_validator(mode="before")
    @classmethod
    def _read_switch(cls, data: Any) -> Any:
        if not isinstance(data, str | bool):
            return data
        on = TypeAdapter(bool).validate_python(data)
        return {} if on else {"checks": "flag", "too_fast": "flag"}

    def fails(self, failed: int, checks: int) -> bool:
        return failed / checks > self.most_failed

    def fewest_failures(self, checks: int) -> int:
        """How many of so many checks a listener must fail to break the rule."""
        return sum(not self.fails(failed, checks) for failed in range(checks + 1))
