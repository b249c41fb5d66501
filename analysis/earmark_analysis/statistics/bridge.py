"""Differences between systems of two tests, through the systems that both tests had.

Each system is measured from the mean of the shared ones in its own test, which removes a shift of
the whole scale. But systems do not all shift alike. The standard deviation τ of their own shifts
adds τ²(1 + 1/k) to a difference's variance, with k shared systems. Two or three shifts say little
of τ, and one says nothing, so the interval averages over every τ that they and a weak prior allow,
as in a Bayesian meta-analysis of few studies.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, softmax, stdtrit

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.estimates import ALPHA, Estimates
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import IndexArray, Term

#: The prior of τ is half of Student's t, whose scale is this share of the standard deviation of one
#: system's answers: about 0.2 points for a five-point opinion score.
PRIOR_SHARE, PRIOR_DF = 0.25, 3
#: The values of τ that are tried, in units of that scale.
GRID = np.geomspace(0.01, 300, 80)


@dataclass(frozen=True)
class Bank:
    """One of the two tests."""

    model: MixedModel
    #: The positions of the shared systems, in the same order on both sides.
    shared: IndexArray
    #: The roles of which the other test had some of the same, such as sentences.
    recurring: frozenset[str]

    @cached_property
    def _among_shared(self) -> float:
        """The variance of a shared system's distance from their mean, on average."""
        first, second = self.shared[np.array(np.triu_indices(len(self.shared), 1))]
        errors = self.model.differences(first, second).standard_error if len(first) else first
        return float((errors**2).sum() / len(self.shared) ** 2)

    def leads(self, systems: IndexArray) -> Estimates:
        """Each of these systems, minus the mean of the shared ones."""
        count = len(self.shared)
        gaps = self.model.differences(systems.repeat(count), np.tile(self.shared, len(systems)))
        value, variance, df = (
            own.reshape(-1, count).mean(axis=1)
            for own in (gaps.value, gaps.standard_error**2, gaps.df)
        )
        # Each pair has a variance of its own, and together they need not be those of any one model.
        variance = np.maximum(variance - self._among_shared, variance / 2)
        return Estimates(value, np.sqrt(variance), df)

    def noise(self) -> float:
        """The variance that chance adds to one shared system's shift, beside the others'.

        What a sentence or a listener of both tests does to a system cancels in its shift.
        """
        model, count = self.model, len(self.shared)
        if count == 1:
            return 0
        parts = model.pair_loadings * model.components.variances
        fresh = [not self._recurs(term) for term in model.components.terms[1:]]
        return float(self._among_shared * count / (count - 1) * parts @ [1, *fresh] / parts.sum())

    def _recurs(self, term: Term) -> bool:
        roles = self.model.roles
        return all(role in self.recurring for role in roles if term.is_within(roles[role]))


@dataclass(frozen=True)
class Bridge:
    first: Bank
    second: Bank

    @cached_property
    def shifts(self) -> FloatArray:
        """Of each shared system, the first test minus the second."""
        one, other = (bank.model.adjusted_means[bank.shared] for bank in (self.first, self.second))
        return np.asarray(one - other)

    @cached_property
    def prior_scale(self) -> float:
        models = self.first.model, self.second.model
        variances = [model.system.centered(model.response).var() for model in models]
        return PRIOR_SHARE * float(np.sqrt(np.mean(variances)))

    def _posterior(self) -> FloatArray:
        """The probability of each τ of the grid, by the restricted likelihood of the shifts."""
        count = len(self.shifts)
        variance = (self.prior_scale * GRID) ** 2 + self.first.noise() + self.second.noise()
        misfit = (count - 1) * np.log(variance) + count * self.shifts.var() / variance
        # The grid is even in log τ.
        prior = np.log(GRID) - (PRIOR_DF + 1) / 2 * np.log1p(GRID**2 / PRIOR_DF)
        return np.asarray(softmax(prior - misfit / 2))

    def differences(self, first: IndexArray, second: IndexArray) -> pd.DataFrame:
        """Each of `first` minus each of `second`, which varies fastest, with intervals and p."""
        one, other = self.first.leads(first), self.second.leads(second)
        value = np.subtract.outer(one.value, other.value).ravel()
        rows = pd.DataFrame({"difference": value, "ci_low": np.nan, "ci_high": np.nan, "p": np.nan})
        if not (self.first.model.has_uncertainty and self.second.model.has_uncertainty):
            return rows
        variance, doubt = (
            np.add.outer(*parts).ravel()
            for parts in (
                [own.standard_error**2 for own in (one, other)],
                [own.standard_error**4 / own.df for own in (one, other)],
            )
        )
        # Widened so that, were τ known to be 0, the interval would be Student's.
        variance *= (stdtrit(variance**2 / doubt, ALPHA / 2) / ndtri(ALPHA / 2)) ** 2
        unlike = (self.prior_scale * GRID) ** 2 * (1 + 1 / len(self.shifts))
        errors, weights = np.sqrt(variance[:, None] + unlike), self._posterior()

        def beyond(distance: FloatArray) -> FloatArray:
            return np.asarray(2 * ndtr(-np.abs(distance)[:, None] / errors) @ weights)

        # Bisection, on the logarithm of the interval's half width.
        half = errors[:, 0]
        for step in 8 * 0.5 ** np.arange(24):
            half = half * np.exp(step * np.sign(beyond(half) - ALPHA))
        return rows.assign(ci_low=value - half, ci_high=value + half, p=beyond(value))
