"""Forecasts without a pilot, from the variances of published tests or from those stated."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.paradigms.rating.analysis import MOST_SYSTEMS
from earmark_analysis.power.forecast import LISTENER, SENTENCE, Forecast, Size, Source, Stratum
from earmark_analysis.power.thresholds import all_pairs_test, pairs_test, tukey_test, variance_left
from earmark_analysis.reports.wording import joined

RESIDUAL = "residual"
BASE = Size(20, 20)
EACH_SENTENCE_ONCE = ("latin-square", "against")


@dataclass(frozen=True)
class Typical:
    #: Of one answer: listener × system, sentence × system (with the clip) and the rest.
    variances: Mapping[str, float]
    origin: str
    #: What an answer takes, listening included.
    seconds: float
    #: The first is the default.
    designs: tuple[str, ...]


TYPICAL = {
    "rating": Typical(
        {LISTENER: 0.055, SENTENCE: 0.11, RESIDUAL: 0.41},
        "from five-point naturalness ratings in the Voice Conversion Challenge 2020",
        6,
        ("latin-square", "every"),
    ),
    "mushra": Typical(
        {LISTENER: 38, SENTENCE: 100, RESIDUAL: 250},
        "from a MUSHRA test of speech codecs (Stahl, Windtner and Sontacchi, 2024)",
        12,
        ("side-by-side",),
    ),
    "preference": Typical(
        {LISTENER: 200, SENTENCE: 200, RESIDUAL: 2100},
        "assumed: listeners and sentences each move a preference by about 14 points",
        10,
        ("against",),
    ),
    "same-different": Typical(
        {LISTENER: 60, RESIDUAL: 1540},
        "from same-different answers in the Voice Conversion Challenge 2020",
        10,
        ("balanced-pairs",),
    ),
}


def typical_forecast(
    paradigm: str, difference: float, systems: int, design: str | None, stated: Mapping[str, float]
) -> Forecast:
    typical = TYPICAL[paradigm]
    variances, design = _variances(typical, stated), design or typical.designs[0]
    if design not in typical.designs:
        cure = suggestion(design, typical.designs)
        raise InputError(f"Without a pilot, {paradigm} has no forecast for '{design}'. {cure}")
    if not 2 <= systems <= MOST_SYSTEMS:
        raise InputError(f"There must be 2 to {MOST_SYSTEMS} systems, not {systems}.")
    used = joined(f"{name} {variance:g}" for name, variance in variances.items())
    origin = f" Those not stated are {typical.origin}." * (len(stated) < len(variances))
    notes = [f"There was no pilot. The design is {design}, and the variances are {used}.{origin}"]
    # Answers are shared among the systems, whose difference has the noise of two.
    among, noise, unit = systems, 2.0, "sentences"
    strata = [Stratum(LISTENER, BASE.listeners), Stratum(SENTENCE, BASE.sentences)]
    if paradigm == "same-different":
        test, strata, unit = tukey_test(systems), strata[:1], "trials a condition"
    elif paradigm == "preference":
        among, noise = systems - 1, variance_left(difference)
        test = pairs_test(np.zeros(among), graded=False)
    else:
        test = all_pairs_test(np.zeros(systems))
    if paradigm != "same-different" and systems > 2:
        strata = [replace(stratum, times=systems - 1) for stratum in strata]
        notes.append("The other systems are taken as equal, the hardest case for the correction.")
    a_listener = BASE.sentences * (1 if design in EACH_SENTENCE_ONCE else among)
    a_system = a_listener * BASE.listeners / among
    cells = {LISTENER: BASE.listeners, SENTENCE: BASE.sentences, RESIDUAL: a_system}
    sources = [
        Source(
            noise * variance / min(cells[name], a_system),
            cells[name],
            frozenset({LISTENER, SENTENCE} if name == RESIDUAL else {name}),
        )
        for name, variance in variances.items()
    ]
    return Forecast(BASE, a_system, a_listener, sources, strata, test, notes, unit)


def _variances(typical: Typical, stated: Mapping[str, float]) -> dict[str, float]:
    for name, variance in stated.items():
        if name not in typical.variances:
            raise InputError(
                f"There is no variance '{name}'. {suggestion(name, typical.variances)}"
            )
        if not 0 <= variance < 1e12 or (name == RESIDUAL and not variance):
            raise InputError(f"The variance '{name}' is {variance:g}. Give a positive number.")
    return {**typical.variances, **stated}
