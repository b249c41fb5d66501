"""Each system's mean as a weighted sum of the answers, and the exact variance of such sums.

The weights come close to generalized least squares. Any shortfall costs a little power and no
validity, since the variance is computed for the weights that were really used.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import ndtri

from earmark_analysis.statistics.arrays import FloatArray, ratio
from earmark_analysis.statistics.mixed_model.components import Components
from earmark_analysis.statistics.mixed_model.terms import Term, indicators

LEVELS_AT_ONCE = 20_000
SPARSE_SLOWDOWN = 3
# Relative to the total variance: keeps the equations solvable when a variance is estimated as 0.
LEAST_VARIANCE = 1e-4
# A prior this much wider than the total variance shrinks nothing, yet still fixes the origin.
UNSHRUNK = 1e4
# In standard errors.
CLEARLY = 3


@dataclass(frozen=True)
class WeightedMeans:
    """The weights of the answers (rows) in the means (columns) are `design @ mixing`."""

    design: sparse.csr_array
    mixing: FloatArray
    values: FloatArray

    def covariance(self, term: Term, residuals: FloatArray | None = None) -> FloatArray:
        """What a unit of this term's variance adds to the covariance of the means.

        With `residuals`, it is what their scatter between the term's levels adds: the sandwich.
        """
        members = term.members
        if residuals is not None:
            cells = residuals[members.indices], members.indices, members.indptr
            members = sparse.csr_array(cells, shape=members.shape)
        totals = members @ self.design
        if np.diff(totals.indptr).max() * SPARSE_SLOWDOWN < len(self.values):
            return np.asarray(self.mixing.T @ ((totals.T @ totals) @ self.mixing))
        covariance = np.zeros((len(self.values), len(self.values)))
        for start in range(0, term.levels, LEVELS_AT_ONCE):
            weights = totals[start : start + LEVELS_AT_ONCE] @ self.mixing
            covariance += weights.T @ weights
        return covariance


def plain_means(response: FloatArray, system: Term) -> WeightedMeans:
    means = system.totals(response) / system.sizes
    return WeightedMeans(indicators([system]), np.diag(1 / system.sizes), means)


def adjusted_means(
    response: FloatArray, system: Term, listener: Term, components: Components
) -> WeightedMeans:
    """Means corrected for who heard each system, and on what. Balance makes them the plain ones."""
    shares = components.variances / components.variances.sum()
    variances = dict(zip(components.terms, np.maximum(shares, LEAST_VARIANCE), strict=True))
    precision = _precision(system, listener, variances)
    priors = {term: variance for term, variance in variances.items() if term.main}

    design = indicators([system, *priors])
    weighted = sparse.csr_array(sparse.diags_array(precision) @ design)
    gram, totals = design.T @ weighted, weighted.T @ response
    if listener in priors:
        unshrunk = priors | {listener: UNSHRUNK}
        effects = _solve(_penalized(gram, system, unshrunk), totals)
        leniency = effects[system.levels :][: listener.levels]
        if _leniency_follows_systems(leniency, system, listener):
            priors = unshrunk

    equations = _penalized(gram, system, priors)
    mixing = np.column_stack([_solve(equations, row) for row in np.eye(system.levels, len(totals))])
    effects = _solve(equations, totals)
    moved = _sensitivity(response, design @ effects, system)
    uncorrected = np.eye(len(totals), system.levels) / system.totals(precision)
    mixing = moved * mixing + (1 - moved) * uncorrected
    # From the first answer, so that the solver's rounding does not grow with the scale's origin.
    values = response[0] + (weighted.T @ (response - response[0])) @ mixing
    return WeightedMeans(weighted, mixing, values)


def _sensitivity(response: FloatArray, fitted: FloatArray, system: Term) -> FloatArray:
    """How far the main effects move each system: 1, unless its answers clearly show less.

    A lenient listener cannot lift a system that is at the ceiling, so it needs no correction.
    """
    own, shift = system.centered(response), system.centered(fitted)
    squares = system.totals(shift**2)
    squares[squares <= 1e-12 * (own @ own)] = np.nan
    slope = system.totals(own * shift) / squares
    rest = system.totals((own - slope[system.codes] * shift) ** 2)
    error = np.sqrt(ratio(rest / squares, np.maximum(system.sizes - 2, 0)))
    return np.asarray(np.nan_to_num(slope + CLEARLY * error, nan=1).clip(0, 1))


def _precision(system: Term, listener: Term, variances: dict[Term, float]) -> FloatArray:
    """Each answer's weight. Ten from one listener, or on one clip, count for less than ten."""
    inside = {term: variance for term, variance in variances.items() if term.is_within(system)}
    answers = len(system.codes)

    def covariance_times(values: FloatArray, terms: Sequence[Term] = tuple(inside)) -> FloatArray:
        return np.asarray(sum(inside[term] * term.totals(values)[term.codes] for term in terms))

    operator = LinearOperator((answers, answers), matvec=covariance_times, dtype=float)
    best = cg(operator, np.ones(answers), rtol=1e-8, maxiter=200)[0]
    best = np.maximum(best / (system.totals(best) / system.sizes)[system.codes], 0.01)
    # The scale sets how far a listener's own answers are trusted to show their leniency.
    alone = 1 / covariance_times(np.ones(answers), [t for t in inside if t.is_within(listener)])
    return np.asarray(best * (system.totals(alone) / system.totals(best))[system.codes])


def _leniency_follows_systems(leniency: FloatArray, system: Term, listener: Term) -> bool:
    """Whether some system met more lenient listeners than chance explains (Mundlak's test).

    Shrinking the listeners' effects would then leave part of their leniency in the differences.
    """
    heard = (system.members @ listener.members.T).toarray() / system.sizes[:, None]
    excess = heard - heard.mean(axis=0)
    chance = leniency.std(ddof=1) * np.linalg.norm(excess, axis=1)
    limit = -ndtri(0.05 / system.levels)
    return bool((np.abs(excess @ leniency) > limit * chance + 1e-12).any())


def _penalized(gram: sparse.sparray, system: Term, priors: dict[Term, float]) -> sparse.csr_array:
    penalties = [np.full(term.levels, 1 / variance) for term, variance in priors.items()]
    ridge = np.concatenate([np.zeros(system.levels), *penalties])
    return sparse.csr_array(gram + sparse.diags_array(ridge))


def _solve(equations: sparse.csr_array, totals: FloatArray) -> FloatArray:
    # As plain functions, since SciPy's own wrapping of a matrix costs as much as these products.
    scaling, operator = 1 / equations.diagonal(), partial(LinearOperator, equations.shape)
    times, scaled = operator(equations.dot, dtype=float), operator(scaling.__mul__, dtype=float)
    return np.asarray(cg(times, totals, rtol=1e-12, M=scaled)[0])
