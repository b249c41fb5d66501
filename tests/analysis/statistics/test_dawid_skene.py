import numpy as np
import pandas as pd
import pytest

from earmark_analysis.statistics.dawid_skene import dawid_skene
from earmark_analysis.statistics.majority_vote import majority_label
from tests.support.labeling import ballots_of, simulated_labels


def textbook_em(answers, labels, iterations):
    """The 1979 equations, an answer at a time and with no logarithms."""
    rows = answers[["stimulus", "listener", "answer"]].to_numpy()
    posterior = pd.crosstab(answers["stimulus"], answers["answer"], normalize="index").to_numpy()
    for _ in range(iterations):
        errors = np.zeros((rows[:, 1].max() + 1, labels, labels))
        for clip, listener, answer in rows:
            errors[listener, :, answer] += posterior[clip]
        errors /= errors.sum(axis=2, keepdims=True)
        posterior = np.tile(posterior.mean(axis=0), (len(posterior), 1))
        for clip, listener, answer in rows:
            posterior[clip] *= errors[listener, :, answer]
        posterior /= posterior.sum(axis=1, keepdims=True)
    return posterior


def outcomes(studies, **design):
    """Over many simulated studies: whether each method is right on each clip."""
    frames = []
    for seed in range(studies):
        answers = simulated_labels(seed, **design)
        ballots, names = ballots_of(answers), np.unique(answers["answer"])
        truth = answers.groupby("stimulus")["truth"].first().to_numpy()
        fit = dawid_skene(ballots)
        labels = {
            "smoothed": fit.label,
            "plain": dawid_skene(ballots, smoothing=False).label,
            "majority": majority_label(ballots).winners.argmax(axis=1),
        }
        right = {method: names[label] == truth for method, label in labels.items()}
        frames.append(pd.DataFrame(right).assign(probability=fit.probability))
    return pd.concat(frames)


def test_without_smoothing_each_iteration_follows_the_published_equations():
    answers = simulated_labels(1, 80, 6, 3, per_clip=4)
    fit = dawid_skene(ballots_of(answers), smoothing=False, iterations=7)
    assert fit.posterior == pytest.approx(textbook_em(answers, 3, 7), abs=1e-6)


@pytest.mark.parametrize(
    ("studies", "design"),
    [
        (80, {"clips": 10, "listeners": 3, "labels": 3}),
        (60, {"clips": 10, "listeners": 3, "labels": 6}),
        (20, {"clips": 40, "listeners": 5, "labels": 4, "accuracy": (0.3, 0.9)}),
        (1, {"clips": 1000, "listeners": 200, "labels": 8, "per_clip": 5, "accuracy": (0.2, 0.9)}),
    ],
)
def test_with_few_answers_a_listener_smoothing_beats_plain_em_and_is_calibrated(studies, design):
    clips = outcomes(studies, **design)
    means = clips.mean()
    assert means["smoothed"] > means["plain"]
    assert means["smoothed"] >= means["majority"] - 0.01
    assert means["probability"] == pytest.approx(means["smoothed"], abs=0.05)
    assert clips["smoothed"][clips["probability"] >= 0.8].mean() > 0.9


def test_a_confusion_that_the_whole_panel_shares_is_learned():
    design = {"clips": 500, "listeners": 40, "labels": 5, "per_clip": 5, "near": 0.7}
    means = outcomes(2, **design, accuracy=(0.45, 0.9)).mean()
    assert means["smoothed"] > means["plain"] > means["majority"]


def test_a_listener_who_swaps_the_labels_is_seen_through():
    answers = simulated_labels(0, 400, 5, 2, accuracy=(0.8, 0.85))
    swapped = answers.assign(answer=answers["answer"] ^ (answers["listener"] == 0))
    before, after = (dawid_skene(ballots_of(rows)).label for rows in (answers, swapped))
    assert (before == after).mean() > 0.98


def test_many_listeners_on_a_clip_do_not_underflow():
    fit = dawid_skene(ballots_of(simulated_labels(0, 6, 3000, 4)))
    assert fit.probability == pytest.approx(1)


def test_a_panel_that_guesses_does_not_make_one_listener_seem_infallible():
    answers = simulated_labels(0, 7287, 12, 16, accuracy=(1 / 16, 1 / 16))
    assert dawid_skene(ballots_of(answers)).probability.max() < 0.5


def test_with_two_listeners_probabilities_stay_calibrated():
    means = outcomes(4, clips=2000, listeners=2, labels=4, near=0.7).mean()
    assert means["probability"] == pytest.approx(means["smoothed"], abs=0.05)
