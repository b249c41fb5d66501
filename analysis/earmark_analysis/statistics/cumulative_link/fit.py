"""Fit the cumulative-link mixed model, and estimate contrasts between its fixed effects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from earmark_analysis.statistics.arrays import BoolArray, FloatArray
from earmark_analysis.statistics.cumulative_link.blocks import Layout
from earmark_analysis.statistics.cumulative_link.categories import Categories
from earmark_analysis.statistics.cumulative_link.laplace import (
    MOST_STEPS,
    RIDGE,
    Likelihood,
    NoFitError,
    Point,
)
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.mixed_model.fit import one_thread
from earmark_analysis.statistics.mixed_model.terms import Term

FIRST_DEVIATION = 0.6
#: In log odds. Beyond it the random effects foretell every answer, their variance grows without
#: end, and Laplace's approximation means nothing.
MOST_DEVIATION = 20
#: In log likelihood. The estimates are then within a thousandth of a standard error.
TOLERANCE = 1e-7
#: In standard errors, for the second derivatives.
NUDGE = 1e-3
#: Of a finite estimate's variance, the ridge accounts for a few parts in 10,000. Where it alone
#: stops an estimate, at log odds of x, it accounts for about 1 / x.
MOST_FROM_RIDGE = 0.01
#: About a gigabyte, and five minutes.
MOST_NUMBERS, MOST_WORK = 40_000_000, 5e12


class TooLargeError(Exception):
    """The model would take more memory or time than a report should."""


@dataclass(frozen=True)
class CumulativeLink:
    terms: Sequence[Term]
    best: Point
    #: Of all the parameters, from the likelihood's second derivatives.
    covariance: FloatArray

    @property
    def deviations(self) -> FloatArray:
        """Each term's standard deviation, in log odds."""
        return np.abs(self.best.deviations)

    def contrasts(self, weights: FloatArray, redrawn: BoolArray | None = None) -> Estimates:
        """Sums of the fixed effects, with a row of `weights` for each. An infinite one is NaN.

        Only the terms that another test would have `redrawn` add uncertainty: by default, all.
        """
        point, linear = self.best, self.best.likelihood.linear
        rows = np.pad(weights, [(0, 0), (linear - weights.shape[1], 0)])
        redrawn = np.ones(len(self.terms), bool) if redrawn is None else redrawn
        information, follows = point.information
        reach = np.asarray(np.linalg.solve(information, rows.T).T, float)
        # Contrasts by terms: what each term adds to the variance.
        added = np.zeros((len(rows), len(self.terms)))
        for term, effects in enumerate(point.likelihood.layout.columns.T):
            own = follows[np.unique(effects)]
            added[:, term] = _variances(reach, own.T @ own)
        whole = _variances(rows, self.covariance[:linear, :linear])
        # The whole is at least the sum of its parts, but for the error of the derivatives.
        whole = np.maximum(whole, (reach * rows).sum(axis=1))
        variance = whole - added[:, ~redrawn].sum(axis=1)
        # Satterthwaite's approximation, from how the variance changes with each deviation.
        slopes = 2 * added * redrawn / np.where(point.deviations, point.deviations, 1)
        doubt = _variances(slopes, self.covariance[linear:, linear:])
        df = np.clip(2 * variance**2 / np.maximum(doubt, 1e-100), 1, len(point.mode.scores))
        finite = RIDGE * (reach**2).sum(axis=1) < MOST_FROM_RIDGE * (reach * rows).sum(axis=1)
        columns = rows @ point.parameters[:linear], np.sqrt(variance), df
        return Estimates(*np.where(finite, columns, np.nan))


def fit_cumulative_link(
    categories: Categories, fixed: sparse.csr_array, terms: Sequence[Term], system: Term
) -> CumulativeLink:
    """The proportional-odds model of McCullagh (1980), with a normal effect for each of `terms`.

    `fixed` is answers by fixed effects. It may have a column for every system, since contrasts do
    not depend on the scale's origin. Raises `TooLargeError` at once, or `NoFitError`.

    >>> from earmark_analysis.statistics.mixed_model.terms import indicators
    >>> system, answers = Term("system", np.arange(8) // 4), np.array([1.0, 1, 1, 2, 1, 2, 2, 2])
    >>> fit = fit_cumulative_link(Categories.of(answers), indicators([system]), [], system)
    >>> np.exp(fit.contrasts(np.array([[-1.0, 1]])).value).round(1)
    array([9.])
    """
    start = np.r_[categories.start(), np.zeros(fixed.shape[1]), [FIRST_DEVIATION] * len(terms)]
    clusters = [system, *(term for term in terms if term.main)]
    layout = min((Layout(terms, cluster) for cluster in clusters), key=lambda own: own.cost)
    numbers = layout.size + len(start) * (layout.effects + len(start))
    if numbers > MOST_NUMBERS or layout.cost * (len(start) + 30) > MOST_WORK:
        raise TooLargeError
    with one_thread():
        try:
            best = _maximize(Likelihood(categories, fixed, layout), start)
            return CumulativeLink(terms, best, _covariance(best))
        except np.linalg.LinAlgError as error:
            raise NoFitError from error


def _maximize(likelihood: Likelihood, start: FloatArray) -> Point:
    """BFGS, begun afresh from the rough covariance after every long step.

    SciPy's can neither be begun afresh, nor step back from thresholds that are out of order.
    """
    if (point := likelihood.at(start)) is None:
        raise NoFitError
    inverse = point.rough_covariance()
    for _ in range(MOST_STEPS):
        step = -inverse @ point.gradient
        if -point.gradient @ step < TOLERANCE:
            return point
        better = _downhill(point, step / max(1, np.abs(step).max() / 2))
        if np.abs(better.deviations).max(initial=0) > MOST_DEVIATION:
            break
        step, change = better.parameters - point.parameters, better.gradient - point.gradient
        if np.abs(step).max() > 0.3 or step @ change <= 0:
            inverse = better.rough_covariance()
        else:
            turn = np.eye(len(step)) - np.outer(step, change) / (step @ change)
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / (step @ change)
        point = better
    raise NoFitError


def _downhill(point: Point, step: FloatArray) -> Point:
    for _ in range(30):
        other = point.likelihood.at(point.parameters + step, point)
        if other and other.value <= point.value + 0.01 * point.gradient @ step:
            return other
        step = step / 2
    raise NoFitError


def _covariance(best: Point) -> FloatArray:
    """From differences of the gradient, in directions that all have about the same curvature."""
    directions = np.linalg.cholesky(best.rough_covariance())
    changes = []
    for direction in directions.T:
        if (near := best.likelihood.at(best.parameters + NUDGE * direction, best)) is None:
            raise NoFitError
        changes.append((near.gradient - best.gradient) @ directions / NUDGE)
    curvatures, axes = np.linalg.eigh((np.array(changes) + np.transpose(changes)) / 2)
    if curvatures[0] < -0.1:
        raise NoFitError
    # Two terms that the design cannot tell apart leave a direction flat. No contrast lies along it.
    axes = directions @ axes / np.sqrt(np.maximum(curvatures, 0.01))
    return np.asarray(axes @ axes.T)


def _variances(rows: FloatArray, covariance: FloatArray) -> FloatArray:
    return np.asarray(((rows @ covariance) * rows).sum(axis=1))
