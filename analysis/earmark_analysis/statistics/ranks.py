"""Intervals for ranks, from the pairs that differ significantly."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from earmark_analysis.statistics.arrays import Codes


def rank_limits(count: int, better: Codes, worse: Codes) -> tuple[Codes, Codes]:
    """The best and the worst rank, from 1, that each of `count` systems may truly have.

    Each of `better` is shown to beat the one at its place in `worse`, and so all that this one
    beats. Where those claims all hold at once with 95% confidence, so do all the intervals.

    >>> [limits.tolist() for limits in rank_limits(4, np.array([0, 1]), np.array([1, 2]))]
    [[1, 2, 3, 1], [2, 3, 4, 4]]
    """
    shown = csr_array((np.ones(len(better)), (better, worse)), (count, count))
    leads_to = np.isfinite(shortest_path(shown, unweighted=True))
    # Preferences can run in a circle, which puts none of its systems above another.
    beats = leads_to & ~leads_to.T
    return 1 + beats.sum(axis=0), count - beats.sum(axis=1)
