"""Forecasts for a difference in log worth."""

from dataclasses import replace

import numpy as np

from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.best_worst.worths import Worths
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.power.forecast import (
    LISTENER,
    SENTENCE,
    Forecast,
    Size,
    Source,
    Stratum,
    Test,
)
from earmark_analysis.statistics.power.thresholds import all_pairs_test, true_spread
from earmark_analysis.statistics.power.typical import RESIDUAL, Contrast, Typical

UNIT = "units of log worth"
PER_TRIAL = 4


def _test(log_worths: FloatArray) -> Test:
    test = all_pairs_test(log_worths)
    subject = test.subject.replace(test.unit, UNIT)
    return replace(test, subject=subject, unit=UNIT, bound_by_listeners=True)


def _in_fours(systems: int, difference: float) -> Contrast:
    return Contrast(_test(np.zeros(systems)), max(systems / PER_TRIAL, 1), pools=False)


TYPICAL = Typical(
    {LISTENER: 0.15, SENTENCE: 0.3, RESIDUAL: 2.5},
    "assumed: a trial holds four clips, and listeners and sentences differ about as much as in "
    "tests of naturalness",
    seconds=25,
    designs={"side-by-side": True},
    contrast=_in_fours,
)


def best_worst_forecast(pilot: Worths) -> Forecast:
    clips, sample, pairs = pilot.clips, pilot.sample, pilot.pairs()
    slopes = pilot.contrasts(pairs)

    def variance(*roles: str) -> float:
        columns = sample.assign(trial=clips["trial"])[list(roles)]
        return float(np.median(pilot.variance(slopes, pairs, columns)[0]))

    if not (pilot.joined and len(pairs)) or np.isnan(total := variance(*sample)):
        raise InputError(
            "it cannot show how answers vary. That takes trials that join all systems, each with "
            "two listeners and two sentences. Leave the pilot out to use typical variances."
        )
    levels, systems = sample.nunique().to_dict(), len(pilot.fit.log_worths)
    listeners, a_system = levels[LISTENER], len(clips) / systems
    a_listener = clips["trial"].nunique() / listeners
    noise = variance("trial")
    shares = {
        role: max(variance(role) - noise, 0) for role in (LISTENER, SENTENCE) if role in sample
    }
    notes = []
    if "speaker" in sample:
        shares["speaker"] = max(total - noise - sum(shares.values()), 0)
        notes.append(f"The number of speakers stays at the pilot's {levels['speaker']}.")
    if SENTENCE not in sample:
        notes.append(
            "The pilot has no sentences to compare, so each trial counts as a new one, and no "
            "allowance is made for systems doing better on some."
        )
    sources = [Source(noise, a_system, frozenset({LISTENER, SENTENCE}))]
    sources += [Source(share, levels[role], frozenset({role})) for role, share in shares.items()]
    base = Size(listeners, levels.get(SENTENCE, round(a_listener)))
    strata = [Stratum(role, levels[role]) for role in shares]
    test = _test(true_spread(pilot.fit.log_worths, total / 2, lost=1))
    return Forecast(base, a_system, a_listener, sources, strata, test, notes)
