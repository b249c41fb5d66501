"""What preferences may claim, given the playing order, the speakers and the looks."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from earmark_analysis import analyze
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.statistics.holm import holm
from tests.support.needs import reference_data


def trials(*rows):
    """Each row is first, second, answer and how often it was given, each time by a new listener."""
    table = pd.DataFrame(
        [row for *row, n in rows for _ in range(n)], columns=["first", "second", "answer"]
    )
    return table.assign(listener=table.index)


def both_orders(system, other, wins, losses):
    return [
        *[(system, other, "first", wins), (other, system, "second", wins)],
        *[(system, other, "second", losses), (other, system, "first", losses)],
    ]


def analysis(answers, **options):
    return load_part(answers, "preference", None, options).whole


def said(answers, **options):
    return " ".join(analysis(answers, **options).findings())


def test_independent_choices_get_the_exact_binomial_test():
    pair = analysis(trials(*both_orders("a", "b", 6, 1))).comparisons.iloc[0]
    assert pair["p"] == pytest.approx(stats.binomtest(12, 14).pvalue)


def test_fifteen_voices_differ_where_all_listeners_agreed_and_in_worth():
    tables = analyze(reference_data() / "answers/voice-preference.csv", "preference").tables
    pairs, ratios = tables["comparisons"], tables["worth_ratios"]
    assert pairs["wins"][pairs["p_adjusted"] < 0.05].tolist() == [13] * 4
    assert (ratios["p_adjusted"] < 0.05).sum() == 11
    assert ratios[["first", "second"]].equals(pairs[["first", "second"]])


@pytest.mark.parametrize(
    "pairs",
    [
        ["ab"],
        ["ab", "ac", "ad"],
        ["ab", "bc", "ac"],
        ["ax", "ay", "az", "bx", "by", "bz", "cx", "cy", "cz"],
    ],
)
def test_nothing_is_claimed_where_the_side_cannot_be_told_from_the_system(pairs):
    answers = trials(
        *((*pair, *rest) for pair in pairs for rest in [("first", 70), ("second", 30)])
    )
    assert analysis(answers).comparisons[["p", "p_adjusted"]].isna().all(axis=None)
    assert "one order only" in said(answers)
    assert " won " not in said(answers)
    assert (analysis(answers, shuffled=True).comparisons["p_adjusted"] < 0.001).all()


def test_a_side_bias_in_uneven_orders_is_no_win():
    answers = trials(
        ("a", "b", "first", 280),
        ("a", "b", "second", 120),
        ("b", "a", "first", 70),
        ("b", "a", "second", 30),
    )
    found = analysis(answers)
    pair = found.comparisons.iloc[0]
    assert pair["percent_won"] == pytest.approx(50, abs=0.5)
    assert pair["p"] > 0.9
    assert "leaned toward the first clip" in said(answers)
    assert found.win_rates["percent_won"].tolist() == pytest.approx([50, 50], abs=0.5)
    assert found.worths["worth"].tolist() == pytest.approx([0.5, 0.5], abs=0.005)
    # As wide as the mean of the two orders' rates is uncertain.
    reach = 196 * np.sqrt(0.21 / 400 + 0.21 / 100) / 2
    assert (pair["percent_high"] - pair["percent_low"]) / 2 == pytest.approx(reach, rel=0.15)


def test_grades_in_uneven_orders_match_a_regression_on_the_order():
    order = np.repeat([1, -1], [160, 40])
    lead = (0.3 + 0.6 * order + np.random.default_rng(0).normal(0, 0.8, 200)).round()
    first, second = np.where(order > 0, [["new"], ["ref"]], [["ref"], ["new"]])
    answers = pd.DataFrame(
        {"listener": range(200), "first": first, "second": second, "answer": -lead * order}
    )
    row = analysis(answers).scores.iloc[0]
    fit = sm.OLS(lead, sm.add_constant(order)).fit()
    assert row["mean"] == pytest.approx(fit.params[0])
    assert row["se"] == pytest.approx(fit.bse[0], rel=0.05)


def test_among_many_systems_in_one_order_the_side_matches_a_logistic_regression():
    first, second = np.repeat(np.triu_indices(6, 1), 80, axis=1)
    won = 0.2 * (first - second) + 0.8 + np.random.default_rng(0).logistic(size=len(first)) > 0
    answers = pd.DataFrame(
        {"first": first, "second": second, "answer": np.where(won, "first", "second")}
    )
    found = analysis(answers.assign(listener=answers.index))
    design = sm.add_constant((np.eye(6)[first] - np.eye(6)[second])[:, 1:])
    assert found.trials.choice_bias.value == pytest.approx(
        sm.Logit(won, design).fit(disp=0).params[0], abs=0.01
    )
    assert found.worths["system"].iloc[-1] == "0"


def test_the_test_of_a_mean_grade_names_the_system_that_the_grade_favors():
    answers = trials(("a", "b", -1, 100), ("b", "a", 1, 100), ("a", "b", 3, 50), ("b", "a", -3, 50))
    text = said(answers)
    assert "The mean grade favored b by 0.33 points, which was significant" in text
    assert "The preference was" not in text


def by_voice(wins):
    """Thirty listeners hear each voice once, and so many of them prefer the new system."""
    random = np.random.default_rng(0)
    speaker, listener = np.indices((len(wins), 30)).reshape(2, -1)
    won = np.concatenate([random.permutation(30) < own for own in wins])
    in_order = (listener + speaker) % 2 == 0
    first, second = np.where(in_order, [["new"], ["old"]], [["old"], ["new"]])
    columns = {"listener": listener, "speaker": speaker, "first": first, "second": second}
    return pd.DataFrame(columns).assign(answer=np.where(won == in_order, "first", "second"))


@pytest.mark.parametrize("wins", [(29, 28, 9, 14), (29, 28, 9, 14, 27, 10)])
def test_a_preference_for_some_voices_is_said_to_hold_for_these_and_not_for_new_ones(wins):
    answers = by_voice(wins)
    fixed, random = (analysis(answers, speakers=kind) for kind in ("fixed", "random"))
    assert fixed.comparisons["p"].item() < 0.01 < 0.2 < random.comparisons["p"].item()
    assert random.comparisons["p"].item() == pytest.approx(
        stats.ttest_1samp(wins, 15).pvalue, abs=0.08
    )
    assert random.worths["ci_low"][0] < 0.5 < fixed.worths["ci_low"][0]
    assert random.win_rates["ci_low"][0] < 50 < fixed.win_rates["ci_low"][0]
    assert analysis(answers).comparisons.equals((fixed if len(wins) < 5 else random).comparisons)
    findings = list(analysis(answers).findings())
    assert any("was significant" in one and "for these" in one for one in findings)
    assert any("not significant" in one and "for new voices" in one for one in findings)
    assert "voice" not in said(answers.drop(columns="speaker"))


def test_trials_that_share_their_voices_do_not_count_as_new_voices():
    answers = by_voice([20] * 9)
    answers["speaker"] = [f"a{n // 3} + b{n % 3}" for n in answers["speaker"]]
    assert "for these 6 voices" in said(answers)
    assert "new voices" not in said(answers)


@pytest.mark.parametrize(("table", "answer"), [("comparisons", "first"), ("scores", -1)])
def test_looks_weaken_every_test(table, answer):
    reverse = {"first": "second", -1: 1}[answer]
    answers = trials(
        ("a", "b", answer, 6), ("b", "a", reverse, 6), ("a", "b", reverse, 1), ("b", "a", answer, 1)
    )
    rows = analyze(answers, "preference", looks=4).tables[table]
    assert rows["p"].item() < rows["p_adjusted"].item() == holm(rows["p"].to_numpy(), 4).item()
    assert f"p = {rows['p_adjusted'].item():.3f}" in said(answers, looks=4)


def test_measures_are_by_pair_so_that_other_opponents_change_none():
    shared = both_orders("z", "a", 15, 5)
    weak, strong = (
        analysis(trials(*shared, *both_orders("z", *other)))
        for other in (("b", 19, 1), ("c", 1, 19))
    )
    one, other = (
        found.measures()["Comparisons won (%)"].set_index("name") for found in (weak, strong)
    )
    assert one.index.intersection(other.index).tolist() == ["a against z"]
    assert one["estimate"]["a against z"] == other["estimate"]["a against z"] == 25
    values = weak.observations()["Comparisons won (%)"].groupby("name")["value"].mean()
    assert values.to_dict() == pytest.approx(one["estimate"].to_dict())


def test_the_few_pairs_that_differ_are_named_with_the_winner_first():
    pairs = [("a", "b", 1, 20), ("a", "c", 10, 10), ("b", "c", 20, 1)]
    answers = trials(*(row for pair in pairs for row in both_orders(*pair)))
    assert {"b over a", "b over c"} == set(re.findall(r"\w over \w", said(answers)))
