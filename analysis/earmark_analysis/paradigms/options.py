"""Keyword options of an analysis. They arrive as Python values, or as text."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
)

from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.paradigms.speakers import Speakers
from earmark_analysis.scoring.printed_names import as_entries, well_named
from earmark_analysis.statistics.looks import Looks, read_looks


def _split(value: object) -> object:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return value


#: A list of names, which may be typed as "a, b".
Names = Annotated[tuple[str, ...], BeforeValidator(_split)]


class Options(BaseModel):
    """The options of every analysis. A paradigm adds its own as fields with defaults."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    #: Which listeners should be left out?
    exclude: Names = ()
    #: Should all groups be analyzed as one? This suits a part that every group heard whole.
    pool_groups: bool = False
    #: Should the results hold for new speakers too? By default, they do from five speakers up.
    #: `random`: Yes, for new speakers
    #: `fixed`: No, only for those tested
    speakers: Speakers | None = None
    #: How often have the results been looked at? Count each look before adding listeners, and this
    #: one.
    #: `number`: So many times
    #: `list`: At planned looks, with these shares of the information
    looks: Annotated[Looks, BeforeValidator(read_looks)] = 1
    #: Which names should the report print, and in what order? Write each as in ckpt_40k=Proposed.
    names: Annotated[Names, BeforeValidator(as_entries), AfterValidator(well_named)] = ()

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        for name in values:
            if name not in cls.model_fields:
                raise InputError(
                    f"'{name}' is not an option of this analysis. "
                    f"{suggestion(name, cls.model_fields)}"
                )
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            place = (
                f"Option '{fault['loc'][0]}' is {fault['input']!r}" if fault["loc"] else "Options"
            )
            cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise InputError(f"{place}: {cause}.") from error
