"""Forecasts without a pilot, from the variances of published tests or from those stated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.statistics.power.forecast import (
    LISTENER,
    SENTENCE,
    Forecast,
    Size,
    Source,
    Stratum,
    Test,
)
from earmark_analysis.statistics.power.thresholds import (
    all_pairs_test,
    planned_test,
)

RESIDUAL = "residual"
BASE = Size(20, 20)
#: Of five-point naturalness ratings in the Voice Conversion Challenge 2020.
USUAL_VARIANCES = {LISTENER: 0.055, SENTENCE: 0.11, RESIDUAL: 0.41}


class Contrast(NamedTuple):
    """What a test of so many systems compares."""

    test: Test
    #: How many things share a listener's trials.
    among: float
    #: The variance of what is tested, in units of one mean's variance.
    noise: float = 2.0
    #: Whether the systems' variances are pooled, for more degrees of freedom.
    pools: bool = True


def all_pairs(systems: int, difference: float) -> Contrast:
    return Contrast(all_pairs_test(np.zeros(systems)), systems)


@dataclass(frozen=True)
class Typical:
    #: Of one answer: listener × system, sentence × system (with the clip) and the rest.
    variances: Mapping[str, float]
    origin: str
    #: What an answer takes, listening included.
    seconds: float
    #: Each with whether a listener hears a sentence only once. The first is the default.
    designs: Mapping[str, bool]
    #: From the number of systems, and the difference to be found.
    contrast: Callable[[int, float], Contrast] = all_pairs
    #: Whether differences are percentage points.
    in_percent: bool = False
    #: What a size's sentences count.
    unit: str = "sentences"


def typical_forecast(
    typical: Typical,
    difference: float,
    systems: int,
    design: str | None,
    stated: Mapping[str, float],
    planned: int = 0,
) -> Forecast:
    variances, design = _variances(typical, stated), design or next(iter(typical.designs))
    if design not in typical.designs:
        cure = suggestion(design, typical.designs)
        raise InputError(f"Without a pilot, this paradigm has no forecast for '{design}'. {cure}")
    used = joined(f"{name} {variance:g}" for name, variance in variances.items())
    origin = f" Those not stated are {typical.origin}." * (len(stated) < len(variances))
    notes = [f"There was no pilot. The design is {design}, and the variances are {used}.{origin}"]
    test, among, noise, pools = typical.contrast(systems, difference)
    levels = {LISTENER: BASE.listeners, SENTENCE: BASE.sentences}
    strata = [Stratum(role, count) for role, count in levels.items() if role in variances]
    if pools and systems > 2:
        strata = [replace(stratum, times=systems - 1) for stratum in strata]
    if planned:
        test = planned_test(test, planned)
    elif pools and systems > 2:
        notes.append("The other systems are taken as equal, the hardest case for the correction.")
    a_listener = BASE.sentences * (1 if typical.designs[design] else among)
    a_system = a_listener * BASE.listeners / among
    cells = {**levels, RESIDUAL: a_system}
    sources = [
        Source(
            noise * variance / min(cells[name], a_system),
            cells[name],
            frozenset({LISTENER, SENTENCE} if name == RESIDUAL else {name}),
        )
        for name, variance in variances.items()
    ]
    return Forecast(BASE, a_system, a_listener, sources, strata, test, notes, typical.unit)


def _variances(typical: Typical, stated: Mapping[str, float]) -> dict[str, float]:
    for name, variance in stated.items():
        if name not in typical.variances:
            raise InputError(
                f"There is no variance '{name}'. {suggestion(name, typical.variances)}"
            )
        if not 0 <= variance < 1e12 or (name == RESIDUAL and not variance):
            raise InputError(f"The variance '{name}' is {variance:g}. Give a positive number.")
    return {**typical.variances, **stated}
