import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy import stats
from statsmodels.stats.multicomp import pairwise_tukeyhsd

from earmark_analysis.statistics.anova import between_anova, within_anova
from earmark_analysis.statistics.tukey import range_tail, tukey_between, tukey_within


@pytest.mark.parametrize("means", [2, 3, 10, 100])
@pytest.mark.parametrize("df", [1, 2, 9, 40, 2000])
def test_the_studentized_range_matches_scipy(means, df):
    q = np.array([0.3, 2, 4, 5.5, 8])
    expected = stats.studentized_range.sf(q, means, df)
    assert range_tail(q, means, df) == pytest.approx(expected, rel=1e-5, abs=1e-9)


def test_groups_of_uneven_size_match_statsmodels_and_scipy():
    random = np.random.default_rng(0)
    samples = {f"g{i}": random.normal(i / 2, 1, 4 + 3 * i) for i in range(4)}
    labels = np.repeat(list(samples), [len(sample) for sample in samples.values()])
    expected = pairwise_tukeyhsd(np.concatenate(list(samples.values())), labels)
    found = tukey_between(samples)
    assert found["p_adjusted"].to_numpy() == pytest.approx(expected.pvalues, abs=1e-6)
    assert -found[["ci_high", "ci_low"]].to_numpy() == pytest.approx(expected.confint, abs=1e-5)
    anova = between_anova(list(samples.values()))
    assert (anova.f, anova.p) == pytest.approx(tuple(stats.f_oneway(*samples.values())))


def test_repeated_measures_match_pingouin():
    random = np.random.default_rng(1)
    scores = random.normal([0, 0.5, 1, 1], [0.2, 1, 1, 3], (12, 4)) + random.normal(0, 2, (12, 1))
    table = pingouin.rm_anova(pd.DataFrame(scores), correction=True)
    expected = table.rename(columns=lambda name: name.replace("-", "_")).iloc[0]
    found = within_anova(scores)
    assert (found.df1, found.df2) == (3, 33)
    assert (found.f, found.epsilon, found.p, found.p_uncorrected) == pytest.approx(
        tuple(expected[["F", "eps", "p_GG_corr", "p_unc"]])
    )


def test_two_conditions_within_listeners_are_a_paired_t_test():
    scores = pd.DataFrame(np.random.default_rng(2).normal(size=(9, 2)), columns=["a", "b"])
    expected = stats.ttest_rel(scores["a"], scores["b"])
    found = tukey_within(scores).iloc[0]
    assert found["p_adjusted"] == pytest.approx(expected.pvalue, rel=1e-5)
    assert (found["ci_low"], found["ci_high"]) == pytest.approx(
        tuple(expected.confidence_interval()), rel=1e-5
    )


def test_false_alarms_stay_low_when_conditions_vary_unequally():
    random = np.random.default_rng(3)
    tables = [pd.DataFrame(random.normal(0, [1, 1, 6, 6], (10, 4))) for _ in range(400)]
    assert np.mean([tukey_within(table)["p_adjusted"].min() < 0.05 for table in tables]) <= 0.07
    assert np.mean([within_anova(table.to_numpy()).p < 0.05 for table in tables]) <= 0.07


def test_without_variance_there_is_no_test():
    assert np.isnan(within_anova(np.full((3, 2), 100.0)).p)
    assert np.isnan(between_anova([np.ones(3), np.zeros(3)]).f)
    assert tukey_between({"a": np.ones(3), "b": np.zeros(3)})["p_adjusted"].isna().all()
