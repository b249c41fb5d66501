import numpy as np
import pytest
from scipy import stats
from scipy.ndimage import gaussian_filter1d

from earmark_analysis.acoustics.permutation import adjusted, permute, relabelings, smallest_p


def splits(first, second):
    members = [(name, 0) for name in first] + [(name, 1) for name in second]
    drawn = relabelings(members)
    return np.array([drawn[member] for member in members]).T


@pytest.mark.parametrize(("second", "kind"), [("ghijkl", "independent"), ("abcdef", "samples")])
def test_one_cell_has_the_p_of_scipys_exact_test(second, kind):
    a, b = np.array([[3.1, 4.0, 5.2, 2.2, 6.3, 4.4], [2.0, 3.1, 4.1, 2.6, 3.9, 1.2]])
    values = np.concatenate([a, b]).astype("f4")[:, None]
    (p,) = adjusted([permute(values, splits("abcdef", second), 0)])
    exact = stats.permutation_test((a, b), lambda x, y: x.mean() - y.mean(), permutation_type=kind)
    assert p.item() == pytest.approx(exact.pvalue, abs=0.025)


def test_the_statistic_is_welchs_with_the_overall_variance_as_one_more_observation():
    values = np.random.default_rng(0).normal(size=(12, 3)).astype("f4")
    values[[0, 7, 8], 1] = values[:7, 2] = np.nan
    observed = permute(values, splits("abcd", "efghijkl"), 0).observed
    for cell in (0, 1):
        a, b = (rows[~np.isnan(rows)] for rows in np.split(values[:, cell], [4]))
        error = sum((len(x) * x.var() + np.append(a, b).var()) / len(x) ** 2 for x in (a, b))
        assert observed[cell] == pytest.approx(abs(a.mean() - b.mean()) / error**0.5, rel=1e-4)
    assert np.isnan(observed[2])


def test_false_alarms_over_several_families_stay_near_five_percent():
    random, split = np.random.default_rng(1), splits("abcde", "fghijklmnop")
    alarms = 0
    for _ in range(400):
        curve = gaussian_filter1d(random.exponential(size=(16, 30)), 2)
        gappy = np.where(random.random((16, 20)) < 0.3, np.nan, random.normal(size=(16, 20)))
        cells = [curve, gappy, random.normal(size=(16, 10, 8))]
        p = adjusted([permute(values.astype("f4"), split, 0) for values in cells])
        alarms += min(map(np.nanmin, p)) < 0.05
    assert 0.025 < alarms / 400 < 0.075


def test_a_speaker_in_both_groups_stays_in_both():
    split = splits("abc", "ade")
    assert (split[:, 0] != split[:, 3]).all()
    assert (split.sum(axis=1) == 3).all()
    assert smallest_p(splits("abc", "def")) == pytest.approx(0.1, abs=0.025)
