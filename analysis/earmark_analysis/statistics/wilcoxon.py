"""Wilcoxon's tests between two systems, on each listener's mean rating of them."""

from typing import NamedTuple

import numpy as np
from scipy import special

from earmark_analysis.statistics.arrays import FloatArray

MOST_FOR_EXACT = 50
# Means that are equal on paper must tie, whatever their last binary digits.
DECIMALS = 10


class RankTest(NamedTuple):
    test: str
    listeners: int
    statistic: float
    p: float


def wilcoxon(first: FloatArray, second: FloatArray) -> RankTest:
    """Compare two arrays with a mean for each listener, NaN where they did not hear the system.

    The test is the signed-rank one if any listener heard both systems, and otherwise the rank-sum.
    """
    differences = (first - second).round(DECIMALS)
    differences = differences[~np.isnan(differences)]
    if len(differences):
        return RankTest("signed-rank", len(differences), *signed_rank(differences))
    # Imported only here, since it takes longer to load than a usual report's tests take.
    from scipy.stats import mannwhitneyu

    first, second = (means[~np.isnan(means)].round(DECIMALS) for means in (first, second))
    result = mannwhitneyu(first, second)
    return RankTest("rank-sum", len(first) + len(second), result.statistic, result.pvalue)


def signed_rank(differences: FloatArray) -> tuple[float, float]:
    """The sum of the positive differences' ranks, and its two-sided p. Zeros are dropped.

    Up to 50 differences p is exact, even with ties. Above, it is normal with continuity correction.

    >>> signed_rank(np.array([1.0, 2, 2, 3, 0, 4]))
    (15.0, 0.0625)
    """
    differences = differences[differences != 0]
    sizes = np.abs(differences)
    in_order = np.sort(sizes)
    ranks = (in_order.searchsorted(sizes, "left") + in_order.searchsorted(sizes, "right") + 1) / 2
    positive = float(ranks[differences > 0].sum())
    smaller = min(positive, ranks.sum() - positive)
    if len(ranks) > MOST_FOR_EXACT:
        tail = special.ndtr((smaller + 0.5 - ranks.sum() / 2) / np.sqrt((ranks**2).sum() / 4))
    else:
        # Doubled, since tied ranks end in a half.
        ways = np.zeros(int(2 * smaller) + 1)
        ways[0] = 1
        for rank in (2 * ranks).astype(int):
            ways[rank:] += ways[:-rank].copy()
        tail = ways.sum() / 2.0 ** len(ranks)
    return positive, min(1.0, float(2 * tail))
