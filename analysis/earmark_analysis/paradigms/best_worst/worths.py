"""Worths, with variances that allow for listeners, sentences and speakers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from earmark_analysis.paradigms.voices import Voices
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.best_worst import BestWorstFit, best_worst
from earmark_analysis.statistics.clustered import clustered_variance
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.mixed_model.terms import IndexArray


@dataclass(frozen=True, eq=False)
class Worths:
    #: A row for each clip: its `trial` and `cell`, numbered from 0, and its `mark`.
    clips: pd.DataFrame
    voices: Voices

    @cached_property
    def fit(self) -> BestWorstFit:
        return best_worst(*(self.clips[name].to_numpy() for name in ("trial", "cell", "mark")))

    @property
    def joined(self) -> bool:
        return not self.fit.island.any()

    @cached_property
    def sample(self) -> pd.DataFrame:
        """For each clip, what another study would draw anew. One sentence is no sample."""
        sample = self.voices.sample
        fixed = [] if self.voices.random else ["speaker"]
        if "sentence" in sample and sample["sentence"].nunique() == 1:
            fixed.append("sentence")
        return sample.drop(columns=fixed, errors="ignore")

    def variance(
        self, slopes: FloatArray, cells: IndexArray, sample: pd.DataFrame
    ) -> tuple[FloatArray, FloatArray]:
        """With its degrees of freedom, clustered by the columns of `sample`."""
        fit, moves = self.fit, slopes @ self.fit.covariance
        own = sample.iloc[fit.choices.clip]
        variance, df = clustered_variance(own, fit.surprises, fit.choices.system, moves, cells)
        # Never surer than from independent choices.
        return np.maximum(variance, (moves * slopes).sum(axis=1)), df

    def estimates(self, slopes: FloatArray, cells: IndexArray) -> Estimates:
        """Of sums of log worths. Each row of `cells` names those that an estimate is about."""
        variance, df = self.variance(slopes, cells, self.sample)
        return Estimates(slopes @ self.fit.log_worths, np.sqrt(variance), df)

    def shares(self) -> pd.DataFrame:
        """Worths that sum to 1. Their intervals are Student's, on the log odds."""
        worth = softmax(self.fit.log_worths).clip(1e-15, 1 - 1e-15)
        slopes = (np.eye(len(worth)) - worth) / (1 - worth)[:, None]
        own = self.estimates(slopes, np.arange(len(worth))[:, None])
        low, high = expit(Estimates(logit(worth), own.standard_error, own.df).interval())
        rows = pd.DataFrame({"worth": worth, "ci_low": low, "ci_high": high})
        return rows.assign(log_worth=self.fit.log_worths) * (1 if self.joined else np.nan)

    def pairs(self) -> IndexArray:
        """Pairs × 2: the cells that can be compared, the better first, in the order of worth."""
        ranked = np.argsort(-self.fit.log_worths.round(8), kind="stable")
        pairs = ranked[np.transpose(np.triu_indices(len(ranked), 1))]
        return np.asarray(pairs[np.equal(*self.fit.island[pairs.T])])

    def contrasts(self, pairs: IndexArray) -> FloatArray:
        each = np.eye(len(self.fit.log_worths))
        return np.asarray(each[pairs[:, 0]] - each[pairs[:, 1]])

    def differences(self, names: "pd.Series[str]", level: float) -> pd.DataFrame:
        """A row for each of `pairs`. `names` has one for each cell."""
        pairs = self.pairs()
        found = self.estimates(self.contrasts(pairs), pairs)
        (first, second), (low, high) = names.to_numpy()[pairs.T], found.interval(level)
        return pd.DataFrame({"first": first, "second": second, "difference": found.value}).assign(
            ci_low=low, ci_high=high, se=found.standard_error, df=found.df, t=found.t, p=found.p
        )
