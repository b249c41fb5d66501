"""A sentence of the report says what its figures are, and can be read by itself."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from earmark_analysis import analyze, analyze_study
from earmark_analysis.context import PartContext, Plan, StudyContext
from earmark_analysis.reports.account import Account

MEANS = {"a": (2.5, 4.0), "b": (3.4, 2.6), "c": (2.0, 2.0)}


def ratings():
    rows = pd.DataFrame(
        product(range(8), range(8), MEANS), columns=["listener", "sentence", "system"]
    )
    half = rows["sentence"] % 2
    means = [MEANS[system][one] for system, one in zip(rows["system"], half, strict=True)]
    answer = (means + np.random.default_rng(0).normal(0, 0.6, len(rows))).round().clip(1, 5)
    sides = {"sex": np.where(half, "F", "M"), "length": np.where(rows["sentence"] < 4, "x", "y")}
    return rows.astype(str).assign(answer=answer, **sides)


def said(report):
    return " ".join(text for one in report.document().findings for text in one.sentences)


@pytest.fixture(scope="module")
def crossed():
    return analyze(ratings(), "rating", by="sex, length")


def test_the_p_beside_an_f_is_that_f_s_own(crossed):
    tests = re.findall(r"F\((\S+), (\S+)\) = (\S+), p = ([\d.]+)", said(crossed))
    assert tests
    for df1, df2, f, p in np.array(tests, float):
        assert p == pytest.approx(stats.f.sf(f, df1, df2), abs=0.03)
    row = crossed.tables["main_effects"].set_index("attribute").loc["sex"]
    assert f"p = {row['p']:.3f}, adjusted p = {row['p_adjusted']:.3f}" in said(crossed)


def test_opposite_trends_are_told_in_one_order(crossed):
    trends = re.findall(r"went from (\S+) for (\w) to (\S+) for (\w)", said(crossed))
    assert len({(start, end) for _, start, _, end in trends}) == 1
    assert {low < high for low, _, high, _ in trends} == {True, False}


def test_the_methods_have_paragraphs_and_say_each_thing_once(crossed):
    (methods,) = crossed.document().methods
    assert methods.count("The F tests come from") == 1
    assert any(text.startswith("The systems were crossed") for text in methods.split("\n\n"))


@pytest.mark.parametrize("planned", [(), "a vs c"])
@pytest.mark.parametrize("paradigm", ["rating", "preference"])
def test_a_lone_test_says_that_looks_adjusted_it(paradigm, planned):
    rows = ratings().query("system != 'b'")
    if paradigm == "preference":
        swapped = rows["system"] == "c"
        rows = rows.assign(
            first=rows.pop("system"), second=np.where(swapped, "a", "c"), answer=3 - rows["answer"]
        )
    once, twice = (said(analyze(rows, paradigm, planned=planned, looks=n)) for n in (1, 2))
    assert "(p " in once
    assert "(p " not in twice
    assert "(adjusted p " in twice


def test_page_one_says_what_was_chosen_or_dropped_after_opening():
    options = {"planned": ["a vs b", "a vs c"], "margin": 0.3}
    part = PartContext("mos", "rating", options=options, plan_at_opening=Plan(["b vs a", "b vs c"]))
    report = analyze_study(ratings().astype(str).assign(part="mos"), StudyContext("", [part]))
    early, late, *_ = report.document().findings[0].sentences
    assert "planned comparison" in early
    assert "planned" not in late
    assert late.endswith("after the study had opened, so treat it as exploratory.")
    assert "The margin was set after" in said(report)
    assert "also held the comparison b vs c" in said(report)


def test_the_ordinal_finding_is_about_the_planned_pair():
    report = analyze(ratings(), "rating", planned="c vs a", ordinal=True)
    row = report.tables["ordinal"].set_index(["first", "second"]).loc["a", "c"]
    assert re.search(
        rf"It put .* for c than for a at {np.exp(-row['log_odds']):.2f} ", said(report)
    )
    assert "3 pairs" not in said(report)


def test_a_planned_preference_gives_its_counts():
    rows = pd.DataFrame({"listener": range(12), "first": [*"ab"] * 6, "second": [*"ba"] * 6})
    rows["answer"] = ["second"] * 2 + ["first", "second"] * 5
    told = said(analyze(rows, "preference", planned="b vs a"))
    assert "Of the 12 trials in which they met, b won 1 and a won 11." in told


def test_titles_spell_abbreviations_in_capitals():
    rows = ratings().assign(answer=lambda rows: 20 * rows["answer"])
    assert analyze(rows, "mushra", screen=False).document().title == "MUSHRA results"


def test_a_reason_does_not_repeat_its_outcome():
    rows = pd.DataFrame([{"outcome": "ineligible", "reason": "not eligible: age"}])
    assert Account(rows).sentence("joined").endswith("not eligible (by their answer on age).")
