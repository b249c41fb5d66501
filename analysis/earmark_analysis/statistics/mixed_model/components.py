"""Variance components from the moment equations, and how uncertain they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark_analysis.statistics.mixed_model.moments import Moments, moments
from earmark_analysis.statistics.mixed_model.terms import Floats, Term

# With fewer degrees of freedom than this, a negative estimate is no evidence of a zero variance.
FEWEST_TO_POOL = 2.5
TOLERANCE = 1e-7


@dataclass(frozen=True)
class Components:
    terms: Sequence[Term]
    variances: Floats
    #: The sampling covariance of `variances`, from which Satterthwaite's approximation follows.
    covariance: Floats


def variance_components(response: Floats, system: Term, terms: Sequence[Term]) -> Components:
    """Estimate each term's variance. `terms` starts with the residual.

    A term with a negative estimate is pooled with the rest, as REML does at its boundary.
    """
    equations = moments(response, system, terms)
    within = np.array([[inner.is_within(outer) for outer in terms] for inner in terms])
    is_main = np.array([term.main for term in terms])
    freedom = equations.expected[:, 0]

    active = _identifiable(equations)
    while active:
        solver = np.linalg.inv(equations.expected[np.ix_(active, active)])
        estimates = solver @ equations.squares[active]
        poolable = (estimates < 0) & (freedom[active] >= FEWEST_TO_POOL)
        if not poolable.any():
            break
        del active[int(np.argmin(np.where(poolable, estimates, 0)))]

    variances, covariance = np.zeros(len(terms)), np.zeros((len(terms), len(terms)))
    if active:
        variances[active] = np.maximum(estimates, 0)
        squares = _covariance_of_squares(equations, variances, within, is_main, active)
        covariance[np.ix_(active, active)] = solver @ squares @ solver.T
    return Components(terms, variances, covariance)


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
    equations: Moments,
    variances: Floats,
    within: np.ndarray,
    is_main: np.ndarray,
    active: list[int],
) -> Floats:
    """Treat each stratum (a term, less the terms that contain it) as a scaled chi-square.

    This is exact in a balanced design, and in any design where only the residual varies.
    """
    among = np.ix_(active, active)
    from_strata = (within & (is_main[:, None] == is_main))[among].astype(float)
    to_strata = np.linalg.inv(from_strata)
    overlap = to_strata @ equations.overlap[among] @ to_strata.T
    freedom = np.maximum(np.diag(overlap), TOLERANCE)

    own = (variances * np.diag(equations.expected))[active] / equations.expected[active, 0]
    expected = to_strata @ equations.expected[active] @ variances
    mean_squares = np.maximum(within[among].T @ own, expected / freedom)
    # Blocks that meet the same sentences again learn nothing new about those sentences.
    repeated = (equations.reuse[active] - 1) * own**2 * freedom
    strata = overlap * np.outer(mean_squares, mean_squares) + np.diag(repeated)
    return np.asarray(2 * from_strata @ strata @ from_strata.T)
