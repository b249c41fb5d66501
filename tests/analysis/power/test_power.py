import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from statsmodels.stats.power import TTestPower

from benchmarks.power_cases import CASES, ratings
from earmark.cli import main
from earmark_analysis import analyze, plan_power
from earmark_analysis.errors import InputError


def power(pilot, paradigm, difference, listeners, sentences, **keys):
    sizes = {"listeners": [listeners], "sentences": [sentences]}
    return plan_power(pilot, paradigm, difference, **sizes, **keys).tables["power"]["power"].item()


def said(report):
    return " ".join(sentence for one in report.document().findings for sentence in one.sentences)


def pilot(listeners=12, sentences=10, latin=False, means=(3, 3.3)):
    rows = ratings(means, latin, np.random.default_rng(1), listeners, sentences)
    return rows.assign(answer=rows["answer"].clip(1, 5))


@pytest.mark.parametrize("listeners", [5, 12, 40])
def test_with_listeners_alone_varying_it_is_the_power_of_a_paired_t_test(listeners):
    variances = {"listener": 0.2, "sentence": 0, "residual": 1e-9}
    found = power(None, "rating", 0.3, listeners, 20, variances=variances)
    assert found == pytest.approx(TTestPower().power(0.3 / 0.4**0.5, listeners, 0.05), abs=0.003)


def test_stopping_early_is_forecast_as_paired_t_tests_at_four_looks_turn_out():
    asked = {"variances": {"listener": 0.2, "sentence": 0, "residual": 1e-9}, "stop_early": True}
    asked |= {"listeners": [2, 40], "sentences": [20]}
    report = plan_power(None, "rating", 0.3, planned="a vs b", **asked)
    one_look, row = (own for _, own in report.tables["stopping"].iterrows())
    assert one_look["power"] == pytest.approx(report.tables["power"]["power"][0])
    noise, looks = np.random.default_rng(0).normal(0, 0.4**0.5, (20_000, 40)), [10, 20, 30, 40]
    levels = 2 * stats.norm.sf([4.333, 2.963, 2.359, 2.014])
    for column, gap in {"if_twice_as_large": 0.6, "expected_listeners": 0.3}.items():
        p = [stats.ttest_1samp(noise[:, :n], -gap, axis=1).pvalue for n in looks]
        crossed = np.transpose(p) < levels
        assert row[column] == pytest.approx(
            np.where(crossed, looks, 40).min(axis=1).mean(), abs=0.3
        )
    assert row["power"] == pytest.approx(crossed.any(axis=1).mean(), abs=0.01)
    assert "If the study may stop early, with at most" in said(report)
    with pytest.raises(InputError, match="stops early by its planned comparisons"):
        plan_power(None, "rating", 0.3, **asked)


@pytest.mark.parametrize(
    "name",
    [
        "rating, 5 near systems, Latin",
        "mushra",
        "preference, one pair",
        "same-different, conditions",
    ],
)
@pytest.mark.slow
def test_the_prediction_is_near_the_share_of_simulated_studies_that_find_the_difference(name):
    """Few studies, so this sees gross errors only. The benchmark holds it to 10 points."""
    case, rng, studies = CASES[name], np.random.default_rng(0), 60
    size = case.sizes[-1]
    predicted = power(case.simulate(rng, 60, 40), case.paradigm, case.difference, *size, keep="*")
    found = np.mean([case.finds(case.simulate(rng, *size)) for _ in range(studies)])
    assert abs(predicted - found) < 0.15


def test_it_says_when_only_more_sentences_would_help():
    def advice(sentence):
        keys = {"listeners": [20], "sentences": [8], "variances": {"sentence": sentence}}
        return said(plan_power(None, "rating", 0.3, **keys))

    assert "More sentences would help, and more listeners alone would not" in advice(0.1)
    assert "would not" not in advice(0.001)


def test_the_listeners_needed_are_the_fewest_that_reach_80_percent():
    report = plan_power(pilot(), "rating", 0.3, sentences=[2, 30], seconds=6, hourly_rate=12)
    hopeless, row = report.tables["needed"].itertuples()
    assert pd.isna(hopeless.listeners)
    fewer, enough = (power(pilot(), "rating", 0.3, row.listeners - n, 30) for n in (1, 0))
    assert fewer < 0.8 <= enough
    assert row.cost == pytest.approx(row.listeners * 2 * 30 * 6 / 3600 * 12)


def test_a_pilot_with_one_answer_to_a_cell_promises_no_end_of_power_from_sentences():
    report = plan_power(pilot(20, 4, True, [3] * 4), "rating", 0.3, listeners=[8], sentences=[4000])
    assert report.tables["power"]["power"].item() < 0.7
    assert "cannot show how much more sentences would help" in report.document().notes[0]


def test_a_pilot_that_finds_no_sentence_effect_does_not_prove_that_there_is_none():
    variances = analyze(pilot(), "rating").tables["variances"].set_index("source")["variance"]
    assert variances["sentence × system"] == 0
    assert power(pilot(), "rating", 0.3, 20_000, 2) < 0.8


def test_groups_are_planned_apart_at_the_pace_of_the_pilot():
    answers = pilot()
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        9 * answers.groupby("listener").cumcount(), "s"
    )
    answers = answers.assign(group=answers["listener"] % 2, answered_at=times.astype(str))
    rows = plan_power(answers, "rating", 0.3, listeners=[10], sentences=[10]).tables["power"]
    assert rows["group"].tolist() == ["0", "1"]
    assert rows["minutes_each"].tolist() == [3, 3]


def test_a_share_means_the_same_as_percentage_points():
    assert power(None, "preference", 0.1, 20, 20) == power(None, "preference", 10, 20, 20)


@pytest.mark.parametrize(
    ("arguments", "keys", "message"),
    [
        ((None, "tagging", 1), {}, "No power is planned for 'tagging'"),
        ((None, "rating", float("nan")), {}, "Give a number above 0"),
        ((None, "rating", 1), {"listeners": [1]}, "from 2 to 20,000"),
        ((None, "rating", 1), {"variances": {"listner": 1}}, "Did you mean 'listener'?"),
        ((None, "preference", 60), {}, "under 50 points"),
        ((pilot(), "rating", 1), {"systems": 3}, "has its own systems"),
        ((pilot(listeners=1), "rating", 1), {}, "cannot show how answers vary"),
        ((pilot(means=[3]), "rating", 1), {}, "That takes two systems"),
    ],
)
def test_what_cannot_be_planned_is_refused_with_a_cure(arguments, keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan_power(*arguments, **keys)


def test_the_command_writes_the_table_and_the_curve(tmp_path):
    pilot().to_csv(tmp_path / "pilot.csv", index=False)
    asked = "--paradigm rating --difference 0.3 --listeners 10 --listeners 30 --sentences 20"
    arguments = ["power", str(tmp_path / "pilot.csv"), *asked.split(), "--out", str(tmp_path)]
    done = CliRunner().invoke(main, arguments)
    assert done.exit_code == 0, done.output
    rows = pd.read_csv(tmp_path / "tables" / "power.csv")
    assert rows[["listeners", "sentences"]].to_numpy().tolist() == [[10, 20], [30, 20]]
    assert rows["power"].between(rows["power_low"], rows["power_high"]).all()
    assert (tmp_path / "figures" / "power.svg").exists()
