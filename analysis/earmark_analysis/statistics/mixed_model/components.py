"""Variance components from the moment equations, and how uncertain they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.mixed_model.moments import Moments, moments
from earmark_analysis.statistics.mixed_model.terms import Term

# With fewer degrees of freedom than this, a negative estimate is no evidence of a zero variance.
FEWEST_TO_POOL = 2.5
TOLERANCE = 1e-7


@dataclass(frozen=True)
class Components:
    terms: Sequence[Term]
    variances: FloatArray
    #: The sampling covariance of `variances`, from which Satterthwaite's approximation follows.
    covariance: FloatArray


def variance_components(response: FloatArray, system: Term, terms: Sequence[Term]) -> Components:
    """Estimate each term's variance. `terms` starts with the residual.

    A term with a negative estimate is pooled with the rest, as REML does at its boundary.
    All variances are 0 where the answers cannot show any.
    """
    variances, covariance = np.zeros(len(terms)), np.zeros((len(terms), len(terms)))
    if not terms:
        return Components(terms, variances, covariance)
    equations = moments(response, system, terms)
    freedom = equations.expected[:, 0]
    if freedom[0] < 0.5:
        # The effects fit the answers exactly, which leaves nothing to measure the noise by.
        return Components(terms, variances, covariance)

    active = _identifiable(equations)
    while active:
        solver = np.linalg.inv(equations.expected[np.ix_(active, active)])
        estimates = solver @ equations.squares[active]
        poolable = (estimates < 0) & (freedom[active] >= FEWEST_TO_POOL)
        if not poolable.any():
            variances[active] = np.maximum(estimates, 0)
            squares = _covariance_of_squares(equations, terms, variances, active)
            covariance[np.ix_(active, active)] = solver @ squares @ solver.T
            break
        del active[int(np.argmin(np.where(poolable, estimates, 0)))]

    if variances[[term.is_within(system) for term in terms]].sum() <= 1e-12 * response.var():
        variances[0] = rounding_variance(response)
        covariance[0, 0] = 2 * variances[0] ** 2 / freedom[0]
    return Components(terms, variances, covariance)


def rounding_variance(response: FloatArray) -> float:
    """The noise that a coarse scale can hide, so that a few listeners in accord prove little."""
    steps = np.diff(np.unique(response))
    steps = steps[steps > 1e-9 * np.ptp(response)]
    return min(float(steps.min()), 1) ** 2 / 12 if len(steps) else 0


def _identifiable(equations: Moments) -> list[int]:
    """The terms that the design tells apart. An earlier term absorbs any that it cannot."""
    scale = np.sqrt(np.maximum(np.diag(equations.expected), 1))
    expected = equations.expected / np.outer(scale, scale)
    kept: list[int] = []
    for index in range(len(scale)):
        trial = [*kept, index]
        if np.linalg.matrix_rank(expected[np.ix_(trial, trial)], tol=TOLERANCE) == len(trial):
            kept = trial
    return kept


def _covariance_of_squares(
    equations: Moments, terms: Sequence[Term], variances: FloatArray, active: list[int]
) -> FloatArray:
    """Treat each stratum (a term, less the terms that contain it) as a scaled chi-square.

    This is exact in a balanced design, and in any design where only the residual varies.
    """
    within = np.array(
        [[terms[inner].is_within(terms[outer]) for outer in active] for inner in active]
    )
    is_main = np.array([terms[index].main for index in active])
    from_strata = (within & (is_main[:, None] == is_main)).astype(float)
    to_strata = np.linalg.inv(from_strata)
    overlap = to_strata @ equations.overlap[np.ix_(active, active)] @ to_strata.T
    # The trace of A. That of its square, in `overlap`, is far less where listeners answer little.
    freedom = np.maximum(to_strata @ equations.expected[active, 0], TOLERANCE)

    own = (variances * np.diag(equations.expected))[active] / equations.expected[active, 0]
    expected = to_strata @ equations.expected[active] @ variances
    mean_squares = np.maximum(within.T @ own, expected / freedom)
    # Blocks that meet the same sentences again learn nothing new about those sentences.
    repeated = (equations.reuse[active] - 1) * own**2 * freedom
    strata = overlap * np.outer(mean_squares, mean_squares) + np.diag(repeated)
    return np.asarray(2 * from_strata @ strata @ from_strata.T)
