import numpy as np
import pandas as pd
import pytest
from scipy import stats

from earmark_analysis.statistics.correlation import pearson
from earmark_analysis.statistics.means import listener_means, listener_percents


def test_with_equal_counts_the_error_is_that_of_the_listeners_means():
    values = np.random.default_rng(0).normal(size=(7, 5))
    listeners = pd.Series(np.repeat(range(7), 5))
    found = listener_means(listeners * 0, listeners, pd.Series(values.ravel())).iloc[0]
    assert (found["se"], found["df"]) == pytest.approx((stats.sem(values.mean(axis=1)), 6))


@pytest.mark.parametrize("shape", [(3, 2), (30, 1)], ids=["middle", "ceiling"])
def test_intervals_of_percentages_cover_when_listeners_differ(shape):
    random = np.random.default_rng(1)
    studies, listeners = 1000, 10
    counts = random.integers(10, 40, studies * listeners)
    rates = random.beta(*shape, studies * listeners).repeat(counts)
    who = pd.Series(np.arange(studies * listeners).repeat(counts))
    found = listener_percents(who // listeners, who, pd.Series(random.random(len(who)) < rates))
    true = 100 * shape[0] / sum(shape)
    assert 0.93 <= ((found["ci_low"] <= true) & (true <= found["ci_high"])).mean() <= 0.99


def test_pearson_matches_scipy():
    x, noise = np.random.default_rng(2).normal(size=(2, 12))
    expected, found = stats.pearsonr(x, x + noise), pearson(x, x + noise)
    assert (found.r, found.p, found.ci_low, found.ci_high) == pytest.approx(
        (*expected, *expected.confidence_interval())
    )
