"""EER, Cavg and Cllr as in NIST's language recognition evaluations, with speakers resampled."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtrit

from earmark_analysis.statistics.arrays import BoolArray, FloatArray, ratio

RESAMPLES = 1000
SEED = 0
LIMITS = (0.025, 0.975)


def resampled_weights(speakers: "pd.Series[str]", languages: "pd.Series[str]") -> FloatArray:
    """Samples × segments: how often each segment counts. The first sample is the data itself.

    Each of the others draws n − 1 of a language's n speakers with replacement, since n would
    understate the variance of a few (Rao and Wu, 1988).
    """
    codes = pd.factorize(speakers, sort=True)[0]
    # A speaker of several languages is drawn once for them all, among the speakers of the first.
    strata = languages.groupby(codes).min()
    strata = strata.where(strata.duplicated(keep=False), "")
    random = np.random.default_rng(SEED)
    weights = np.ones((1 + RESAMPLES, len(strata)))
    for members in strata.groupby(strata).indices.values():
        if (n := len(members)) > 1:
            weights[1:, members] = random.multinomial(n - 1, [1 / n] * n, RESAMPLES) * n / (n - 1)
    return weights[:, codes]


def equal_error_rates(scores: FloatArray, is_target: BoolArray, weights: FloatArray) -> FloatArray:
    """For each row of `weights`, where the interpolated ROC curve has equal error rates."""
    order = np.argsort(-scores)
    last_of_ties = np.diff(scores[order], append=-np.inf) != 0
    hits, alarms = (
        np.pad(ratio(passed, passed[:, -1:]), ((0, 0), (1, 0)))
        for kind in (is_target, ~is_target)
        for passed in [(weights * kind)[:, order].cumsum(axis=1)[:, last_of_ties]]
    )
    return np.array([np.interp(1, h + a, a) for h, a in zip(hits, alarms, strict=True)])


def average_costs(
    ratios: FloatArray, is_target: BoolArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Cavg (0 to 1) and Cllr (bits) for each row of `weights`, at a target prior of one half.

    `ratios` and `is_target` are segments × languages, and each language has segments. Targets get
    half of a detector's cost, and the other languages share the rest equally.
    """
    count = is_target.shape[1]
    against = np.where(is_target, -ratios, ratios)
    share = np.where(is_target, 0.5, 0.5 / (count - 1))
    errors, bits = (ratios > 0) != is_target, np.logaddexp(0, against) / np.log(2)
    cavg, cllr = (
        ratio((weights * (share * loss).sum(axis=1)) @ is_target, weights @ is_target).mean(axis=1)
        for loss in (errors, bits)
    )
    return cavg, cllr


def with_interval(samples: FloatArray, df: float, trials: float = 0) -> FloatArray:
    """The first sample, and 95% limits from the spread of the others. None where `df` is 0.

    With few speakers the percentiles lie too close, so the limits are Student's, on the scale of
    square roots, where such figures are nearly normal. For a rate, give the number of `trials`:
    its interval is never narrower than Jeffreys', so a test without errors claims no certainty.
    """
    estimate = samples[0]
    if not df > 0:
        return np.array([estimate, np.nan, np.nan])
    reach = stdtrit(df, LIMITS) * np.nanstd(np.sqrt(samples))
    ends = (np.sqrt(estimate) + reach).clip(0, 1 if trials else None) ** 2
    if trials:
        jeffreys = betaincinv(trials * estimate + 0.5, trials * (1 - estimate) + 0.5, LIMITS)
        ends = np.append(ends, jeffreys)
    return np.array([estimate, ends.min(), ends.max()])


def balanced_trials(is_target: BoolArray) -> float:
    """How many trials would give one rate the precision of the mean of misses and false alarms."""
    return float(4 / (1 / is_target.sum() + 1 / (~is_target).sum()))
