"""One-way analysis of variance, between listeners and within them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from earmark_analysis.statistics.arrays import FloatArray

# Below this, a variance is rounding error, and F is undefined.
NO_VARIANCE = 1e-18


@dataclass(frozen=True)
class Anova:
    df1: int
    df2: int
    f: float
    #: Within listeners, from both degrees of freedom multiplied by `epsilon`.
    p: float
    epsilon: float
    p_uncorrected: float
    partial_eta_squared: float
    listeners: int


def pooled_variance(samples: Sequence[FloatArray]) -> tuple[float, int]:
    """The variance within samples, or NaN where there is none, and its degrees of freedom."""
    df = sum(len(sample) - 1 for sample in samples)
    squares = sum(float(((sample - sample.mean()) ** 2).sum()) for sample in samples)
    return (squares / df if squares > NO_VARIANCE else np.nan), df


def between_anova(samples: Sequence[FloatArray]) -> Anova:
    """Whether the means of independent samples differ.

    >>> between_anova([np.array([1.0, 2, 3]), np.array([3.0, 4, 5])]).f
    6.0
    """
    values = np.concatenate(samples)
    df1 = len(samples) - 1
    effect = sum(len(sample) * (sample.mean() - values.mean()) ** 2 for sample in samples) / df1
    error, df2 = pooled_variance(samples)
    return _test(float(effect / error), df1, df2, np.nan, len(values))


def within_anova(scores: FloatArray) -> Anova:
    """Repeated measures on listeners (rows) by conditions, with the Greenhouse-Geisser epsilon."""
    listeners, conditions = scores.shape
    df1, df2 = conditions - 1, (conditions - 1) * (listeners - 1)
    effects = scores.mean(axis=0) - scores.mean()
    residuals = scores - scores.mean(axis=1, keepdims=True) - effects
    products = residuals.T @ residuals
    if (error := np.trace(products)) < NO_VARIANCE:
        return _test(np.nan, df1, df2, np.nan, listeners)
    f = listeners * (effects**2).sum() / df1 / (error / df2)
    return _test(float(f), df1, df2, float(error**2 / (df1 * (products**2).sum())), listeners)


def _test(f: float, df1: int, df2: int, epsilon: float, listeners: int) -> Anova:
    scale = 1 if np.isnan(epsilon) else epsilon
    p, uncorrected = float(fdtrc(df1 * scale, df2 * scale, f)), float(fdtrc(df1, df2, f))
    return Anova(df1, df2, f, p, epsilon, uncorrected, f * df1 / (f * df1 + df2), listeners)
