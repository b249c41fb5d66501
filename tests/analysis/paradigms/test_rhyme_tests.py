"""Labels of each clip's own, the correction for guessing, and the learning curve."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from earmark_analysis import analyze, compare, plan_power
from earmark_analysis.errors import InputError
from earmark_analysis.reports.analysis import load_part


def answers(size=2, right=lambda row: 0.8, listeners=8):
    rng, rows = np.random.default_rng(1), []
    clips = [(s, n, k) for s in ("new", "old") for n in range(12 // size) for k in range(size)]
    for listener in range(listeners):
        for position, index in enumerate(rng.permutation(len(clips)), 1):
            system, n, k = clips[index]
            labels = [f"w{n}-{place}" for place in range(size)]
            row = {"listener": f"L{listener}", "position": position, "system": system}
            row |= {"stimulus": f"{system}-{n}-{k}", "truth": labels[k], "feature": "xy"[n % 2]}
            row["offered"] = "|".join(rng.permutation(labels))
            rows.append(row | {"answer": labels[k - (rng.random() > right(row))]})
    return pd.DataFrame(rows)


@pytest.mark.parametrize("size", [2, 6])
def test_scores_are_corrected_as_the_rhyme_tests_define_it(size):
    rows = answers(size)
    found = analyze(rows, "classification", by="feature").tables["corrected_scores"]
    assert len(found) == 6
    for one in found.itertuples():
        own = rows[rows.system == one.system]
        own = own if one.attribute == "overall" else own[own.feature == one.value]
        right, wrong = (own.answer == own.truth).sum(), (own.answer != own.truth).sum()
        assert one.mean == pytest.approx(100 * (right - wrong / (size - 1)) / len(own))
        assert -100 / (size - 1) <= one.ci_low < one.mean <= one.ci_high <= 100


def test_the_corrected_interval_is_that_of_percent_correct_rescaled():
    tables = analyze(answers(), "classification").tables
    limits = ["mean", "ci_low", "ci_high"]
    assert np.allclose(tables["corrected_scores"][limits], 2 * tables["scores"][limits] - 100)


def test_no_correction_is_made_where_the_number_of_labels_is_unknown():
    rows = answers().drop(columns="offered")
    assert "corrected_scores" not in analyze(rows, "classification").tables
    tables = analyze(rows.drop(columns="system"), "classification", choices=2).tables
    assert tables["corrected_scores"]["mean"].item() == pytest.approx(
        200 * (rows.answer == rows.truth).mean() - 100
    )


@pytest.mark.parametrize("paradigm", ["classification", "tagging"])
def test_listeners_who_guess_among_a_clips_own_labels_are_not_said_to_agree(paradigm):
    rows = answers(right=lambda row: 0.5)
    tables = analyze(rows, paradigm).tables
    assert not {"agreement", "consensus"} & {*tables}
    counts = tables["clip_labels"].set_index(["stimulus", "label"])
    given = rows.groupby(["stimulus", "answer"]).size()
    assert counts["n"][given.index].tolist() == given.tolist()
    assert set(counts["answers"]) == {8}
    first = rows.offered.str.split("|").str[0]
    assert tables["positions"]["percent"][0] == pytest.approx(100 * (first == rows.answer).mean())


@pytest.mark.parametrize("dropped", [[], ["system"], ["truth"]], ids=str)
def test_the_report_has_words_for_it_with_or_without_a_system_and_a_truth(dropped):
    rows = answers().drop(columns=dropped).assign(with_feedback="true")
    topics = [piece.topic for piece in load_part(rows, "classification", None, {}).slices]
    findings = " ".join(sentence for topic in topics for sentence in topic.findings())
    titles = {section.title for topic in topics for section in topic.sections()}
    assert "kappa" not in findings
    scored = {"Confusions", "Corrected for guessing", "Learning curve"}
    assert titles & scored == (set() if "truth" in dropped else scored)


def test_the_same_people_are_compared_before_and_after_training():
    before, after = answers(right=lambda row: 0.55), answers(right=lambda row: 0.95)
    named = [rows.assign(participant="id-" + rows.listener) for rows in (before, after)]
    rows = compare(*named, paradigm="classification").tables["differences"]
    assert sorted(rows["name"]) == ["new", "old"]
    assert (rows["ci_high"] < -10).all()


def test_an_answer_that_was_not_on_offer_is_refused():
    rows = answers()
    rows.loc[3, "offered"] = "a|b"
    with pytest.raises(InputError, match="not among the labels that were offered"):
        analyze(rows, "classification")


def test_the_learning_curve_follows_each_listeners_own_order():
    rows = answers(right=lambda row: 0.4 + row["position"] / 45, listeners=20)
    # The rows' order must not matter, and nor must the steps that came before the part.
    rows = rows.assign(with_feedback="true", position=rows.position + 7).sample(
        frac=1, random_state=0
    )
    tables = analyze(rows.drop(columns="system"), "classification").tables
    halves = (
        (100.0 * (rows.answer == rows.truth)).groupby([rows.listener, rows.position > 19]).mean()
    )
    early, late = (halves.xs(side, level=1) for side in (False, True))
    curve, (gain,) = tables["learning"], tables["learning_gain"].itertuples()
    assert curve[["from_trial", "to_trial"]].to_numpy().tolist() == [[1, 12], [13, 24]]
    assert curve["mean"].tolist() == pytest.approx([early.mean(), late.mean()])
    paired = stats.ttest_rel(late, early).confidence_interval()
    assert [gain.ci_low, gain.ci_high] == pytest.approx(list(paired), abs=6)
    assert gain.p < 0.01
    assert "learning" not in analyze(rows.drop(columns="with_feedback"), "classification").tables


def test_a_pilot_forecasts_its_own_precision():
    rows = answers(listeners=12)
    pair = analyze(rows, "classification").tables["comparisons"].iloc[0]
    difference = pair["se"] * (stats.t.ppf(0.975, pair["df"]) + stats.t.ppf(0.8, pair["df"]))
    forecast = plan_power(rows, "classification", difference, listeners=[12], sentences=[12])
    assert 0.6 < forecast.tables["power"]["power"].item() < 0.85
    with pytest.raises(InputError, match="compares no systems"):
        plan_power(rows.drop(columns="system"), "classification", 10)
