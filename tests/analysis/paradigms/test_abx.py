import numpy as np
import pandas as pd
import pytest
from scipy import stats

from earmark_analysis import analyze
from earmark_analysis.reports.analysis import load_part

SIDES = np.array(["first", "second"])


def discrimination(truth, answer, listeners=10, **columns):
    listener = np.arange(len(truth)) // 2 % listeners
    sides = {"truth": SIDES[np.array(truth, int)], "answer": SIDES[np.array(answer, int)]}
    answers = pd.DataFrame({"listener": listener, **sides, **columns})
    return analyze(answers, "abx").tables["discrimination"].set_index("condition")


def test_d_prime_is_the_gap_between_hits_and_false_alarms():
    row = discrimination([0] * 50 + [1] * 50, [0] * 45 + [1] * 35 + [0] * 20).loc["overall"]
    assert (row["n"], row["percent_correct"]) == (100, 75)
    assert row["d_prime"] == pytest.approx(stats.norm.ppf(0.9) - stats.norm.ppf(0.4))


@pytest.mark.parametrize("model", ["differencing", "independent"])
def test_each_model_recovers_the_sensitivity_of_its_simulated_listener(model):
    rng = np.random.default_rng(0)
    truth = np.arange(30_000) % 2
    sign = rng.choice([-1, 1], len(truth))
    a, b, x = np.array([-sign, sign, np.where(truth, sign, -sign)]) + rng.normal(size=(3, 30_000))
    answer = abs(x - b) < abs(x - a) if model == "differencing" else (b > a) == (x > 0)
    found = discrimination(truth, answer)[f"d_prime_{model}"]["overall"]
    assert found == pytest.approx(2, abs=0.05)


def test_one_listener_gets_the_exact_binomial_test():
    truth = np.arange(16) % 2
    row = discrimination(truth, [*(1 - truth[:4]), *truth[4:]], listeners=1).loc["overall"]
    assert row["p_chance"] == pytest.approx(stats.binomtest(12, 16, alternative="greater").pvalue)


def test_conditions_are_told_from_chance_apart_and_a_perfect_one_stays_finite():
    truth = np.arange(400) % 2
    guesses = np.random.default_rng(0).integers(2, size=200)
    condition = ["easy"] * 200 + ["hard"] * 200
    rows = discrimination(truth, [*truth[:200], *guesses], condition=condition)
    assert rows["p_adjusted"]["easy"] < 0.001 < 0.05 < rows["p_adjusted"]["hard"]
    assert 90 < rows["ci_low"]["easy"] < 100 == rows["ci_high"]["easy"]
    assert 4 < rows["d_prime"]["easy"] < 6


def test_always_naming_the_commoner_side_does_not_beat_chance():
    row = discrimination([0] * 160 + [1] * 40, [0] * 200).loc["overall"]
    assert row["percent_correct"] == 80
    assert row["p_chance"] > 0.4


def by_voice(right):
    """Thirty listeners hear each voice once, and so many of them are right."""
    speaker, listener = np.indices((len(right), 30)).reshape(2, -1)
    random, truth = np.random.default_rng(0), (listener + speaker) % 2
    wrong = np.concatenate([random.permutation(30) >= own for own in right])
    sides = {"truth": SIDES[truth], "answer": SIDES[truth ^ wrong]}
    return pd.DataFrame({"listener": listener, "speaker": speaker, **sides})


@pytest.mark.parametrize("right", [(29, 15, 14), (29, 28, 13, 14, 15, 12)])
def test_a_difference_heard_in_some_voices_is_not_claimed_for_new_ones(right):
    findings = list(load_part(by_voice(right), "abx", None, {}).whole.findings())
    assert any("is above chance" in one and "for these" in one for one in findings)
    assert any("not significantly" in one and "for new voices" in one for one in findings)
    assert ("new voices" in findings[0]) == (len(right) >= 5)


def test_the_finding_rests_on_the_p_that_allows_for_looks():
    def finding(looks):
        return next(load_part(by_voice([21]), "abx", None, {"looks": looks}).whole.findings())

    assert "is above chance" in finding(1)
    assert "not significantly above chance" in finding(4)
