"""Tukey's honestly significant differences.

The studentized range is a double integral, which SciPy evaluates afresh for every pair. Its inner
part depends only on the number of means, so here that is tabulated once and shared by all pairs.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.special import gammainccinv, gammaincinv, ndtr

from earmark_analysis.statistics.anova import NO_VARIANCE, pooled_variance
from earmark_analysis.statistics.arrays import FloatArray

WIDEST_RANGE = 20.0


def tukey_between(samples: Mapping[str, FloatArray], level: float = 0.95) -> pd.DataFrame:
    """All pairs of independent samples, of any sizes (Tukey-Kramer)."""
    values = list(samples.values())
    variance, df = pooled_variance(values)
    sizes = np.array([len(sample) for sample in values])
    errors = np.sqrt(variance * (1 / sizes[:, None] + 1 / sizes))
    return _pairs(list(samples), np.array([sample.mean() for sample in values]), errors, df, level)


def tukey_within(scores: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    """All pairs of the columns of `scores`, which has a row for each listener.

    Each pair has the error of its own differences. A pooled one would assume sphericity, which
    fails whenever one condition is near the ceiling.
    """
    values = scores.to_numpy(float)
    variances = (values[:, :, None] - values[:, None, :]).var(axis=0, ddof=1)
    errors = np.sqrt(np.where(variances > NO_VARIANCE, variances, np.nan) / len(values))
    return _pairs(list(scores.columns), values.mean(axis=0), errors, len(values) - 1, level)


def _pairs(
    names: Sequence[str], means: FloatArray, errors: FloatArray, df: int, level: float
) -> pd.DataFrame:
    first, second = np.triu_indices(len(names), 1)
    difference, unit = means[first] - means[second], errors[first, second] / np.sqrt(2)
    reach = unit * range_critical(1 - level, len(names), df)
    return pd.DataFrame(
        {
            "first": np.take(names, first),
            "second": np.take(names, second),
            "difference": difference,
            "ci_low": difference - reach,
            "ci_high": difference + reach,
            "p_adjusted": range_tail(np.abs(difference) / unit, len(names), df),
        }
    )


def range_tail(q: ArrayLike, means: int, df: float) -> FloatArray:
    """The chance that the studentized range of this many means exceeds `q`.

    >>> round(float(range_tail(3.877, 3, 10)), 3)
    0.05
    """
    # The trapezoid rule over the logarithm of the estimated standard deviation.
    ends = np.array([gammaincinv(df / 2, 1e-16), gammainccinv(df / 2, 1e-16)]) * 2 / df
    logs = np.linspace(np.log(ends[0]) / 2, np.log(ends[1]) / 2, 64 + int(800 / df))
    density = df * (logs - np.expm1(2 * logs) / 2)
    weights = np.exp(density - density.max())
    ranges = np.minimum(np.multiply.outer(q, np.exp(logs)), WIDEST_RANGE)
    return np.asarray(
        np.minimum(np.exp(_log_range_tail(means)(ranges)) @ weights / weights.sum(), 1)
    )


def range_critical(alpha: float, means: int, df: float) -> float:
    # By its logarithm, since an early look at a few listeners asks for a vast one.
    return float(np.exp(brentq(lambda log: range_tail(np.exp(log), means, df) - alpha, -5, 40)))


@lru_cache(maxsize=16)
def _log_range_tail(means: int) -> CubicSpline:
    """The log of the chance that the range of standard normal values exceeds a given width."""
    widths = np.linspace(0, WIDEST_RANGE, 501)
    highest = np.linspace(-8, 18, 261)
    below = ndtr(highest)
    density = np.exp(-(highest**2) / 2) * below ** (means - 1)
    far_below = np.minimum(ndtr(highest - widths[:, None]) / below, 1 - 1e-16)
    any_far_below = -np.expm1((means - 1) * np.log1p(-far_below))
    return CubicSpline(widths, np.log(any_far_below @ density / density.sum()))
