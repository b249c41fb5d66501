"""The ways to score languages from decodings. See `base.System`."""

from collections.abc import Sequence

from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.language.systems.acoustic import Acoustic
from earmark_analysis.language.systems.base import System
from earmark_analysis.language.systems.pprlm import Pprlm

SYSTEMS: dict[str, type[Pprlm | Acoustic]] = {Pprlm.name: Pprlm, Acoustic.name: Acoustic}


def system_named(name: str, recognizers: Sequence[str] = ()) -> System:
    """Without `recognizers`, the system uses its default ones."""
    if name not in SYSTEMS:
        raise InputError(f"There is no system named '{name}'. {suggestion(name, SYSTEMS)}")
    return SYSTEMS[name](list(dict.fromkeys(recognizers or SYSTEMS[name].default_recognizers)))
