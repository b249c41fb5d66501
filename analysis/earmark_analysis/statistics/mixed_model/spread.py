"""How far each mean's or difference's own variance departs from the pooled one.

Listeners agree about a hidden reference and argue about a poor system, so one variance for all
would be too wide for the first and too narrow for the second. Each estimate's own scatter is
shrunk toward the pooled one by empirical Bayes: fully, where they differ no more than by chance.
"""

import numpy as np
from scipy import sparse

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.mixed_model.terms import IndexArray, Term


def contrast(covariance: FloatArray, pairs: tuple[IndexArray, IndexArray] | None) -> FloatArray:
    """The variance of each mean, or of the difference within each of `pairs`."""
    own = np.diag(covariance)
    if pairs is None:
        return own
    return np.maximum(own[pairs[0]] + own[pairs[1]] - 2 * covariance[pairs], 0)


def relative_spread(
    influence: FloatArray,
    system: Term,
    cluster: Term,
    pooled: FloatArray,
    pairs: tuple[IndexArray, IndexArray] | None,
) -> tuple[FloatArray, FloatArray]:
    """A factor for each `pooled` variance, from the scatter between clusters, and its variance."""
    cells = (cluster.codes, system.codes)
    totals = sparse.csr_array((influence, cells))
    observed = contrast((totals.T @ totals).toarray(), pairs)
    shares = sparse.csr_array((1 / system.sizes[system.codes], cells))
    freedom = 1 / shares.power(2).sum(axis=0) - 1
    if pairs is not None:
        freedom = np.minimum(freedom[pairs[0]], freedom[pairs[1]])

    factor, variance = np.ones(len(pooled)), np.zeros(len(pooled))
    usable = (freedom > 0.99) & (pooled > 0)
    if usable.sum() < 2 or not observed[usable].any():
        return factor, variance
    freedom = freedom[usable]
    ratio = observed[usable] / pooled[usable] * (1 + 1 / freedom)
    ratio /= np.average(ratio, weights=freedom)
    chance = 2 / freedom
    scatter = np.average((ratio - 1) ** 2 - chance, weights=freedom)
    real = max(scatter, 0) / (1 + np.average(chance, weights=freedom))
    trust = real / (real + chance)
    factor[usable] = 1 + trust * (ratio - 1)
    variance[usable] = trust * chance * factor[usable] ** 2
    return factor, variance
