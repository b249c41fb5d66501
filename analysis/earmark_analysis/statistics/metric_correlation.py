"""How well an objective metric follows mean ratings."""

from typing import NamedTuple

import numpy as np

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.correlation import pearson
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.mixed_model.terms import IndexArray

FEWEST_CLUSTERS = 3


class MetricCorrelation(NamedTuple):
    n: int
    pearson_r: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    spearman_rho: float = np.nan
    kendall_tau: float = np.nan


def metric_correlation(x: FloatArray, y: FloatArray, *clusterings: IndexArray) -> MetricCorrelation:
    """Correlations, with a 95% interval for Pearson's from Fisher's z.

    Clips of one system or sentence are not independent points. For each of `clusterings`, the
    interval widens to what leaving out one cluster at a time (the jackknife) shows.
    """
    if np.isnan(r := pearson(x, y).r):
        return MetricCorrelation(len(x))
    # Imported here, since it is slow to load and most reports have no metric.
    from scipy import stats

    ranked = float(stats.spearmanr(x, y).statistic), float(stats.kendalltau(x, y).statistic)
    if len(x) == 3:
        return MetricCorrelation(len(x), r, np.nan, np.nan, *ranked)
    errors = [(1 / np.sqrt(len(x) - 3), np.inf)]
    errors += [
        _jackknife(x, y, codes) for codes in clusterings if codes.max() >= FEWEST_CLUSTERS - 1
    ]
    standard_error, df = np.array(errors).T
    low, high = Estimates(_fisher_z(np.full(len(df), r)), standard_error, df).interval()
    return MetricCorrelation(
        len(x), r, float(np.tanh(low.min())), float(np.tanh(high.max())), *ranked
    )


def _jackknife(x: FloatArray, y: FloatArray, clusters: IndexArray) -> tuple[float, float]:
    x, y = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()
    n, sx, sy, sxx, syy, sxy = (
        values.sum() - np.bincount(clusters, values)
        for values in (np.ones(len(x)), x, y, x * x, y * y, x * y)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        z = _fisher_z((n * sxy - sx * sy) / np.sqrt((n * sxx - sx**2) * (n * syy - sy**2)))
    return float(np.sqrt((len(z) - 1) * z.var())), len(z) - 1


def _fisher_z(r: FloatArray) -> FloatArray:
    return np.asarray(np.arctanh(r.clip(-1 + 1e-15, 1 - 1e-15)))
