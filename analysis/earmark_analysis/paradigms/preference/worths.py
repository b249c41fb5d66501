"""Bradley-Terry worths, with variances that allow for listeners, sentences, speakers and the side.

A worth's interval is Student's, on its log odds, and so stays between 0 and 1.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import expit, logit

from earmark_analysis.paradigms.preference.trials import Trials, both_sides, with_doubt
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.bradley_terry import bradley_terry
from earmark_analysis.statistics.clustered import clustered_variance
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.mixed_model.terms import IndexArray


@dataclass(frozen=True)
class Worths:
    trials: Trials
    names: "pd.Index[str]"
    #: All NaN where no chain of comparisons joins the systems.
    values: FloatArray
    smoothed: bool

    @classmethod
    def of(cls, trials: Trials) -> "Worths":
        sides = both_sides(trials.pairs).set_index(["system", "other"])
        wins = (sides["won"] * sides["n"]).unstack(fill_value=0).sort_index().sort_index(axis=1)
        return cls(trials, wins.index, *bradley_terry(wins.to_numpy(float)))

    @property
    def joined(self) -> bool:
        return not np.isnan(self.values).any()

    @cached_property
    def _positive(self) -> FloatArray:
        return self.values.clip(np.finfo(float).tiny)

    def intervals(self) -> tuple[FloatArray, ...]:
        """The 95% limits. NaN for a system that a single listener heard."""
        values = self._positive
        if not self.joined:
            return values, values
        slopes = (np.eye(len(values)) - values) / (1 - values)[:, None]
        log_odds = self._estimates(logit(values), slopes, np.arange(len(values))[:, None])
        return tuple(map(expit, log_odds.interval()))

    def ratios(self, level: float) -> pd.DataFrame:
        """For each pair that met, the higher worth over the lower, in the order of the worths."""
        ranked = np.argsort(-self.values, kind="stable")
        ranks = np.sort(np.argsort(ranked)[self._places(self.trials.pairs)], axis=0)
        first, second = places = ranked[ranks[:, np.lexsort(ranks[::-1])]]
        slopes = np.eye(len(ranked))[first] - np.eye(len(ranked))[second]
        logs = self._estimates(slopes @ np.log(self._positive), slopes, places.T)
        with np.errstate(over="ignore"):  # Two listeners can leave a ratio without a limit.
            ratio, low, high = np.exp([logs.value, *logs.interval(level)])
        names = {"first": self.names[first], "second": self.names[second]}
        return pd.DataFrame(names).assign(ratio=ratio, ci_low=low, ci_high=high, p=logs.p)

    def _places(self, rows: pd.DataFrame) -> IndexArray:
        return np.array([self.names.get_indexer(pd.Index(rows[c])) for c in ("system", "other")])

    def _estimates(self, found: FloatArray, slopes: FloatArray, systems: IndexArray) -> Estimates:
        """`slopes` say how the log worths move each estimate, and `systems` whose it is."""
        sides, values, bias = (
            both_sides(self.trials.evened),
            self._positive,
            self.trials.choice_bias,
        )
        own, other = self._places(sides)
        chance = values[own] / (values[own] + values[other])
        noise = chance * (1 - chance)
        weights = coo_array((noise, (own, other)), (len(values),) * 2).toarray()
        information = np.diag(weights.sum(axis=1)) - weights
        # How a surprising win of each system (a column) moves each estimate (a row).
        moves = slopes @ np.linalg.inv(information + 1)

        sample = sides[self.trials.clusters.columns]
        surprise = sides["won"].to_numpy() - chance
        variance, df = clustered_variance(sample, surprise, own, moves, systems)
        # Never surer than from independent answers, among which a tie adds no variance.
        decided = 1 - 2 * (self.trials.played["lead"] == 0).sum() / (len(sides) + 2)
        variance = np.maximum(variance, decided * (moves @ information * moves).sum(axis=1))
        exposure = (moves @ np.bincount(own, noise * sides["order"])) ** 2
        variance, df = with_doubt(variance, df, exposure * bias.variance, bias.df)
        return Estimates(found, np.sqrt(variance), df)
