"""Fit the mixed model to a long table of answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.mixed_model.components import (
    Components,
    rounding_variance,
    variance_components,
)
from earmark_analysis.statistics.mixed_model.spread import Pairs, contrast, own_variances
from earmark_analysis.statistics.mixed_model.strata import Stratum, strata
from earmark_analysis.statistics.mixed_model.terms import (
    IndexArray,
    Term,
    random_terms,
    sampled_terms,
)
from earmark_analysis.statistics.mixed_model.weights import (
    WeightedMeans,
    adjusted_means,
    plain_means,
)

# The matrices are small, and NumPy's and SciPy's threads get in each other's way: with two cores,
# a fit took half as long again.
one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


@dataclass(frozen=True)
class MixedModel:
    """A fitted model. Each result is computed when first asked for, in the order of `names`."""

    names: "pd.Index[str]"
    response: FloatArray
    system: Term
    #: The listeners, the sentences or stimuli, and the speakers, as far as the table has them.
    roles: dict[str, Term]
    components: Components
    #: Whether results are to hold for the voices tested, rather than for new ones.
    fixed_speakers: bool = False
    #: How many speakers are named, for the findings to say. Empty cells form one more level.
    voices: int = 0

    @cached_property
    def sampled(self) -> dict[str, Term]:
        """The roles whose levels stand for others that were not tested."""
        fixed = "speaker" if self.fixed_speakers else None
        return {role: term for role, term in self.roles.items() if role != fixed}

    def is_random(self, term: Term) -> bool:
        """Whether another test of the same systems would draw this term's effects anew."""
        return any(map(term.is_within, self.sampled.values()))

    @property
    def variances(self) -> dict[str, float]:
        """Each random effect's variance, in squared units of the response."""
        names = [term.name for term in self.components.terms]
        return dict(zip(names, self.components.variances.tolist(), strict=True))

    @cached_property
    def unreplicated(self) -> list[str]:
        """The roles of which each system met only one, so that no uncertainty can be stated.

        A single speaker is no such lack: the results are then about that voice.
        """
        roles = [role for role in self.sampled if role != "speaker"]
        return [role for role in roles if self.system.is_within(self.sampled[role])]

    @property
    def has_uncertainty(self) -> bool:
        """False where the answers cannot show it. Every standard error is then NaN, never 0."""
        return not self.unreplicated and bool(self.components.variances.any())

    @cached_property
    def means(self) -> Estimates:
        """The plain mean of each system's answers."""
        with one_thread():
            return self._estimates(plain_means(self.response, self.system), None)

    @property
    def adjusted_means(self) -> FloatArray:
        """The means, corrected for which listeners and sentences each system met."""
        return self._adjusted.values

    @cached_property
    def mean_loadings(self) -> FloatArray:
        """What a unit of each variance adds to that of a mean, on average."""
        plain = plain_means(self.response, self.system)
        return np.asarray(self._loadings(plain, None).mean(axis=0))

    @cached_property
    def pair_loadings(self) -> FloatArray:
        """What a unit of each variance adds to that of a difference, on average."""
        first, second = np.triu_indices(len(self.names), 1)
        return np.asarray(self._loadings(self._adjusted, (first, second)).mean(axis=0))

    @cached_property
    def adjusted_estimates(self) -> Estimates:
        """The adjusted means, with their own uncertainty."""
        with one_thread():
            return self._estimates(self._adjusted, None)

    @cached_property
    def adjusted_loadings(self) -> FloatArray:
        """Terms × means × means: what a unit of each variance adds to the adjusted means' own."""
        terms = self.components.terms
        with one_thread():
            return np.array([self._adjusted.covariance(t) * self.is_random(t) for t in terms])

    def differences(self, first: IndexArray, second: IndexArray) -> Estimates:
        """The adjusted mean at each position of `first`, less that at `second`."""
        # The spread is judged among all pairs, whichever of them are asked for.
        count = len(self.names)
        position = np.zeros((count, count), dtype=np.intp)
        position[np.triu_indices(count, 1)] = np.arange(count * (count - 1) // 2)
        chosen = (position + position.T)[first, second]
        return Estimates(
            self.adjusted_means[first] - self.adjusted_means[second],
            self._all_pairs.standard_error[chosen],
            self._all_pairs.df[chosen],
        )

    @cached_property
    def _adjusted(self) -> WeightedMeans:
        if not self.has_uncertainty:
            return plain_means(self.response, self.system)
        listener = self.sampled["listener"]
        with one_thread():
            return adjusted_means(self.response, self.system, listener, self.components)

    @cached_property
    def _all_pairs(self) -> Estimates:
        first, second = np.triu_indices(len(self.names), 1)
        with one_thread():
            return self._estimates(self._adjusted, (first, second))

    def _estimates(self, means: WeightedMeans, pairs: Pairs) -> Estimates:
        values = means.values if pairs is None else means.values[pairs[0]] - means.values[pairs[1]]
        if not self.has_uncertainty:
            return Estimates(values, *np.full((2, len(values)), np.nan))
        terms = self.components.terms
        loadings = self._loadings(means, pairs)
        pooled = loadings * self.components.variances
        doubt = ((loadings @ self.components.covariance) * loadings).sum(axis=1)
        # Answers that are all alike may still hide what the scale is too coarse to show.
        hidden = rounding_variance(self.response) * loadings[:, 0]
        if (pooled.sum(axis=1) <= 1e-9 * hidden).any():
            df = np.full(len(values), self.roles["listener"].levels - 1.0)
            return Estimates(values, np.sqrt(np.maximum(hidden, pooled.sum(axis=1))), df)
        pooled_df = 2 * pooled.sum(axis=1) ** 2 / doubt
        variance, df = own_variances(means, pairs, self._strata, terms, pooled, pooled_df)
        # Many that are alike hide less: about as much as if one of them had been a step away.
        least = np.minimum(hidden * np.minimum(12 * loadings[:, 0], 1), pooled.sum(axis=1))
        return Estimates(values, np.sqrt(np.maximum(variance, least)), np.fmax(df, 1))

    def _loadings(self, means: WeightedMeans, pairs: Pairs) -> FloatArray:
        """Estimates by terms: what a unit of each variance adds. Fixed speakers add nothing."""
        terms = self.components.terms
        loadings = [contrast(means.covariance(term), pairs) for term in terms]
        return np.where([self.is_random(term) for term in terms], np.column_stack(loadings), 0.0)

    @cached_property
    def _strata(self) -> list[Stratum]:
        sampled, roles = list(self.sampled.values()), list(self.roles.values())
        return strata(self.response, self.system, sampled, roles)


def fit_mixed_model(
    table: pd.DataFrame,
    *,
    response: str = "answer",
    by: str = "system",
    factors: Sequence[Term] = (),
    fixed_speakers: bool = False,
) -> MixedModel:
    """Model a numeric `response` with a fixed mean for each value of `by`.

    `table` has a row per answer and a `listener` column. Whichever of `sentence`, `speaker` and
    `stimulus` it has become random effects too, with their interactions. With `fixed_speakers`,
    results hold for the voices tested: speaker and speaker × system add no uncertainty. Where `by`
    names the cells of several `factors`, the random effects interact with each of those too.

    >>> table = pd.DataFrame(
    ...     {"listener": list("aabbcc"), "system": list("xyxyxy"), "answer": [4, 2, 5, 4, 3, 1]}
    ... )
    >>> fit_mixed_model(table).means.value.round(2)
    array([4.  , 2.33])
    """
    values = table[response].to_numpy(dtype=float)
    codes, names = pd.factorize(table[by], sort=True, use_na_sentinel=False)
    system = Term(by, codes)
    sampled = sampled_terms(table)
    terms = random_terms(table, sampled, system, factors)
    with one_thread():
        # Shifted, so that answers that are all the same give exact zeros.
        components = variance_components(values - values[0], system, terms)
    return MixedModel(pd.Index(names), values, system, sampled, components, fixed_speakers)
