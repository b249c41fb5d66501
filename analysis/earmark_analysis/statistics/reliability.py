"""Intraclass correlations, after Shrout and Fleiss (1979), for complete or incomplete tables."""

from typing import NamedTuple

import numpy as np

from earmark_analysis.statistics.arrays import FloatArray, ratio
from earmark_analysis.statistics.mixed_model.terms import Term


class Intraclass(NamedTuple):
    #: The listeners of an item, as a harmonic mean.
    listeners: float
    #: ICC(2,1), ICC(2,k) and ICC(3,1).
    icc_single: float
    icc_mean: float
    icc_consistency: float


def intraclass(ratings: FloatArray, item: Term, listener: Term) -> Intraclass:
    """From one rating for each listener and item that met. Too few or equal ratings give NaN.

    The variances of items, listeners and the rest come from Henderson's first method, which in a
    complete table is the analysis of variance.

    >>> item, listener = Term("clip", np.arange(6) // 2), Term("listener", np.arange(6) % 2)
    >>> np.round(intraclass(np.array([1.0, 2, 3, 4, 5, 6]), item, listener), 3)
    array([2.   , 0.889, 0.941, 1.   ])
    """
    n, each = len(ratings), float(1 / np.mean(1 / item.sizes))
    if n < item.levels + listener.levels or not np.ptp(ratings):
        return Intraclass(each, np.nan, np.nan, np.nan)
    centered, terms = ratings - ratings.mean(), (item, listener)
    squares = [
        *(term.totals(centered) ** 2 @ (1 / term.sizes) for term in terms),
        centered @ centered,
    ]
    # What a unit of each variance adds to those sums of squares, and what the mean takes away.
    expected = np.array([[n, *[item.levels] * 2], [listener.levels, n, listener.levels], [n] * 3])
    by_the_mean = np.array([*(term.sizes @ term.sizes / n for term in terms), 1])
    items, listeners, rest = np.linalg.solve(expected - by_the_mean, squares)
    # Only an incomplete table can make this negative, and a correlation then exceed 1.
    rest = max(rest, 0)
    errors = np.maximum([listeners + rest, (listeners + rest) / each, rest], 0)
    totals = np.where(items + errors > 1e-12 * centered.var(), items + errors, 0)
    return Intraclass(each, *ratio(items, totals).clip(-1, 1).tolist())
