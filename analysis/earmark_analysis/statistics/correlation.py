"""Pearson's correlation, with its test and interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtri

from earmark_analysis.statistics.arrays import FloatArray


@dataclass(frozen=True)
class Correlation:
    n: int
    r: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    p: float = np.nan


def pearson(x: FloatArray, y: FloatArray) -> Correlation:
    """With Fisher's 95% interval. It is undefined for a constant, or for fewer than three points.

    >>> round(pearson(np.array([1.0, 2, 3]), np.array([1.0, 3, 2])).r, 3)
    0.5
    """
    if (n := len(x)) < 3 or np.ptp(x) < 1e-12 or np.ptp(y) < 1e-12:
        return Correlation(n)
    r = float(np.corrcoef(x, y)[0, 1])
    p = float(betainc((n - 2) / 2, 0.5, 1 - r**2))
    if n == 3:
        return Correlation(n, r, p=p)
    reach = np.tanh(ndtri(0.975) / np.sqrt(n - 3))
    return Correlation(
        n, r, float((r - reach) / (1 - r * reach)), float((r + reach) / (1 + r * reach)), p
    )
