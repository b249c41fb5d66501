import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import wls
from statsmodels.stats.multitest import multipletests

from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.listener_bias import listener_bias
from earmark_analysis.statistics.metric_correlation import metric_correlation
from earmark_analysis.statistics.wilcoxon import signed_rank, wilcoxon


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_holm_agrees_with_statsmodels(rng):
    p = rng.random(40) ** 4
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize(
    ("count", "decimals", "method"),
    [(30, 9, "exact"), (10, 0, stats.PermutationMethod()), (200, 0, "asymptotic")],
)
def test_the_signed_rank_test_agrees_with_scipy(count, decimals, method, rng):
    differences = rng.normal(0.4, 2, count).round(decimals)
    expected = stats.wilcoxon(differences, method=method, correction=True)
    assert signed_rank(differences)[1] == pytest.approx(expected.pvalue)


def test_equal_means_tie_despite_rounding_error():
    assert wilcoxon(np.full(8, 0.1 + 0.2), np.full(8, 0.3)).p == 1


def test_systems_with_separate_listeners_get_the_rank_sum_test():
    absent = [np.nan] * 3
    found = wilcoxon(np.array([4, 5, 6, *absent]), np.array([*absent, 1, 2, 3]))
    assert found == ("rank-sum", 6, 9, pytest.approx(2 / 20))


def simulated_listeners(rng, items, per_item):
    bias, noise = np.linspace(-1, 1, 20), rng.permutation(np.linspace(0.3, 1.2, 20))
    item = np.repeat(np.arange(items), per_item)
    listener = np.concatenate([rng.permutation(20)[:per_item] for _ in range(items)])
    ratings = rng.normal(rng.normal(3, 1, items)[item] + bias[listener], noise[listener])
    return pd.DataFrame({"rating": ratings, "listener": listener, "item": item}), bias, noise


def test_bias_and_inconsistency_are_recovered_from_three_ratings_a_clip(rng):
    rows, bias, noise = simulated_listeners(rng, 8000, 3)
    found = listener_bias(*(rows[name].to_numpy() for name in rows))
    assert found.bias == pytest.approx(bias, abs=0.1)
    assert found.inconsistency == pytest.approx(noise, abs=0.08)


def test_bias_is_the_weighted_least_squares_effect(rng):
    rows, _, _ = simulated_listeners(rng, 40, 8)
    found = listener_bias(*(rows[name].to_numpy() for name in rows))
    weights = found.inconsistency[rows.listener] ** -2
    effects = wls("rating ~ 0 + C(listener) + C(item)", rows, weights=weights).fit().params[:20]
    assert found.bias == pytest.approx(effects - effects.mean(), abs=1e-5)


def test_a_listener_who_shares_no_clip_has_no_bias():
    listeners, items = np.array([0, 0, 1, 1, 2, 2]), np.array([2, 2, 0, 1, 0, 1])
    found = listener_bias(np.array([5.0, 5, 1, 2, 2, 3]), listeners, items)
    assert found.bias == pytest.approx([np.nan, -0.5, 0.5], nan_ok=True)


def test_independent_points_get_fishers_interval(rng):
    x, y = rng.normal(size=(2, 30))
    found = metric_correlation(x, x + y)
    expected = stats.pearsonr(x, x + y).confidence_interval()
    assert (found.ci_low, found.ci_high) == pytest.approx(expected)


def test_the_interval_allows_for_clips_that_share_a_system(rng):
    system = np.repeat(np.arange(12), 30)
    covered = {True: 0, False: 0}
    for _ in range(100):
        x, y = rng.normal(size=(2, 12))[:, system] + rng.normal(size=(2, 360))
        for clustered in covered:
            found = metric_correlation(x, y, *[system] * clustered)
            covered[clustered] += found.ci_low < 0 < found.ci_high
    assert covered[True] >= 90
    assert covered[False] < 70
