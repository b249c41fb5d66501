"""Planned comparisons: their table, their verdicts, and the findings that open the report."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import ttost_paired

from benchmarks.simulated_ratings import complete
from earmark_analysis import analyze, check_options, plan_power
from earmark_analysis.errors import InputError
from earmark_analysis.statistics.holm import holm
from tests.support.pair_trials import all_pairs, balanced_pairs

NAMES = np.array(["base", "new", "twin", "poor"])
MEANS = np.array([3, 3.6, 3, 2])


def ratings(listeners=30, sentences=1, seed=0):
    rows = complete(listeners, len(NAMES), sentences)
    noise = np.random.default_rng(seed).normal(0, 0.4, len(rows))
    rows = rows.assign(answer=MEANS[rows.system] + noise, system=NAMES[rows.system])
    return rows if sentences > 1 else rows.drop(columns="sentence")


def preferences(graded):
    rows = ratings(12, 6).query("system != 'base'")
    lead, swap = (2 * (rows.answer - 3)).round().clip(-3, 3).astype(int), rows.listener % 2 == 1
    lead = lead.where(swap, -lead)
    return rows.drop(columns="system").assign(
        first=rows.system.where(~swap, "base"),
        second=rows.system.where(swap, "base"),
        answer=lead if graded else np.sign(lead).map({-1: "first", 0: "tie", 1: "second"}),
    )


def answers_for(paradigm):
    rows = ratings(12, 6)
    right = rows.answer > 2.9
    if paradigm == "same-different":
        names = dict(zip(["Man/Man", "Eng/Eng", "Man/Eng", "Eng/Man"], NAMES, strict=True))
        return (
            balanced_pairs(6, speakers="ABCD").drop(columns="group").replace({"condition": names})
        )
    return {
        "rating": rows,
        "mushra": rows.assign(answer=20 * rows.answer),
        "transcription": rows.assign(truth="a b", answer=np.where(right, "a b", "a c")),
        "abx": rows.rename(columns={"system": "condition"}).assign(
            answer=np.where(right, "correct", "incorrect")
        ),
        "classification": rows.assign(
            stimulus=rows.system + rows.sentence.astype(str),
            truth="yes",
            answer=np.where(right, "yes", "no"),
        ),
        "preference": preferences(graded=False),
        "graded preference": preferences(graded=True),
    }[paradigm]


def findings(report):
    return [sentence for group in report.document().findings for sentence in group.sentences]


PARADIGMS = ["rating", "mushra", "transcription", "abx", "classification", "same-different"]


@pytest.mark.parametrize("kind", [*PARADIGMS, "preference", "graded preference"])
@pytest.mark.slow
def test_each_paradigm_gives_its_own_comparisons_as_named_and_corrected_alone(kind):
    answers, paradigm = answers_for(kind), kind.split()[-1]
    report = analyze(answers, paradigm, planned="new vs base, poor vs base")
    rows, every = report.tables["planned"], report.tables["comparisons"]
    assert rows[["first", "second"]].to_numpy().tolist() == [["new", "base"], ["poor", "base"]]
    for row in rows.itertuples():
        own = every[every[["first", "second"]].isin([row.first, row.second]).all(axis=1)].iloc[0]
        sign = 1 if own["first"] == row.first else -1
        limits = sorted(sign * own[["ci_low", "ci_high"]])
        assert [row.difference, row.ci_low, row.ci_high, row.p, row.se, row.df] == pytest.approx(
            [sign * own["difference"], *limits, own["p"], own["se"], own["df"]]
        )
    assert rows["p_adjusted"].tolist() == pytest.approx(multipletests(rows.p, method="holm")[1])
    good = -1 if kind == "transcription" else 1
    assert np.sign(rows["effect_size"]).tolist() == [good, -good]
    first, second, *others = findings(report)
    assert "new" in first
    assert "poor" in second
    assert "This planned comparison shows a difference" in second
    assert not [one for one in others if "pairs" in one]
    with pytest.raises(InputError, match="Did you mean 'new'"):
        analyze(answers, paradigm, planned="nwe vs base")


def test_two_systems_get_the_paired_t_test_the_two_one_sided_tests_and_cohens_d():
    answers = ratings().query("system in ['base', 'new']")
    new, base = (answers.answer[answers.system == name].to_numpy() for name in ("new", "base"))
    row = analyze(answers, "rating", planned="base vs new", margin=0.7).tables["planned"].iloc[0]
    test = stats.ttest_rel(base, new)
    assert [row.p, row.ci_low, row.ci_high] == pytest.approx(
        [test.pvalue, *test.confidence_interval()], rel=1e-3
    )
    assert row.p_margin == pytest.approx(ttost_paired(base, new, -0.7, 0.7)[0], rel=1e-3)
    pooled = np.sqrt((new.var(ddof=1) + base.var(ddof=1)) / 2)
    assert row.effect_size == pytest.approx((base.mean() - new.mean()) / pooled)


@pytest.mark.parametrize(
    ("planned", "margin", "verdict", "words"),
    [
        ("new vs base", None, "shown", "points higher than base (95% interval 0."),
        ("base vs new", None, "shown", "points lower than new (95% interval 0."),
        ("new vs base", 1.5, "shown", "smaller than the margin of 1.5 points"),
        ("twin vs base", 0.5, "ruled out", "more than 0.5 points either way is ruled out"),
        ("twin vs base", 0.05, "undecided", "may differ by more than 0.05 points"),
        ("twin vs base", None, "undecided", "does not mean that the two are equal"),
    ],
)
def test_the_first_finding_gives_the_verdict(planned, margin, verdict, words):
    report = analyze(ratings(), "rating", planned=planned, margin=margin)
    assert report.tables["planned"]["verdict"].item() == verdict
    assert words in findings(report)[0]
    assert "no record of whether" in report.document().methods[0]


def test_looks_raise_both_tests():
    asked = {"planned": "twin vs base, new vs base", "margin": 0.5}
    once, twice = (analyze(ratings(), "rating", looks=n, **asked).tables["planned"] for n in (1, 2))
    for column in ("p_adjusted", "p_margin"):
        assert twice[column].tolist() == pytest.approx((4 * once[column]).clip(upper=1), abs=0)


#: The tables whose rows are differences or ratios, by the paradigm that is asked for them here.
OF_DIFFERENCES = {
    "rating": ["ordinal", "reaction_time_comparisons"],
    "mushra": [],
    "abx": [],
    "same-different": ["tukey"],
    "preference": ["cells"],
    "graded preference": ["cells", "scores"],
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", OF_DIFFERENCES)
def test_every_p_and_every_interval_of_a_difference_allows_once_for_planned_looks(kind):
    answers, asked = answers_for(kind), {"planned": "new vs base", "by": "half"}
    answers["half"] = answers["listener"].factorize()[0] // 2 % 2
    if kind == "rating":
        answers = answers.assign(answer=answers["answer"].round(), missed=False)
        answers["rt_ms"] = np.random.default_rng(0).uniform(400, 900, len(answers))
        asked |= {"ordinal": True, "baseline": "base", "margin": 0.5}
    once, early = (analyze(answers, kind.split()[-1], looks=n, **asked).tables for n in (1, 0.5))
    widened = []
    for name, rows in once.items():
        for column in (
            rows.filter(regex="^p(_chance|_uncorrected)?$") if "listener" not in rows else ()
        ):
            # At a first look, O'Brien and Fleming's function has a plain inverse.
            sides = 1 if name == "equivalence" or (kind, column) == ("abx", "p_chance") else 2
            spent = 2 * sides * stats.norm.sf(stats.norm.isf(rows[column] / sides / 2) * 0.5**0.5)
            small = rows[column].between(1e-20, 0.05)
            assert early[name][column][small].tolist() == pytest.approx(
                spent[small], rel=0.03, abs=0
            )
        if "p_adjusted" in rows and "p" in rows:
            assert early[name]["p_adjusted"].to_numpy() == pytest.approx(
                holm(early[name]["p"].to_numpy()), nan_ok=True
            )
        if "ci_low" in rows:
            before, after = (one["ci_high"] - one["ci_low"] for one in (rows, early[name]))
            widened += [name] * bool((after > 1.1 * before).any())
    assert {*widened} == {
        "planned",
        "comparisons",
        "comparisons_by_attribute",
        *OF_DIFFERENCES[kind],
    }


def test_a_margin_spends_all_of_the_level_on_each_of_its_sides():
    asked = {"planned": "twin vs base", "margin": 0.5}
    once, early = (analyze(ratings(), "rating", looks=n, **asked).tables for n in (1, 0.5))
    z = stats.norm.isf(once["planned"]["p_margin"].item() / 2)
    expected = 2 * stats.norm.sf(z * 0.5**0.5)
    assert early["planned"]["p_margin"].item() == pytest.approx(expected, rel=0.01)


def test_a_group_that_did_not_hear_a_system_is_told_so():
    answers = ratings().assign(group=lambda rows: np.where(rows.listener < 15, "a", "b"))
    answers = answers[(answers.group == "a") | (answers.system != "new")]
    report = analyze(answers, "rating", planned="new vs base")
    rows = report.tables["planned"].set_index("group")
    assert rows["verdict"].to_dict() == {"a": "shown", "b": "undecided"}
    assert any("these listeners did not hear new" in one for one in findings(report))


def test_preferences_that_never_met_are_not_compared():
    report = analyze(preferences(graded=True), "preference", planned="new vs poor")
    assert report.tables["planned"]["p"].isna().all()
    assert "no trials set the two against each other" in findings(report)[0]


def test_a_difference_that_rests_on_one_voice_is_not_claimed_for_new_ones():
    answers = ratings(12, 12).assign(speaker=lambda rows: rows.sentence % 2)
    answers["answer"] += 1.2 * ((answers.system == "twin") & (answers.speaker == 1))
    first = findings(analyze(answers, "rating", planned="twin vs base"))[0]
    assert "shows a difference for these two voices" in first
    assert "For new voices like the two tested, it is undecided (p = 0." in first


def test_voices_are_compared_by_their_likeness_to_the_target():
    answers, _ = all_pairs(list("TABC"))
    report = analyze(answers, "same-different", target="T", planned="A vs B")
    same = report.tables["similarity_to_target"].set_index("name")["percent_same"]
    assert report.tables["planned"]["difference"].item() == pytest.approx(same["A"] - same["B"])
    assert findings(report)[0].startswith("A was called the same as T")


def test_a_name_may_hold_the_word_vs():
    answers = answers_for("abx").replace({"condition": {"new": "wav vs mp3"}})
    rows = analyze(answers, "abx", planned="wav vs mp3 vs base").tables["planned"]
    assert rows[["first", "second"]].to_numpy().tolist() == [["wav vs mp3", "base"]]


@pytest.mark.parametrize(
    ("paradigm", "options", "words"),
    [
        ("rating", {"planned": "new"}, "should name two things"),
        ("rating", {"planned": "new vs new"}, "with itself"),
        ("rating", {"planned": "a vs b, b vs a"}, "planned twice"),
        ("rating", {"planned": [f"a vs {n}" for n in range(101)]}, "at most 100"),
        ("abx", {"margin": 5}, "a margin is for planned comparisons"),
        ("transcription", {"planned": "a vs b", "margin": 2}, "less than 1"),
        ("tagging", {"planned": "a vs b"}, "not an option"),
    ],
)
def test_a_faulty_plan_is_refused_without_answers(paradigm, options, words):
    with pytest.raises(InputError, match=words):
        check_options(paradigm, options)


def test_power_is_that_of_the_planned_test():
    def power(pilot=None, **asked):
        report = plan_power(pilot, "rating", 0.3, listeners=[20], sentences=[12], **asked)
        return report.tables["power"]["power"].item()

    one, three = "new vs base", "new vs base, twin vs base, poor vs base"
    assert power(planned=one) == pytest.approx(power(systems=2))
    assert power(systems=4, planned=one) > power(planned=three) > power(systems=4)
    pilot = ratings(6, 4).assign(answer=lambda rows: 2 * rows.answer - MEANS.repeat(4).tolist() * 6)
    assert power(pilot, planned=one) > power(pilot, planned=three)
    with pytest.raises(InputError, match="Did you mean 'new'"):
        power(pilot, planned="nwe vs base")


def with_yardsticks():
    rows = ratings(12, 6)
    ends = [rows.query("system == 'base'").assign(system="reference")]
    ends.append(ends[0].assign(system="anchor35", answer=ends[0].answer - 2))
    ends[0]["answer"] = 5
    return pd.concat([rows, *ends]).assign(answer=lambda all_: 20 * all_.answer.clip(0, 5))


@pytest.mark.parametrize("paradigm", ["rating", "mushra"])
def test_without_a_plan_findings_leave_references_and_anchors_aside(paradigm):
    report = analyze(with_yardsticks(), paradigm)
    told = " ".join(findings(report))
    assert told.startswith("Among the 4 contenders, new had the highest mean rating")
    assert "poor the lowest" in told
    assert "Of the 6 pairs of contenders, 5 differed" in told
    assert "reference" not in told
    assert "anchor" not in told
    assert "reference and anchor35 were no contenders" in report.document().methods[0]


def test_contenders_can_be_named_and_a_lone_one_is_set_against_the_reference():
    named = findings(analyze(with_yardsticks(), "mushra", contenders="poor, anchor35"))
    assert named[1].startswith("poor was rated")
    assert "higher than anchor35" in named[1]
    alone = findings(analyze(with_yardsticks(), "mushra", contenders="new"))
    assert alone[0].startswith("The mean rating of new")
    assert "lower than reference" in alone[1]
    with pytest.raises(InputError, match="Did you mean 'new'"):
        analyze(with_yardsticks(), "mushra", contenders="nwe")


@pytest.mark.parametrize(
    ("kind", "options", "order"),
    [
        ("rating", {}, 1),
        ("rating", {"best": "lowest"}, -1),
        ("transcription", {}, 1),
        ("classification", {}, 1),
    ],
)
def test_a_rank_is_uncertain_among_systems_that_cannot_be_told_apart(kind, options, order):
    ranks = analyze(answers_for(kind), kind, **options).tables["ranks"].set_index("system")
    limits = ranks.loc[["new", "base", "twin", "poor"][::order], ["rank_low", "rank_high"]]
    assert limits.to_numpy().tolist() == [[1, 1], [2, 3], [2, 3], [4, 4]]


def test_systems_that_met_only_a_baseline_are_ranked_through_it():
    ranks = analyze(preferences(graded=True), "preference").tables["ranks"].set_index("system")
    limits = ranks.loc[["new", "base", "twin", "poor"], ["rank_low", "rank_high"]]
    assert limits.to_numpy().tolist() == [[1, 2], [2, 3], [1, 4], [3, 4]]
