import tracemalloc
from itertools import permutations

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, recall_score
from statsmodels.stats import inter_rater

from earmark_analysis.statistics.cohen_kappa import Tallies
from earmark_analysis.statistics.fleiss_kappa import fleiss_kappa
from earmark_analysis.statistics.krippendorff_alpha import interval_alpha, nominal_alpha
from tests.support.labeling import ballots_of, simulated_labels


def ragged(seed):
    """From one to five listeners a clip."""
    return simulated_labels(seed, 60, 7, 4, per_clip=5).sample(frac=0.6, random_state=seed)


def package_alpha(answers, level):
    grid = answers.pivot(index="listener", columns="stimulus", values="answer").to_numpy(float)
    return krippendorff.alpha(grid, level_of_measurement=level)


def interval(answers):
    return interval_alpha(answers["stimulus"], answers["listener"], answers["answer"])


@pytest.mark.parametrize("seed", range(3))
def test_fleiss_kappa_matches_statsmodels_overall_and_for_each_label(seed):
    answers = simulated_labels(seed, 50, 9, 4, per_clip=5)
    counts = pd.crosstab(answers["stimulus"], answers["answer"]).to_numpy()
    kappa = fleiss_kappa(ballots_of(answers))
    assert kappa.overall == pytest.approx(inter_rater.fleiss_kappa(counts))
    each = [inter_rater.fleiss_kappa(np.column_stack([yes, 5 - yes])) for yes in counts.T]
    assert kappa.by_label == pytest.approx(each)


def test_fleiss_kappa_with_uneven_listeners_and_repeats_matches_counting_every_pair():
    answers = pd.concat([ragged(0), ragged(1).head(90), ragged(2).head(40)])
    agreements, shares = [], []
    for _, clip in answers.groupby("stimulus"):
        given = [rows["answer"].to_numpy() for _, rows in clip.groupby("listener")]
        if len(given) > 1:
            agreements.append(
                np.mean([(a[:, None] == b).mean() for a, b in permutations(given, 2)])
            )
            shares.append(np.mean([np.bincount(a, minlength=4) / len(a) for a in given], axis=0))
    chance = (np.mean(shares, axis=0) ** 2).sum()
    ballots = ballots_of(answers)
    assert ballots.repeats.max() > 1
    assert fleiss_kappa(ballots).overall == pytest.approx(
        (np.mean(agreements) - chance) / (1 - chance)
    )


@pytest.mark.parametrize("seed", range(3))
def test_alpha_matches_the_krippendorff_package_on_ragged_answers(seed):
    answers = ragged(seed)
    alpha = nominal_alpha(ballots_of(answers))
    assert alpha.overall == pytest.approx(package_alpha(answers, "nominal"))
    each = [
        package_alpha(answers.assign(answer=answers["answer"] == k), "nominal") for k in range(4)
    ]
    assert alpha.by_label == pytest.approx(each)
    assert interval(answers) == pytest.approx(package_alpha(answers, "interval"))


@pytest.mark.parametrize("level", ["nominal", "interval"])
def test_alpha_with_repeats_compares_only_different_listeners(level):
    answers = pd.concat([ragged(0), ragged(1).head(90)]).query("stimulus < 25")
    given = {key: rows.to_numpy() for key, rows in answers.groupby(["stimulus", "listener"]).answer}
    voters = pd.Series([clip for clip, _ in given]).value_counts()
    paired = [key for key in given if voters[key[0]] > 1]
    observed = expected = 0
    for a, b in permutations(paired, 2):
        gaps = given[a][:, None] - given[b]
        distance = np.mean(gaps != 0 if level == "nominal" else gaps**2)
        expected += distance / (len(paired) - 1)
        observed += distance / (voters[a[0]] - 1) * (a[0] == b[0])
    found = nominal_alpha(ballots_of(answers)).overall if level == "nominal" else interval(answers)
    assert found == pytest.approx(1 - observed / expected)


def test_interval_alpha_ignores_the_origin_and_unit_of_the_scale():
    answers = ragged(0)
    moved = answers.assign(answer=1e6 + answers["answer"] / 1024)
    assert interval(moved) == pytest.approx(interval(answers))


def test_interval_alpha_is_undefined_without_variation_or_overlap():
    assert np.isnan(interval_alpha(["a", "a", "b", "b"], ["x", "y", "x", "y"], [0.1] * 4))
    assert np.isnan(interval_alpha(["a", "b"], ["x", "y"], [1, 2]))
    assert np.isnan(interval_alpha([], [], []))


def test_interval_alpha_needs_no_table_of_distinct_values():
    ratings = np.random.default_rng(0).uniform(0, 100, 20_000)
    tracemalloc.start()
    interval_alpha(np.arange(20_000) // 10, np.arange(20_000) % 10, ratings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * ratings.nbytes


def test_each_listeners_kappa_and_error_rates_match_scikit_learn():
    answers = simulated_labels(0, 120, 6, 3, per_clip=4)
    truth = answers.groupby("stimulus")["truth"].first().to_numpy()
    tallies = Tallies.against(ballots_of(answers), truth[:, None] == np.arange(3))
    for listener, rows in answers.groupby("listener"):
        overall = cohen_kappa_score(rows["truth"], rows["answer"])
        assert tallies.cohen_kappa.overall[listener] == pytest.approx(overall)
        for label in range(3):
            pair, cell = (rows["truth"] == label, rows["answer"] == label), (listener, label)
            assert tallies.cohen_kappa.by_label[cell] == pytest.approx(cohen_kappa_score(*pair))
            assert tallies.miss_rate[cell] == pytest.approx(1 - recall_score(*pair))
            rejections = recall_score(*pair, pos_label=False)
            assert tallies.false_alarm_rate[cell] == pytest.approx(1 - rejections)
