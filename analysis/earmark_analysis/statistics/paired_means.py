"""The uncertainty of a difference between two means that share listeners, sentences or speakers.

Each answer has an influence on the difference. Summed over a listener, the influences of the two
sides cancel as far as that listener was the same on both, and so for sentences and speakers. The
variances of these sums are combined as in multiway clustering: those of single factors are added,
and those of their combinations, which were counted twice, are taken off. With listeners alone it
is the paired t-test if all are shared, and Welch's test if none is. With listeners × sentences in
full, the variance is the analysis of variance's (MS listeners + MS sentences − MS interaction) / n.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from earmark_analysis.statistics.arrays import BoolArray, FloatArray, ratio
from earmark_analysis.statistics.mixed_model.terms import IndexArray, Term, crossed
from earmark_analysis.statistics.pair_variance import joint


class PairedMeans:
    """The means of two sides, both at the mix of strata that the two have together.

    Strata are what the design fixed, such as conditions. Each has answers on both sides.

    >>> values, is_second = np.array([1.0, 5, 9, 2, 7, 12]), np.arange(6) > 2
    >>> pair = PairedMeans(values, is_second, np.zeros(6, int))
    >>> pair.means, np.round(pair.error([Term("listener", np.arange(6) % 3)]), 3)
    (array([5., 7.]), array([0.577, 2.   ]))
    """

    def __init__(self, values: FloatArray, is_second: BoolArray, strata: IndexArray) -> None:
        self._values, self._side = values, is_second.astype(np.intp)
        self._strata, self._cells = Term("stratum", strata), Term("cell", 2 * strata + self._side)
        #: They sum to 1 on each side.
        self._weights = (self._strata.sizes.repeat(2) / self._cells.sizes)[self._cells.codes]
        self._weights /= len(values)
        self.means = np.asarray(np.bincount(self._side, self._weights * values), float)

    def error(self, factors: Sequence[Term]) -> tuple[float, float]:
        """The difference's standard error and degrees of freedom, were `factors` drawn afresh."""
        factors = _outermost(self._varying(factors))
        residuals = self._cells.centered(self._values)
        for factor in factors:
            residuals = residuals - self._canceling(residuals, factor)
        influence = self._weights * residuals * (1 - 2 * self._side)
        spreads = {
            chosen: self._between(influence, crossed(*chosen))
            for count in range(1, len(factors) + 1)
            for chosen in combinations(factors, count)
        }
        variance = -sum((-1) ** len(chosen) * own for chosen, (own, _) in spreads.items())
        for pair in combinations(factors, 2):
            # Taking off the mean hides some of what one factor adds to the other's sums.
            for one, other in (pair, pair[::-1]):
                variance += (spreads[one,][0] - spreads[pair][0]) / self._df_of_a_side(other)
        doubt = sum(own_doubt for _, own_doubt in spreads.values())
        alone = (spreads[factor,] for factor in factors)
        singles = [(own, own**2 / own_doubt) for own, own_doubt in alone if own_doubt > 0]
        # What is left of sides that agree exactly is rounding.
        if not singles or max(singles)[0] <= 1e-20 * np.mean(self._values**2):
            return np.nan, np.nan
        # A sum with negative terms can fall to nothing by chance, where no single factor does.
        least_variance, least_df = np.min(singles, axis=0)
        variance = max(variance, least_variance)
        return float(np.sqrt(variance)), float(max(variance**2 / doubt, least_df))

    def jackknife_error(self, voices: IndexArray) -> tuple[float, float]:
        """The same from leaving out each voice in turn, where `voices` has two for each answer.

        Pairs that have a voice in common go together, which clusters of pairs would overlook. A
        voice that is in all of a side's answers, such as a target, is part of the design and stays.
        """
        count, twice = voices.max() + 1, voices[:, 0] == voices[:, 1]
        cells, once = (2 * voices + self._side[:, None]).ravel(), np.where(twice, 0.5, 1)
        sums, sizes = (
            np.bincount(self._side, own)
            - np.bincount(cells, np.repeat(own * once, 2), 2 * count).reshape(-1, 2)
            for own in (self._weights * self._strata.centered(self._values), self._weights)
        )
        without = ratio(sums, np.where(sizes > 1e-9, sizes, 0)) @ [1, -1]
        if (df := np.count_nonzero(~np.isnan(without)) - 1) < 1:
            return np.nan, np.nan
        return float(np.sqrt(df * np.nanvar(without))), float(df)

    def _shares_of_cells(self, factor: Term) -> FloatArray:
        """For each answer, the share of its cell that its level holds."""
        both = joint(factor.codes, self._cells.codes)
        return np.asarray(np.bincount(both)[both] / self._cells.sizes[self._cells.codes])

    def _varying(self, factors: Sequence[Term]) -> list[Term]:
        """A level that fills a cell is part of it, as the one voice of a system is.

        Its answers still vary, by the next smaller unit that they have.
        """
        kept: list[Term] = []
        for factor in sorted(factors, key=lambda term: -term.levels):
            fills = self._shares_of_cells(factor) == 1
            if fills.all():
                continue
            if fills.any():
                inner = (term.codes for term in reversed(kept) if term.is_within(factor))
                smaller = factor.levels + next(inner, np.arange(len(fills)))
                codes = np.unique(np.where(fills, smaller, factor.codes), return_inverse=True)[1]
                factor = Term(factor.name, codes)
            kept.append(factor)
        return kept

    def _by_side(self, factor: Term) -> FloatArray:
        """Levels × sides: their weights."""
        totals = np.bincount(2 * factor.codes + self._side, self._weights, 2 * factor.levels)
        return np.asarray(totals, float).reshape(-1, 2)

    def _df_of_a_side(self, factor: Term) -> float:
        return max(2 / float((self._by_side(factor) ** 2).sum()) - 1, 1)

    def _canceling(self, residuals: FloatArray, factor: Term) -> FloatArray:
        """The part of each level's effect that weighs alike on both sides.

        It leaves the level's own sum as it is. Where listeners heard other sentences the second
        time, it would be noise in the other factors' sums.
        """
        shares = self._by_side(factor)
        common = factor.totals(residuals) / factor.sizes * np.minimum(*shares.T)
        return np.asarray(common[factor.codes] / shares[factor.codes, self._side])

    def _between(self, influence: FloatArray, factor: Term) -> tuple[float, float]:
        """The variance from the scatter between levels, and its square over its df."""
        # A level pulls its cell's mean toward itself, which hides that share of its own scatter.
        free = 1 - self._shares_of_cells(factor)
        squares = factor.totals(influence / np.sqrt(np.where(free > 0, free, np.inf))) ** 2
        # Levels of the first side, of the second and of both each have a scatter of their own.
        first, second = self._by_side(factor).T
        kind, sizes = (first > 0) + 2 * (second > 0), first + second
        variances, total, left, squared = (
            np.bincount(kind, own)
            for own in (squares, sizes, factor.totals(self._weights * free), sizes**2)
        )
        # Kish's effective number of levels, less those that the cells' means used up.
        df = np.fmax(ratio(total * left, squared), 1)
        return float(variances.sum()), float((variances**2 / df).sum())


def _outermost(factors: Sequence[Term]) -> list[Term]:
    """The scatter between speakers already holds that of their clips."""
    kept: list[Term] = []
    for factor in sorted(factors, key=lambda term: term.levels):
        if not any(factor.is_within(other) for other in kept):
            kept.append(factor)
    return kept
