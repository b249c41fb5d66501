"""Laplace's approximation to the likelihood, with its exact gradient.

An answer has the probability F(a) − F(b), where F is the logistic function, and a and b are its
category's upper and lower thresholds less its fixed and random effects. The random effects are Λu,
with u standard normal. The parameters are those of the thresholds, then the fixed effects, and
then each term's standard deviation, whose sign means nothing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.cumulative_link.blocks import Equations, Layout
from earmark_analysis.statistics.cumulative_link.categories import Categories

#: A normal prior with a standard deviation of 100 on every parameter. It moves no estimate
#: visibly, but fixes the scale's origin, and stops one that would be infinite.
RIDGE = 1e-4
MODE_TOLERANCE = 1e-9
MOST_STEPS = 200


class NoFitError(ArithmeticError):
    """The search for the best parameters did not settle."""


class Likelihood:
    def __init__(self, categories: Categories, fixed: sparse.csr_array, layout: Layout) -> None:
        self.layout, codes = layout, categories.codes
        thresholds = sparse.csr_array(np.pad(categories.thresholds, [(1, 1), (0, 0)]))
        #: Answers by the parameters before the deviations: what each adds to a, and to b.
        self.upper, self.lower = (
            sparse.hstack([thresholds[codes + side], -fixed], format="csr") for side in (1, 0)
        )
        self.linear: int = self.upper.shape[1]
        self._top = np.where(codes == categories.count - 1, np.inf, 0)
        self._bottom = np.where(codes == 0, -np.inf, 0)

    def at(self, parameters: FloatArray, near: "Point | None" = None) -> "Point | None":
        """None where the thresholds are out of order. A point `near` by saves most of the work."""
        linear, deviations = np.split(parameters, [self.linear])
        limits = np.array([self.upper @ linear + self._top, self.lower @ linear + self._bottom])
        if (limits[0] <= limits[1]).any():
            return None
        design = self.layout.design(deviations)
        start = near.mode.effects if near else np.zeros(self.layout.effects)
        mode, equations = _Guess(limits, design, start), near.equations if near else None
        last = np.inf
        # Newton's method, which keeps its equations for as long as they bring it on quickly.
        for _ in range(MOST_STEPS):
            equations = equations or Equations(self.layout, deviations, mode.weights)
            step = equations.solve(design.T @ mode.scores - mode.effects)
            mode, size = mode.moved(step), np.abs(step).max()
            if size < MODE_TOLERANCE:
                return Point(
                    self, parameters, mode, Equations(self.layout, deviations, mode.weights)
                )
            equations, last = (equations, size) if size < last / 2.5 else (None, np.inf)
        raise NoFitError


class _Guess:
    """Values for the random effects, and how well they explain the answers."""

    def __init__(self, limits: FloatArray, design: sparse.csr_array, effects: FloatArray) -> None:
        self.limits, self.design, self.effects = limits, design, effects
        shifted = limits - design @ effects
        #: F and its derivative, at a and at b.
        self.below = expit(shifted)
        self.density = self.below * (1 - self.below)
        #: The first derivative of each answer's log probability by its effects, and minus the next.
        self.scores, self.weights = self.below.sum(axis=0) - 1, self.density.sum(axis=0)
        # F(a) − F(b) = F(a) F(−b) (1 − exp(b − a)), and the last factor is free of the effects.
        self.misfit = effects @ effects / 2 - log_expit(shifted * [[1], [-1]]).sum()

    def moved(self, step: FloatArray) -> "_Guess":
        """By as much of the step as does no harm."""
        for halvings in range(MOST_STEPS):
            guess = _Guess(self.limits, self.design, self.effects + step / 2**halvings)
            if guess.misfit <= self.misfit * (1 + 1e-12) + 1e-12:
                return guess
        raise NoFitError


@dataclass(frozen=True)
class Point:
    """Some parameters, with the likeliest random effects for them."""

    likelihood: Likelihood
    parameters: FloatArray
    mode: _Guess
    equations: Equations

    @property
    def deviations(self) -> FloatArray:
        return self.parameters[self.likelihood.linear :]

    @cached_property
    def _widths(self) -> FloatArray:
        return np.asarray(self.mode.limits[0] - self.mode.limits[1])

    @cached_property
    def _narrowness(self) -> FloatArray:
        """1 / (exp(a − b) − 1), which is 0 for the two outer categories."""
        return np.asarray(-np.exp(-self._widths) / np.expm1(-self._widths))

    @cached_property
    def _inverse(self) -> FloatArray:
        return self.equations.inverse_by_answer()

    @cached_property
    def value(self) -> float:
        """Minus the log likelihood, with the ridge."""
        widths = np.log(-np.expm1(-self._widths)).sum()
        ridge = RIDGE * self.parameters @ self.parameters / 2
        return float(self.mode.misfit - widths + self.equations.half_log_determinant + ridge)

    @cached_property
    def gradient(self) -> FloatArray:
        likelihood, mode, columns = self.likelihood, self.mode, self.likelihood.layout.columns
        spread = self._inverse @ self.deviations
        # The determinant depends on a and b through the weights, and so on the mode, which moves.
        bends = (spread @ self.deviations) / 2 * mode.density * (1 - 2 * mode.below)
        pull = self.equations.solve(-mode.design.T @ bends.sum(axis=0))
        upper, lower = mode.below + bends + mode.density * (mode.design @ pull)
        upper, lower = upper - 1 - self._narrowness, lower + self._narrowness
        linear = likelihood.upper.T @ upper + likelihood.lower.T @ lower
        deviations = (
            mode.weights @ spread
            + mode.scores @ pull[columns]
            - (upper + lower) @ mode.effects[columns]
        )
        return np.asarray(np.concatenate([linear, deviations]) + RIDGE * self.parameters)

    @cached_property
    def information(self) -> tuple[FloatArray, FloatArray]:
        """On the thresholds and fixed effects, were the variances known; and how the mode follows.

        The second is effects by those parameters.
        """
        likelihood, density = self.likelihood, self.mode.density
        upper, lower, gap = likelihood.upper, likelihood.lower, likelihood.upper - likelihood.lower
        above, below = upper.multiply(density[0, :, None]), lower.multiply(density[1, :, None])
        narrow = gap.multiply((self._narrowness * (1 + self._narrowness))[:, None])
        direct = (upper.T @ above + lower.T @ below + gap.T @ narrow).toarray()
        shared = self.mode.design.T @ (above + below)
        follows = self.equations.solve(shared.toarray())
        return direct - shared.T @ follows + RIDGE * np.eye(len(direct)), follows

    def rough_covariance(self) -> FloatArray:
        """Near the inverse of the second derivatives, and always positive definite."""
        linear, columns = self.likelihood.linear, self.likelihood.layout.columns
        covariance = np.zeros((len(self.parameters), len(self.parameters)))
        covariance[:linear, :linear] = np.linalg.inv(self.information[0])
        for term, deviation in enumerate(self.deviations):
            # Each effect tells of its term's variance as far as the answers determine it.
            known = 1 - self._inverse[:, term, term]
            told = known**2 @ (1 / np.bincount(columns[:, term])[columns[:, term]])
            slope = abs(self.gradient[linear + term] * deviation)
            covariance[linear + term, linear + term] = (deviation**2 + 1e-12) / (
                2 * told + slope + 1e-12
            )
        return covariance
