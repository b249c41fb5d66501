"""Intervals of Bradley-Terry worths that allow for listeners and sentences.

Each answer moves the fitted strengths a little. Those moves are summed by listener and by sentence,
and the sums' spread gives a two-way cluster-robust variance (Cameron, Gelbach and Miller, 2011).
The interval is Student's, on the log odds of the worth, and so stays between 0 and 1.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import expit, logit

from earmark_analysis.statistics.arrays import FloatArray, ratio
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.mixed_model.separate import sampled


def worth_intervals(sides: pd.DataFrame, worths: "pd.Series[float]") -> tuple[FloatArray, ...]:
    """The 95% limits of `worths`, which are by system. NaN for one that a single listener heard."""
    if worths.isna().any():
        return tuple(np.full((2, len(worths)), np.nan))
    values = worths.to_numpy().clip(np.finfo(float).tiny)
    own, other = (worths.index.get_indexer(pd.Index(sides[c])) for c in ("system", "other"))
    chance = values[own] / (values[own] + values[other])
    surprise = sides["won"].to_numpy() - chance

    weights = coo_array((chance * (1 - chance), (own, other)), (len(values),) * 2).toarray()
    information = np.diag(weights.sum(axis=1)) - weights
    slopes = (np.eye(len(values)) - values) / (1 - values)[:, None]
    # How a surprising win of each system (a column) moves each worth's log odds (a row).
    moves = slopes @ np.linalg.inv(information + 1)

    def variance(covariance: FloatArray) -> FloatArray:
        return np.asarray((moves @ covariance * moves).sum(axis=1))

    def clustered(*roles: str) -> tuple[FloatArray, FloatArray]:
        """The variance, and its degrees of freedom: fewer where a few clusters hold most trials."""
        place = (sides.groupby(list(roles)).ngroup().to_numpy(), own)
        sums, counts = (coo_array((x, place)).tocsr() for x in (surprise, np.ones(len(own))))
        clusters = counts.sum(axis=0) ** 2 / (counts**2).sum(axis=0)
        return variance((sums.T @ sums).toarray()) * ratio(clusters, clusters - 1), clusters - 1

    total, df = clustered("listener")
    if "sentence" in sampled(sides, sides["system"] + "\n" + sides["other"]):
        by_sentence, sentence_df = clustered("sentence")
        both = total + by_sentence - clustered("listener", "sentence")[0]
        total, df = np.max([both, total, by_sentence], axis=0), np.minimum(df, sentence_df)
    # Never surer than from independent answers, among which a tie adds no variance.
    decided = 1 - (sides["lead"] == 0).sum() / (len(sides) + 2)
    total = np.maximum(total, decided * variance(information))
    return tuple(map(expit, Estimates(logit(values), np.sqrt(total), df).interval()))
