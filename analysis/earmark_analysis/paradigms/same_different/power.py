"""A forecast from a same-different pilot, for the tests that its report makes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.same_different.sample import Sample
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.discrimination import correct_rates
from earmark_analysis.statistics.pair_rates import SENTENCES
from earmark_analysis.statistics.power.forecast import (
    LEAST_ERRORS,
    LISTENER,
    SENTENCE,
    Forecast,
    Size,
    Source,
    Stratum,
    Test,
)
from earmark_analysis.statistics.power.thresholds import CHANCE_TEST, all_pairs_test, variance_left
from earmark_analysis.statistics.power.typical import RESIDUAL, Contrast, Typical

SPEAKER = "speaker"
_TOO_FEW = (
    "it cannot show how answers vary. That takes several listeners, each with several same and "
    "different trials. Leave the pilot out to use typical variances."
)


def _pair_test(percents: FloatArray) -> Test:
    unit = "percentage points of correct answers"
    subject = f"{unit} between two of {len(percents)} conditions"
    return replace(all_pairs_test(percents), subject=subject, unit=unit)


TYPICAL = Typical(
    {LISTENER: 60, RESIDUAL: 1540},
    "from same-different answers in the Voice Conversion Challenge 2020",
    seconds=10,
    designs={"balanced-pairs": False},
    contrast=lambda conditions, _: Contrast(
        _pair_test(np.zeros(conditions)), conditions, pools=False
    ),
    in_percent=True,
    unit="trials a condition",
)


def discrimination_forecast(sample: Sample, difference: float) -> Forecast:
    """Of a difference between conditions, or where there is only one, of one from chance.

    `sample` holds the trials with a truth.
    """
    trials = sample.modeled
    trials = trials.assign(correct=100.0 * (trials["is_same"] == trials["said_same"]))
    if (
        "condition" in trials
        and (named := trials[trials["condition"] != ""])["condition"].nunique() > 1
    ):
        return _with_materials(_between_conditions(named), named, sample)
    return _with_materials(_against_chance(trials, difference), trials.assign(condition=""), sample)


def _with_materials(forecast: Forecast, trials: pd.DataFrame, sample: Sample) -> Forecast:
    """Adds the variance of speakers and sentences, which no number of trials makes smaller."""
    sources, strata, notes = list(forecast.sources), list(forecast.strata), []
    if sample.random or SENTENCES[0] in trials:
        alone = trials[["listener", "condition", "is_same", "said_same"]]
        whole = _variance(trials)
        # A few speakers often agree by chance, and then enough listeners would seem to suffice.
        least = LEAST_ERRORS * whole * (2 / (sample.voices - 1)) ** 0.5 if sample.random else 0
        added = max(whole - _variance(alone), least)
        sources.append(Source(added, 1, frozenset({SPEAKER})))
        notes.append("More trials are taken to reuse the pilot's speakers and sentences.")
    if sample.random:
        # The speakers' part is measured through the noise of guessing, on their few df.
        sources[1] = replace(sources[1], roles=sources[1].roles | {SPEAKER})
        strata.append(Stratum(SPEAKER, sample.voices))
        notes.append("The number of speakers limits the power, however many listeners there are.")
    if sample.voices:
        notes.insert(0, f"The test holds{sample.whom}.")
    return replace(forecast, sources=sources, strata=strata, notes=notes)


def _variance(trials: pd.DataFrame) -> float:
    """The analysis's own, of a difference between conditions or else of the one's accuracy."""
    cells, names = pd.factorize(trials["condition"])
    rates = correct_rates(trials, cells, compared=True)
    found = rates.differences(*np.triu_indices(len(names), 1)) if len(names) > 1 else rates.sums(50)
    return float(np.nan_to_num(pd.Series(found.standard_error**2).mean()))


def _between_conditions(trials: pd.DataFrame) -> Forecast:
    cells = trials.groupby(["listener", "condition"])["correct"]
    scores = cells.mean().unstack()
    conditions, listeners = scores.shape[1], len(scores)
    if scores.count(axis=1).max() > 1:
        scores = scores.dropna()
        scores, measured = scores.sub(scores.mean(axis=1), axis=0), len(scores)
        df, stratum = (measured - 1) * (conditions - 1), Stratum(LISTENER, measured)
    else:
        df, measured = listeners - conditions, listeners
        stratum = Stratum(LISTENER, listeners, lost=conditions)
    each = float(scores.count().mean())
    one_trial = trials.groupby(["listener", "condition", "is_same"])["correct"].var().mean()
    if df < 1 or not one_trial > 0:
        raise InputError(_TOO_FEW)
    observed = float(((scores - scores.mean()) ** 2).sum().sum()) / df
    guessing = float(one_trial * (1 / cells.size()).mean())
    # Pairs that everyone finds easy or hard add no noise. Only a clear shortfall shows that.
    if 0 < observed < guessing * scipy.stats.chi2.ppf(0.05, df) / df:
        guessing = observed
    count = float(cells.size().mean())
    sources = _sources(2 * (observed - guessing) / each, 2 * guessing / each, each, count)
    return Forecast(
        Size(measured, round(count)),
        each * count,
        len(trials) / listeners,
        sources,
        [stratum],
        _pair_test(cells.mean().groupby("condition").mean().to_numpy()),
        unit="trials a condition",
    )


def _against_chance(trials: pd.DataFrame, difference: float) -> Forecast:
    cells = trials.groupby(["listener", "is_same"])["correct"]
    rates, counts = cells.mean().unstack().dropna(), cells.size().unstack().dropna()
    if len(rates) < 2 or rates.shape[1] < 2:
        raise InputError(_TOO_FEW)
    listeners, count = len(rates), float(counts.sum(axis=1).mean())
    guessed = float((cells.var() / cells.size()).unstack().sum(axis=1).mean()) / 4
    skill = float(rates.mean(axis=1).to_numpy().var(ddof=1)) - guessed
    # The noise of guessing is that of the accuracy to be found, not of the pilot's.
    guessing = 50**2 * variance_left(difference) * float((1 / counts).sum(axis=1).mean()) / 4
    return Forecast(
        Size(listeners, round(count)),
        listeners * count,
        count,
        _sources(skill / listeners, guessing / listeners, listeners, count),
        [Stratum(LISTENER, listeners)],
        CHANCE_TEST,
        unit="trials",
    )


def _sources(skill: float, guessing: float, listeners: float, trials: float) -> list[Source]:
    return [
        Source(max(skill, 0), listeners, frozenset({LISTENER})),
        Source(guessing, listeners * trials, frozenset({LISTENER, SENTENCE})),
    ]
