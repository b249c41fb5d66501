"""Intervals for error rates and costs, from resampling the speakers."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv, expit, logit, ndtri, stdtrit

from earmark_analysis.statistics.arrays import FloatArray

RESAMPLES = 1000
SEED = 0
LIMITS = (0.025, 0.975)


def resampled_weights(strata: "pd.Series[str]") -> FloatArray:
    """Samples × speakers: how often each counts. The first sample is the data itself.

    `strata` has a value for each speaker, such as their language. Each other sample draws n − 1 of
    a stratum's n speakers with replacement, since n would understate the variance of a few (Rao
    and Wu, 1988). Speakers who are alone in their strata are drawn together.
    """
    strata = strata.where(strata.duplicated(keep=False), "")
    random = np.random.default_rng(SEED)
    weights = np.ones((1 + RESAMPLES, len(strata)))
    for members in strata.groupby(strata).indices.values():
        if (n := len(members)) > 1:
            weights[1:, members] = random.multinomial(n - 1, [1 / n] * n, RESAMPLES) * n / (n - 1)
    return weights


def with_interval(samples: FloatArray, df: float, trials: float = 0) -> FloatArray:
    """The first sample, and 95% limits from the spread of the others. None where `df` is 0.

    With few speakers the percentiles lie too close, so the limits are Student's, on a scale where
    such figures are nearly normal: square roots, or log odds for a rate over random speakers. For a
    rate, give the number of `trials`: its interval is never narrower than Jeffreys', so a test
    without errors claims no certainty.
    """
    estimate = samples[0]
    if not df > 0:
        return np.array([estimate, np.nan, np.nan])
    t, spread = stdtrit(df, LIMITS), np.nanstd(np.sqrt(samples))
    if trials and df < np.inf and 0 < estimate < 1:
        error = 2 * spread / (np.sqrt(estimate) * (1 - estimate))
        # A few speakers make most of the errors, and a sample that lacks them also varies less.
        # Edgeworth's limits allow for that skew, as it is where speakers' rates are log-normal.
        z = ndtri(LIMITS)
        skewed = z * error + (z**2 + 1) / 2 * (1 - 2 * estimate) * error**2
        side = int(estimate < 0.5)
        ends = expit(logit(estimate) + np.append(t * error, skewed[side]))
    else:
        ends = (np.sqrt(estimate) + t * spread).clip(0, 1 if trials else None) ** 2
    if trials:
        jeffreys = betaincinv(trials * estimate + 0.5, trials * (1 - estimate) + 0.5, LIMITS)
        ends = np.append(ends, jeffreys)
    return np.array([estimate, ends.min(), ends.max()])
