"""Each listener's bias and inconsistency, by the subject model of Li and Bampis (2017)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.mixed_model.terms import IndexArray

MOST_ITERATIONS = 500
TOLERANCE = 1e-7


class ListenerBias(NamedTuple):
    #: How far above the average listener each one rates the same items.
    bias: FloatArray
    #: The standard deviation of their ratings around the item's quality plus their bias.
    inconsistency: FloatArray


def listener_bias(ratings: FloatArray, listeners: IndexArray, items: IndexArray) -> ListenerBias:
    """Fit rating = item's quality + listener's bias + listener's inconsistency × noise.

    IndexArray count from 0. A listener who shares no item with another gets NaN.

    Plain maximum likelihood lets one listener define the quality of thinly rated items, and then
    finds that listener flawless. So the variances allow for each rating's own share in its item's
    quality, as REML does, and start from one rating's worth of the pooled variance.
    """
    count = int(listeners.max()) + 1
    someone = np.empty(items.max() + 1, dtype=np.intp)
    someone[items] = listeners
    shared = np.bincount(items, listeners != someone[items])[items] > 0
    result = ListenerBias(*np.full((2, count), np.nan))
    if shared.any():
        listeners, known = pd.factorize(listeners[shared])
        items = pd.factorize(items[shared])[0]
        result.bias[known], result.inconsistency[known] = _fit(ratings[shared], listeners, items)
    return result


def _fit(
    ratings: FloatArray, listeners: IndexArray, items: IndexArray
) -> tuple[FloatArray, FloatArray]:
    given = np.bincount(listeners)
    precision = TOLERANCE * (ratings.std() or 1)
    bias, variance = np.zeros(len(given)), np.ones(len(given))
    for _ in range(MOST_ITERATIONS):
        weights = 1 / variance[listeners]
        shares = weights / np.bincount(items, weights)[items]
        offsets = ratings - np.bincount(items, shares * (ratings - bias[listeners]))[items]
        previous = np.concatenate([bias, np.sqrt(variance)])
        bias = np.bincount(listeners, offsets) / given
        squares = np.bincount(listeners, (offsets - bias[listeners]) ** 2)
        freedom = np.bincount(listeners, 1 - shares) * (1 - 1 / given)
        pooled = squares.sum() / freedom.sum() if freedom.any() else 0
        variance = np.maximum((squares + pooled) / (freedom + 1), precision**2)
        bias -= bias.mean()
        if np.abs(np.concatenate([bias, np.sqrt(variance)]) - previous).max() < precision:
            break
    return bias, np.where(given > 1, np.sqrt(variance), np.nan)
