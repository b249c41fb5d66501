"""Each mean's or difference's own variance, where it departs from the pooled one.

Listeners agree about a hidden reference and argue about a poor system, so one variance for all
would be too wide for the first and too narrow for the second. The pooled model says how large the
variances are on average, and each estimate's own scatter says what share of that it has.
docs/methods/mixed-model.md derives this.
"""

from collections.abc import Sequence

import numpy as np

from earmark_analysis.statistics.arrays import FloatArray, ratio
from earmark_analysis.statistics.mixed_model.components import FEWEST_TO_POOL
from earmark_analysis.statistics.mixed_model.shrinkage import shrunk
from earmark_analysis.statistics.mixed_model.strata import Stratum
from earmark_analysis.statistics.mixed_model.terms import IndexArray, Term
from earmark_analysis.statistics.mixed_model.weights import WeightedMeans

Pairs = tuple[IndexArray, IndexArray] | None


def contrast(covariance: FloatArray, pairs: Pairs) -> FloatArray:
    """The variance of each mean, or of the difference within each of `pairs`."""
    own = np.diag(covariance)
    if pairs is None:
        return own
    return np.maximum(own[pairs[0]] + own[pairs[1]] - 2 * covariance[pairs], 0)


def own_variances(
    means: WeightedMeans,
    pairs: Pairs,
    strata: Sequence[Stratum],
    terms: Sequence[Term],
    pooled: FloatArray,
    pooled_df: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """The estimates' variances and degrees of freedom. `pooled` is estimates by `terms`."""
    count = len(pooled)
    # Estimates by strata: what each stratum adds to the variance, beyond the finer ones in it.
    added, totals, trust, freedom, counts = np.zeros((5, count, len(strata)))
    # How much of what one stratum adds (last axis) lies inside another (middle axis).
    overlap = np.zeros((count, len(strata), len(strata)))
    owner = np.full(len(terms), -1)
    scale = np.ones(count)
    for index, stratum in enumerate(strata):
        inside = np.array([term.is_within(stratum.cluster) for term in terms])
        for finer in range(index):
            its = owner == finer
            shared = ratio(pooled[:, its & inside].sum(axis=1), pooled[:, its].sum(axis=1))
            overlap[:, index, finer] = np.nan_to_num(shared, nan=its.any() and inside[its].all())
        owner[inside & (owner < 0)] = index

        whole = pooled[:, inside].sum(axis=1)
        observed, freedom[:, index] = _observed(means, pairs, stratum)
        factor, trust[:, index] = _factors(observed, whole, scale, freedom[:, index])
        if index == 0:
            # The finest stratum has the most degrees of freedom, so the others start from it.
            scale = factor
        known = (overlap[:, index] * added).sum(axis=1)
        added[:, index] = np.maximum(factor * whole - known, 0)
        totals[:, index] = added[:, index] + known
        counts[:, index] = (added[:, index] > 0) | (freedom[:, index] < FEWEST_TO_POOL)

    # The variance is a sum of the strata's totals, some of them subtracted.
    signs = np.zeros_like(totals)
    for index in reversed(range(len(strata))):
        signs[:, index] = counts[:, index] * (1 - (signs * overlap[:, :, index]).sum(axis=1))
    variance = added.sum(axis=1)
    alone = (signs * totals) ** 2 / np.maximum(freedom, 1)
    own = (trust * alone).sum(axis=1)
    borrowed = 1 - np.nan_to_num(ratio(own, alone.sum(axis=1)))
    return variance, ratio(variance**2, own + borrowed * variance**2 / pooled_df)


def _observed(
    means: WeightedMeans, pairs: Pairs, stratum: Stratum
) -> tuple[FloatArray, FloatArray]:
    """The scatter between the stratum's clusters, and its degrees of freedom."""
    scatter = means.covariance(stratum.cluster, stratum.residuals)
    observed, kept, freedom = contrast(scatter, pairs), stratum.kept, stratum.freedom
    if pairs is not None:
        first, second = pairs
        kept = (kept[first] + kept[second]) / 2
        freedom = np.minimum(freedom[first], freedom[second])
    return ratio(observed, kept), freedom


def _factors(
    observed: FloatArray, pooled: FloatArray, expected: FloatArray, freedom: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """What to multiply each `pooled` variance by, and how far that rests on its own scatter."""
    factors, trust = expected.copy(), np.zeros(len(pooled))
    usable = (freedom > 0.99) & (pooled > 0)
    if usable.sum() > 1 and observed[usable].any():
        ratios = observed[usable] / (pooled * expected)[usable]
        # Where the finest stratum's spreads differ, no other's can be counted on to follow them.
        least = float(np.log(expected[usable]).var())
        departures, trust[usable] = shrunk(ratios, freedom[usable], least)
        factors[usable] *= departures / np.average(departures, weights=expected[usable])
    return factors, trust
