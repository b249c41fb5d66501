"""`compare` places the systems that only one evaluation had."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from benchmarks.simulated_ratings import complete
from earmark_analysis import analyze, compare

LAST_WEEK = {"a": 40, "b": 50, "c": 60, "old": 55}


def evaluation(seed, means, listeners=12):
    """Each system's ratings have exactly the given mean."""
    rows = complete(listeners, len(means), 6)
    noise = pd.Series(np.random.default_rng(seed).normal(0, 6, len(rows)))
    noise -= noise.groupby(rows["system"]).transform("mean")
    system = rows["system"].map(dict(enumerate(means)))
    sentence = rows["sentence"] + 10 * seed
    return rows.assign(system=system, sentence=sentence, answer=system.map(means) + noise)


def placed(this_week, last_week=LAST_WEEK):
    return compare(
        evaluation(1, this_week), evaluation(2, last_week), "rating", names=("now", "then")
    )


def bridged(report):
    return report.tables["bridged"].query("link == 'bridged'").iloc[0]


def findings(report):
    return " ".join(one for found in report.document().findings for one in found.sentences)


def test_a_shift_of_the_whole_scale_is_taken_out():
    report = placed({"a": 20, "b": 30, "c": 40, "new": 45})
    row = bridged(report)
    assert (row["first"], row["second"], row["difference"]) == ("new", "old", pytest.approx(10))
    assert "the mean rating of new was clearly higher than that of old." in findings(report)
    assert "the mean rating of old was clearly lower than that of new." in findings(report)
    assert not [note for note in report.document().notes if "not compared" in note]


def test_shared_systems_that_shift_unlike_each_other_widen_the_interval():
    alike = bridged(placed({"a": 20, "b": 30, "c": 40, "new": 45}))
    unlike = bridged(placed({"a": 10, "b": 30, "c": 50, "new": 45}))
    assert unlike["difference"] == pytest.approx(alike["difference"])
    assert unlike["ci_low"] < 0 < alike["ci_low"]


def test_one_shared_system_gives_the_prior_s_interval_and_a_caution():
    sides = evaluation(1, {"a": 20, "new": 45}, 100), evaluation(2, {"a": 40, "old": 55}, 100)
    report = compare(*sides, "rating")
    own = pd.concat(analyze(side, "rating").tables["comparisons"] for side in sides)
    variance = (own["se"] ** 2).sum()
    variance *= (stats.t.isf(0.025, variance**2 / (own["se"] ** 4 / own["df"]).sum()) / 1.96) ** 2
    scale = np.mean([side.groupby("system")["answer"].var(ddof=0) for side in sides]) ** 0.5 / 4
    half = bridged(report)["ci_high"] - 10

    def outside(tau):
        error = (variance + 2 * tau**2) ** 0.5
        return 2 * stats.t.pdf(tau, 3, scale=scale) * 2 * stats.norm.sf(half / error)

    assert integrate.quad(outside, 0, np.inf)[0] == pytest.approx(0.05, abs=0.001)
    assert "share only 1 system" in findings(report)


def test_a_system_that_met_the_new_one_is_compared_within_that_test():
    means = {"a": 20, "b": 30, "c": 40, "new": 45}
    rows = placed(means, {"a": 40, "b": 50, "c": 70}).tables["bridged"].set_index("second")
    own = analyze(evaluation(1, means), "rating").tables["comparisons"].query("first == 'new'")
    figures = ["difference", "ci_low", "ci_high", "p"]
    assert rows.loc[own["second"], figures].to_numpy() == pytest.approx(own[figures].to_numpy())
    assert set(rows["link"]) == {"direct"}


def test_the_order_of_the_two_only_turns_the_table():
    sides = evaluation(1, {"a": 20, "b": 33, "new": 45}), evaluation(2, LAST_WEEK)
    one, other = (compare(*order, "rating").tables["bridged"] for order in (sides, sides[::-1]))
    both = one.merge(other, left_on=["first", "second"], right_on=["second", "first"])
    assert len(both) == len(one) == 8
    assert both["ci_low_x"].to_numpy() == pytest.approx(-both["ci_high_y"].to_numpy())


def test_there_is_no_table_without_a_system_to_place_and_no_test_without_listeners():
    assert "bridged" not in placed(LAST_WEEK).tables
    report = compare(evaluation(1, {"a": 20, "new": 45}, 1), evaluation(2, LAST_WEEK), "rating")
    assert np.isnan(bridged(report)["ci_low"])
    assert "could not be tested against that of" in findings(report)
