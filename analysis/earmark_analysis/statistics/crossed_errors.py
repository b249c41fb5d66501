"""Standard errors of means over answers that share listeners, clips or speakers, and sentences.

The variance is cluster-robust in several ways at once (Cameron, Gelbach and Miller, 2011). That
between listeners and that between units both hold their interaction, which is counted once. In
a complete design this is the analysis of variance's (MS listeners + MS units − MS interaction) / n.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from earmark_analysis.statistics.arrays import Codes, FloatArray, ratio
from earmark_analysis.statistics.ballots import one_hot
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.wilson import wilson

#: Answers × columns.
Values: TypeAlias = FloatArray | sparse.csr_array
#: Anything smaller is rounding error.
NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Sample:
    """What each answer was drawn with, numbered from 0."""

    listener: Codes
    #: The speaker where results are to hold for new speakers, and otherwise the clip.
    unit: Codes
    #: What another study would have in the same proportions, so that its differences are no error.
    stratum: Codes
    sentence: Codes | None = None
    #: Given where the unit is the speaker.
    clip: Codes | None = None

    def take(self, rows: Codes) -> Self:
        sentence, clip = (None if own is None else own[rows] for own in (self.sentence, self.clip))
        return type(self)(self.listener[rows], self.unit[rows], self.stratum[rows], sentence, clip)


class _Spread(NamedTuple):
    #: Groups × columns: the variance of the mean, were these clusters all that is sampled.
    variance: FloatArray
    #: One column. It is 0 where the clusters cannot be told from the strata.
    df: FloatArray
    #: Groups × columns: fewer, where a few strata hold most of the variance (Welch).
    welch_df: FloatArray


class CrossedMeans:
    """The mean of each column in each group of answers. Groups are numbered from 0."""

    def __init__(self, values: Values, groups: Codes, sample: Sample) -> None:
        self.values, self.groups, self.sample = values, groups, sample
        self.n = np.bincount(groups)[:, None]
        self._cell = combined(groups, sample.stratum)
        self._cell_sizes = np.bincount(self._cell)
        self._cell_groups = one_hot(_owners(self._cell, groups)).T.tocsr()
        sums = _dense(one_hot(self._cell).T @ values)
        self._cell_means = sums / self._cell_sizes[:, None]
        self.sums: FloatArray = self._cell_groups @ sums

    def estimates(self, pull: "CrossedMeans | None" = None) -> Estimates:
        """Groups × columns. With one listener there is no standard error.

        A figure such as kappa is made of whole panels, and depends on a listener in another way
        than on a clip. `pull` then has the values that say how.
        """
        units, own = self._units, pull or self
        listeners = own._listeners
        shared = own._interaction(listeners, own._units, self.sample.listener, self.sample.unit)
        variance = units.variance
        if self.sample.clip is not None:
            # A few speakers may happen to be alike, but new ones are never surer than new clips.
            variance = np.maximum(variance, self._spread(self.sample.clip).variance)
        variance = variance + np.maximum(listeners.variance - shared, 0)
        least = np.where((units.df == 0) | (pull is None), listeners.variance, 0)
        variance = np.maximum(variance, least)
        spreads = [units, listeners]
        if (sentence := self.sample.sentence) is not None:
            sentences = self._spread(sentence)
            shared = np.maximum(
                self._interaction(sentences, units, sentence, self.sample.unit),
                self._interaction(sentences, self._listeners, sentence, self.sample.listener),
            )
            variance = variance + np.maximum(sentences.variance - shared, 0)
            spreads.append(sentences)
        error = np.where(listeners.df > 0, np.sqrt(variance), np.nan)
        return Estimates(ratio(self.sums, self.n), error, _satterthwaite(variance, spreads))

    @property
    def only_listeners(self) -> bool:
        """Whether nothing else was sampled, since each stratum has one unit."""
        return not self._units.df.any()

    @cached_property
    def _units(self) -> _Spread:
        return self._spread(self.sample.unit)

    @cached_property
    def _listeners(self) -> _Spread:
        return self._spread(self.sample.listener)

    def _spread(self, clusters: Codes) -> _Spread:
        """Each cluster's squared residual, raised by its leverage (Bell and McCaffrey, 2002)."""
        if len(self.n) > 1:
            clusters = combined(self.groups, clusters)
        used = np.bincount(clusters) > 0
        clusters = (used.cumsum() - 1)[clusters]
        sizes = np.bincount(clusters)
        if len(sizes) == len(clusters):
            return self._spread_of_answers()
        shape = len(sizes), len(self._cell_sizes)
        counts = sparse.csr_array((np.ones(len(clusters)), (clusters, self._cell)), shape)
        sums = one_hot(clusters).T.tocsr() @ self.values
        free = 1 - counts.power(2) @ (1 / self._cell_sizes) / sizes
        free[free < NEGLIGIBLE] = 0
        weights = np.nan_to_num(ratio(1, free))

        # The square of sums − counts × means is multiplied out, so that sparse sums stay sparse.
        weighted, means = counts.T @ sparse.diags_array(weights), self._cell_means
        home = _owners(clusters, self._cell)
        homes = sparse.csc_array((weights, home, np.arange(len(home) + 1)), shape[::-1])
        raw = _dense(homes @ sums**2)
        squares = raw + means * (weighted @ counts @ means - 2 * _dense(weighted @ sums))
        left, squared = (np.bincount(home, term, shape[1]) for term in (sizes * free, sizes**2))
        return self._pooled(squares, raw, left, squared, nested=counts.nnz == len(sizes))

    def _spread_of_answers(self) -> _Spread:
        """The same, far more quickly, where each answer is a cluster."""
        sizes = self._cell_sizes.astype(float)
        raw = _dense(one_hot(self._cell).T @ self.values**2)
        weights = np.nan_to_num(ratio(sizes, sizes - 1))[:, None]
        squares = weights * (raw - sizes[:, None] * self._cell_means**2)
        return self._pooled(squares, raw, sizes - 1, sizes, nested=True)

    def _pooled(
        self,
        squares: FloatArray,
        raw: FloatArray,
        left: NDArray[Any],
        squared: NDArray[Any],
        *,
        nested: bool,
    ) -> _Spread:
        """From each cell's sums over its clusters: of squared residuals, of squared totals, of the
        size that leverage leaves, and of squared sizes. `nested`: no cluster is in two strata.
        """
        total = self._cell_groups @ squares
        total[total < NEGLIGIBLE * (self._cell_groups @ raw)] = 0
        # Kish's effective number of clusters, less those that the means used up.
        df = self.n * ((self._cell_groups @ left) / (self._cell_groups @ squared))[:, None]
        welch_df = np.broadcast_to(df, total.shape)
        if nested:
            own_df = np.maximum(self._cell_sizes * left / squared, 1)[:, None]
            doubt = self._cell_groups @ (squares**2 / own_df)
            welch_df = np.fmin(df, ratio(total**2, np.where(total > 0, doubt, 0)))
        return _Spread(total / self.n**2, df, welch_df)

    def _interaction(self, one: _Spread, other: _Spread, *clusters: Codes) -> FloatArray:
        """What two spreads share: that of their cells, less what each explains where they cross."""
        cells = self._spread(combined(*clusters))
        df = cells.df - one.df - other.df
        squares = cells.df * cells.variance - one.df * one.variance - other.df * other.variance
        return np.where(df > 0.5, np.maximum(ratio(squares, df), 0), cells.variance)


def _satterthwaite(variance: FloatArray, spreads: list[_Spread]) -> FloatArray:
    dfs = [np.where(spread.df > 0, np.maximum(spread.welch_df, 1), np.inf) for spread in spreads]
    doubt = sum(
        np.minimum(spread.variance, variance) ** 2 / df
        for spread, df in zip(spreads, dfs, strict=True)
    )
    return np.asarray(np.fmax(ratio(variance**2, doubt), np.min(dfs, axis=0)))


def percents(shares: Estimates, n: FloatArray | Codes) -> dict[str, FloatArray]:
    """Shares of `n` outcomes as percentages, in one row each: estimate, se, df, ci_low, ci_high.

    The interval is Wilson's for as many independent outcomes as would be equally precise.
    """
    share = shares.value.clip(0, 1)
    # Outcomes that happen to agree, as at a ceiling, still leave one outcome's worth of doubt.
    error = np.maximum(shares.standard_error, 1 / (n + 2))
    spread = share * (1 - share)
    worth = np.where((spread > NEGLIGIBLE) | np.isnan(error), spread / error**2, n)
    low, high = wilson(share, worth, shares.df)
    columns = {"estimate": share, "se": error, "ci_low": low, "ci_high": high}
    df = np.where(np.isnan(error), np.nan, shares.df)
    return {name: 100 * cells.ravel() for name, cells in columns.items()} | {"df": df.ravel()}


def combined(one: Codes, other: Codes) -> Codes:
    """A number for each pair of codes that occurs.

    >>> combined(np.array([0, 0, 1, 0]), np.array([5, 2, 5, 5]))
    array([0, 1, 2, 0])
    """
    return np.asarray(pd.factorize(one * (other.max() + 1) + other)[0])


def _owners(parts: Codes, wholes: Codes) -> Codes:
    """The whole that each part lies in."""
    owners = np.empty(parts.max() + 1, np.intp)
    owners[parts] = wholes
    return owners


def _dense(cells: Any) -> FloatArray:
    return np.asarray(cells.toarray() if sparse.issparse(cells) else cells)
