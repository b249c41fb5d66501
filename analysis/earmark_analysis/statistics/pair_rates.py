"""Rates in trials of two clips, with intervals that allow for listeners, speakers and sentences."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from earmark_analysis.statistics.arrays import BoolArray, FloatArray, ratio
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.pair_variance import Codes, Matrix, PairVariance, Strata, joint
from earmark_analysis.statistics.two_way import FTest
from earmark_analysis.statistics.wilson import wilson

SPEAKERS = ["first_speaker", "second_speaker"]
SENTENCES = ["first_sentence", "second_sentence"]


class PairRates:
    """The rate of true `flags` in each cell. `cells` numbers them from 0, with none left out.

    `trials` has `listener`. Whichever of `SPEAKERS` and `SENTENCES` it has are taken as samples.
    Each cell has two strata, its same and its different pairs, whose numbers the design fixes.
    Without the column `is_same`, all are in the first. `differences` needs `compared`.
    """

    def __init__(
        self, trials: pd.DataFrame, flags: ArrayLike, cells: ArrayLike, *, compared: bool = False
    ) -> None:
        cell, values = np.asarray(cells, dtype=np.intp), np.asarray(flags, dtype=float)
        count = cell.max() + 1
        codes = 2 * cell + (~trials["is_same"].to_numpy() if "is_same" in trials else 0)
        sizes = np.bincount(codes, minlength=2 * count).astype(float)
        totals = np.bincount(codes, values, 2 * count)
        self._rates = totals / sizes.clip(min=1)
        self._sizes, self._totals = sizes.reshape(-1, 2), totals.reshape(-1, 2)
        self._mix = self._sizes / self._sizes.sum(axis=1, keepdims=True)
        shrunk = (totals + 0.5) / (sizes + 1)
        self._independent = shrunk * (1 - shrunk) / (sizes + 1)

        listeners = pd.factorize(trials["listener"])[0]
        first_met = np.unique(joint(cell, listeners), return_index=True)[1]
        self._one_listener = np.bincount(cell[first_met]) < 2
        blocks = np.arange(2 * count) // 2 * (not compared)
        strata = Strata(codes, listeners, values - self._rates[codes], sizes, blocks)
        self._variance = PairVariance(strata, _materials(trials))

    def percents(self) -> pd.DataFrame:
        """For each cell: n, estimate, se, df, ci_low and ci_high.

        The interval is Wilson's, for as many independent answers as would be equally precise.
        """
        means, n = self.sums(self._mix), self._sizes.sum(axis=1)
        share, error = self._totals.sum(axis=1) / n, means.standard_error
        spread = share * (1 - share)
        low, high = wilson(share, np.where(spread > 0, spread / error**2, n), means.df)
        scaled = {"estimate": share, "se": error, "ci_low": low, "ci_high": high}
        return (100 * pd.DataFrame(scaled)).assign(n=n.astype(int), df=means.df)

    def sums(self, weights: ArrayLike, *, bounded: bool = True) -> Estimates:
        """Each cell's two rates, weighted and summed. `bounded` is explained in `_estimates`."""
        return self._estimates(self._by_cell(weights), self._one_listener, bounded)

    def differences(self, first: Codes, second: Codes) -> Estimates:
        """The percentage in each cell of `first`, less that in the cell of `second`.

        Both are taken at the mix of same and different pairs that they have together. With a mix
        each, a mere leaning to one answer would make them differ.
        """
        one, other = self._sizes[first], self._sizes[second]
        shared = (one + other) * (one * other > 0)
        unlike = ~shared.any(axis=1)
        mix = 100 * np.where(unlike[:, None], 0.5, ratio(shared, shared.sum(axis=1, keepdims=True)))
        strata = np.column_stack([2 * first, 2 * first + 1, 2 * second, 2 * second + 1])
        values = np.column_stack([mix, -mix]) * (self._sizes.ravel()[strata] > 0)
        places = (np.arange(len(mix)).repeat(4), strata.ravel())
        weights = Matrix((values.ravel(), places), shape=(len(mix), self._sizes.size))
        unknown = self._one_listener[first] | self._one_listener[second] | unlike
        gaps = self._estimates(weights, unknown, bounded=True)
        return replace(gaps, value=np.where(unlike, np.nan, gaps.value))

    @property
    def comparable(self) -> BoolArray:
        """The cells that a `test` can use: those with both kinds of pairs, if any has both."""
        both = self._sizes.all(axis=1)
        return np.asarray((both | ~both.any()) & ~self._one_listener)

    def test(self, contrasts: FloatArray) -> FTest:
        """That all `contrasts` of `comparable` cells are 0, at one mix of same and different pairs.

        Their summed squares are set against their summed variances (Brunner, Dette and Munk, 1997),
        since a few speakers are too few to invert the contrasts' covariance.
        """
        if not (count := len(contrasts)):
            return FTest(0)
        used = np.abs(contrasts).sum(axis=0) > 1e-9
        mix = self._sizes[used].sum(axis=0) * (self._sizes > 0)
        mix = mix / mix.sum(axis=1, keepdims=True).clip(min=1)
        weights = (contrasts[:, :, None] * mix).reshape(count, -1)
        # Scaled so that a small cell's noise does not drown the others.
        root = np.linalg.cholesky((weights / self._sizes.ravel().clip(min=1)) @ weights.T)
        found = self._estimates(Matrix(np.linalg.solve(root, weights)), False, bounded=True)
        variances = found.standard_error**2
        df = variances.sum() ** 2 / (variances**2 / found.df).sum()
        return FTest(count, float(df), float((found.value**2).sum() / variances.sum()), 1)

    def _by_cell(self, weights: ArrayLike) -> Matrix:
        strata = np.arange(self._sizes.size)
        values = np.broadcast_to(weights, self._sizes.shape) * (self._sizes > 0)
        return Matrix((values.ravel(), (strata // 2, strata)))

    def _estimates(self, weights: Matrix, unknown: ArrayLike, bounded: bool) -> Estimates:
        variance, df = self._variance.of(weights)
        # A stratum that one listener heard shows no spread, but has that of independent answers.
        variance += weights.power(2) @ (self._independent * (self._variance.listeners.repeats == 0))
        error: FloatArray = np.sqrt(variance.clip(min=0))
        if bounded:
            # Listeners may agree by chance, so no interval is narrower than independent answers'.
            least = np.sqrt(weights.power(2) @ self._independent)
            error = np.maximum(error, least * ndtri(0.975) / stdtrit(df, 0.975))
        missing = np.where(unknown, np.nan, 0)
        return Estimates(weights @ self._rates, error + missing, df + missing)


def _materials(trials: pd.DataFrame) -> list[Codes]:
    found = [_codes(trials[sides]) for sides in (SPEAKERS, SENTENCES) if sides[0] in trials]
    if len(found) == 2:
        speakers, sentences = (levels.ravel() + 1 for levels in found)
        # Where no two speakers share a sentence, new speakers bring new sentences with them.
        if len(pd.unique(joint(speakers, sentences))) == len(pd.unique(sentences)):
            return found[:1]
    return found


def _codes(sides: pd.DataFrame) -> Codes:
    codes, names = pd.factorize(pd.concat([side for _, side in sides.items()]))
    numbers = np.cumsum(names != "") - 1
    return np.asarray(np.where(names != "", numbers, -1)[codes].reshape(2, -1))
