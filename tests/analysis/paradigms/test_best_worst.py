import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.conditional_models import ConditionalLogit

from benchmarks.calibration_cases.best_worst import answered, sets
from earmark_analysis import analyze, compare, plan_power
from earmark_analysis.errors import InputError
from tests.support.reading import findings


def simulated(centers=(1, 0.3, 0, -1, 0), listeners=12, sentences=10, seed=0):
    random = np.random.default_rng(seed)
    return answered(random, sets(random, listeners, sentences, len(centers)), centers)


def ordered(*orders, listeners=8, sentences=6):
    """Everyone always ranks each of these sets as written."""
    rows = [
        (who, f"{sentence}{order}", sentence, system, {0: "best", len(order) - 1: "worst"}.get(at))
        for who in range(listeners)
        for sentence in range(sentences)
        for order in orders
        for at, system in enumerate(order)
    ]
    return pd.DataFrame(rows, columns=["listener", "trial", "sentence", "system", "answer"])


def test_worths_are_those_of_a_conditional_logit_on_the_exploded_choices():
    # Some trials have only three clips.
    rows = simulated().query("answer != '' or trial % 3 or system != 2")
    rest, design = rows["answer"] != "best", np.eye(5)[rows["system"]][:, 1:]
    theirs = ConditionalLogit(
        np.r_[rows["answer"] == "best", rows["answer"][rest] == "worst"].astype(int),
        np.r_[design, -design[rest]],
        groups=np.r_[rows["trial"], -1 - rows["trial"][rest]],
    ).fit(method="newton", disp=False)
    tables = analyze(rows, "best-worst", planned="1 vs 0, 2 vs 0, 3 vs 0, 4 vs 0").tables
    worths = tables["worths"].set_index("system").sort_index()["worth"]
    assert worths.sum() == pytest.approx(1)
    assert np.log(worths / worths["0"])[1:].tolist() == pytest.approx(theirs.params, abs=1e-6)
    assert tables["planned"]["difference"].tolist() == pytest.approx(theirs.params, abs=1e-6)
    assert (tables["planned"]["se"] / theirs.bse).between(0.999, 2).all()


def test_counts_and_the_main_table_take_the_names_to_print():
    rows = simulated()
    report = analyze(rows, "best-worst", names="0=Ours")
    top, own = report.tables["worths"].iloc[0], rows["answer"][rows["system"] == 0]
    assert top[["system", "n"]].tolist() == ["0", len(own)]
    assert top["score"] == pytest.approx((own == "best").mean() - (own == "worst").mean())
    assert "Ours had the highest worth" in findings(report)
    assert f"'{100 * top['worth']:.1f}" in repr(report.document())


@pytest.mark.parametrize(("voices", "whom"), [(2, "for these two voices"), (5, "for new voices")])
def test_a_planned_answer_says_which_voices_it_holds_for(voices, whom):
    rows = simulated().eval(f"speaker = sentence % {voices}")
    said = findings(analyze(rows, "best-worst", planned="0 vs 3", names="0=Ours"))
    assert "The log worth of Ours was" in said
    assert whom in said.partition("had the highest worth")[0]


def test_a_system_that_always_wins_comes_first_with_finite_figures():
    report = analyze(ordered("abcd", "acbd", "abdc", "adcb"), "best-worst")
    worths, pairs = report.tables["worths"], report.tables["comparisons"]
    assert worths["system"][0] == "a"
    assert 0.95 < worths["worth"][0] < 1
    assert np.isfinite(pairs.select_dtypes("number")).all().all()
    assert (pairs["p_adjusted"][pairs["first"] == "a"] < 0.05).all()
    assert "set no upper limit" in findings(report)


def test_sets_that_never_meet_are_named_and_compared_only_within():
    report = analyze(ordered("abc", "cab", "bac", "xyz", "zyx"), "best-worst", planned="a vs x")
    pairs = report.tables["comparisons"]
    assert report.tables["worths"]["worth"].isna().all()
    assert len(pairs) == 6
    assert (pairs["first"].isin([*"abc"]) == pairs["second"].isin([*"abc"])).all()
    assert "(a, b and c) and (x, y and z)" in findings(report)
    assert "of a with x cannot be made" in findings(report)


def test_one_listener_gets_worths_and_no_tests():
    report = analyze(simulated(listeners=1), "best-worst")
    assert report.tables["worths"]["worth"].notna().all()
    assert report.tables["comparisons"]["p"].isna().all()
    assert "too few listeners" in findings(report)


@pytest.mark.parametrize(
    ("row", "answer", "message"),
    [(1, "best", "more than one best"), (2, "", "no worst"), (1, "good", "one of: best, worst")],
)
def test_a_trial_needs_one_best_and_one_worst(row, answer, message):
    rows = ordered("abc")
    rows.loc[row, "answer"] = answer
    with pytest.raises(InputError, match=message):
        analyze(rows, "best-worst")


def test_other_tools_spellings_and_trial_numbers_that_start_anew_read_alike():
    rows = simulated()
    answers = rows["answer"].map({"best": "B", "worst": "Worst", "": "NA"})
    theirs = analyze(rows.assign(trial=rows["sentence"], answer=answers), "best-worst")
    pd.testing.assert_frame_equal(
        theirs.tables["worths"], analyze(rows, "best-worst").tables["worths"]
    )


def test_by_finds_an_order_that_turns_round():
    turned = simulated((-1, 0.3, 0, 1, 0), seed=1).eval("listener = listener + 100")
    rows = pd.concat([simulated().assign(ear="left"), turned.assign(ear="right")])
    tables = analyze(rows, "best-worst", by="ear").tables
    assert tables["interactions"][["df1", "p"]].iloc[0].tolist() == [4, pytest.approx(0, abs=1e-3)]
    alone = analyze(turned, "best-worst").tables["worths"].set_index("system")["log_worth"]
    cells = tables["cells"].query("value == 'right'")
    assert cells["mean"].tolist() == pytest.approx(alone[cells["system"]].tolist())


def test_two_evaluations_are_compared_by_pair():
    found = compare(simulated(), simulated((1, 0.3, 0, -1), seed=1), "best-worst").tables
    assert "0 against 3" in found["differences"]["name"].tolist()


def test_a_pilot_forecasts_about_the_power_that_typical_variances_give():
    size = {"difference": 0.8, "listeners": [20], "sentences": [20]}
    pilot = plan_power(simulated((0,) * 5, 30, 30), paradigm="best-worst", **size)
    typical = plan_power(None, paradigm="best-worst", systems=5, **size)
    powers = [one.tables["power"]["power"].item() for one in (pilot, typical)]
    assert 0.3 < powers[0] < 0.95
    assert powers[0] == pytest.approx(powers[1], abs=0.2)
