"""The option `ordinal`, against R's ordinal::clmm and on answers that such a model finds hard."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.ordinal import CROSSED, clmm, rate, same_pairs
from benchmarks.simulated_ratings import complete, latin_square, ragged
from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from earmark_analysis.statistics.cumulative_link import fit
from earmark_analysis.statistics.cumulative_link.blocks import Equations, Layout
from earmark_analysis.statistics.cumulative_link.categories import Categories
from earmark_analysis.statistics.cumulative_link.laplace import Likelihood
from earmark_analysis.statistics.mixed_model.terms import column_term, crossed, indicators
from tests.support.needs import program

FIGURES = ["log_odds", "se"]


@pytest.fixture
def ratings():
    return rate(complete(10, 3, 6), np.random.default_rng(4), (1.5, 0, -1.5))


def report_of(answers, paradigm="rating", **options):
    return analyze(answers, paradigm, ordinal=True, **options)


def pairs_of(answers, paradigm="rating", **options):
    rows = report_of(answers, paradigm, **options).tables["ordinal"]
    return rows.set_index(["first", "second"])


def findings(report):
    return " ".join(one for found in report.document().findings for one in found.sentences)


def graded(ratings, second):
    """Systems 0 to 2 against a baseline, each played second where `second` says."""
    lead, names = ratings["answer"] - 3, ratings["system"].astype(str)
    return ratings.drop(columns="system").assign(
        first=names.mask(second, "base"),
        second=names.where(second, "base"),
        answer=lead.where(second, -lead),
    )


@pytest.mark.slow
def test_ratings_agree_with_clmm(ratings):
    ours = report_of(ratings).tables["ordinal"]
    theirs = clmm(ratings, f"answer ~ system + {CROSSED}", rscript=program("Rscript"))
    assert pytest.approx(np.array(same_pairs(theirs, ours, 3)), 0.005) == ours[FIGURES].to_numpy().T
    assert (ours["log_odds"] > 0).all()


@pytest.mark.slow
def test_grades_agree_with_clmm_from_either_side(ratings):
    second = pd.Series(np.random.default_rng(1).random(len(ratings)) < 0.7)
    rows = pairs_of(graded(ratings, second), "preference")
    formula = f"answer ~ system + order + {CROSSED}"
    theirs = clmm(ratings.assign(order=2 * second - 1), formula, "symmetric", program("Rscript"))
    # There the first two coefficients are the inner thresholds, whose middle is minus system 0.
    weights = np.array([[-0.5, -0.5, 0, 0, 0, 0], [-0.5, -0.5, 0, 0, 1, 0]])
    best, worst = weights @ theirs["coefficients"]
    errors = np.sqrt(np.diag(weights @ theirs["covariance"] @ weights.T))
    assert (
        pytest.approx(np.array([[best, -worst], errors]), rel=0.005)
        == rows.loc[[("0", "base"), ("base", "2")], FIGURES].to_numpy().T
    )


def ragged_terms():
    answers = rate(ragged(8, 3, 4), np.random.default_rng(0), (1, 0, -1))
    system, listener, sentence = (
        column_term(answers[c]) for c in ("system", "listener", "sentence")
    )
    terms = [listener, crossed(listener, system), sentence, crossed(sentence, system)]
    return answers["answer"].to_numpy(float), system, terms


@pytest.mark.parametrize("cluster", range(4))
def test_the_blocks_solve_what_dense_equations_do(cluster):
    answers, _, terms = ragged_terms()
    layout, deviations = Layout(terms, terms[cluster]), np.array([1, 0.5, 2, 0.3])
    design = layout.design(deviations).toarray()
    assert design @ design.T == pytest.approx(
        sum(
            sd**2 * np.equal.outer(t.codes, t.codes)
            for sd, t in zip(deviations, terms, strict=True)
        )
    )
    dense = np.eye(layout.effects) + design.T * answers @ design
    found, inverse = Equations(layout, deviations, answers), np.linalg.inv(dense)
    assert found.solve(np.eye(layout.effects)) == pytest.approx(inverse, abs=1e-10)
    assert 2 * found.half_log_determinant == pytest.approx(np.linalg.slogdet(dense)[1])
    cells = layout.columns[:, :, None], layout.columns[:, None, :]
    assert found.inverse_by_answer() == pytest.approx(inverse[cells], abs=1e-10)


def test_the_gradient_is_that_of_the_value():
    answers, system, terms = ragged_terms()
    likelihood = Likelihood(Categories.of(answers), indicators([system]), Layout(terms, system))
    at = np.array([-2, -1, 0.5, 2, 1, 0, -0.5, 1, 0.5, -0.8, 0.3])
    slopes = [
        (likelihood.at(at + step).value - likelihood.at(at - step).value) / 2e-5
        for step in 1e-5 * np.eye(len(at))
    ]
    assert likelihood.at(at).gradient == pytest.approx(slopes, abs=1e-5)


def test_only_the_order_of_the_points_in_use_matters(ratings):
    stretched = ratings.assign(answer=ratings["answer"].map({1: 1, 2: 2, 3: 3, 4: 7, 5: 9}))
    pd.testing.assert_frame_equal(pairs_of(stretched), pairs_of(ratings), rtol=1e-6)


def test_log_odds_are_positive_for_higher_ratings_even_where_low_is_best(ratings):
    usual, turned = pairs_of(ratings), pairs_of(ratings, best="lowest")
    assert turned.loc[("2", "0"), "log_odds"] == pytest.approx(-usual.loc[("0", "2"), "log_odds"])


def test_a_system_with_only_fives_gets_no_figure_and_moves_no_other(ratings):
    perfect = ratings[ratings["system"] == 0].assign(system="natural", answer=5)
    report = report_of(pd.concat([ratings, perfect]))
    rows, alone = report.tables["ordinal"].set_index(["first", "second"]), pairs_of(ratings)
    assert rows.loc["natural"].isna().all(axis=None)
    assert rows.loc[alone.index, FIGURES].to_numpy() == pytest.approx(alone[FIGURES], rel=0.005)
    assert "gives no figure for natural against 0, natural against 1" in findings(report)


def test_systems_that_never_overlap_get_no_figure(ratings):
    low = ratings["answer"].clip(2, 3) - 1
    rows = pairs_of(ratings.assign(answer=low + 3 * (ratings["system"] == 0)))
    assert rows["log_odds"].notna().to_dict() == {("0", "1"): 0, ("0", "2"): 0, ("1", "2"): 1}


def test_a_slider_is_cut_into_categories_and_the_methods_say_so():
    cuts = np.linspace(-6, 6, 99)
    report = report_of(rate(latin_square(30, 2, 20), np.random.default_rng(0), (2, 0), cuts))
    row = report.tables["ordinal"].iloc[0]
    assert 0 < row["ci_low"] < 2 < row["ci_high"]
    assert "merged into 21 categories" in report.document().methods[0]
    assert f"than for 1 at {np.exp(row['log_odds']):.2f}" in findings(report)


def test_taste_in_systems_is_not_taken_for_a_difference():
    """Six listeners of ten clearly prefer one system, and four the other."""
    trials = complete(10, 2, 20)
    liked = (trials["listener"] < 6) == (trials["system"] == 0)
    answers = trials.assign(answer=np.random.default_rng(0).integers(1, 4, len(trials)) + 2 * liked)
    assert pairs_of(answers)["p"].item() > 0.2


def test_fixed_speakers_add_no_uncertainty(ratings):
    voices = ratings.assign(speaker=ratings["sentence"] % 3)
    voices["answer"] = (voices["answer"] + 2 * (voices["speaker"] == voices["system"])).clip(1, 5)
    tested, new = (pairs_of(voices, speakers=how) for how in ("fixed", "random"))
    assert tested["log_odds"].tolist() == new["log_odds"].tolist()
    assert (tested["se"] < 0.8 * new["se"]).all()


@pytest.mark.parametrize(
    ("rows", "why"),
    [("listener == 0", "too few"), ("answer == 3", "too few"), ("system == 0", "no two systems")],
)
def test_the_report_says_why_there_is_no_model(ratings, rows, why):
    report = report_of(ratings.query(rows))
    assert report.tables["ordinal"]["log_odds"].isna().all()
    assert why in findings(report).partition("No ordinal model was fitted")[2]


def test_listeners_who_never_waver_get_no_figures_and_the_reason():
    trials = complete(8, 2, 4)
    report = report_of(trials.assign(answer=1 + trials["listener"] * (1 + trials["system"]) % 5))
    assert report.tables["ordinal"]["log_odds"].isna().all()
    assert "its estimates did not settle" in findings(report)


def test_a_model_that_would_take_too_long_is_not_begun(ratings, monkeypatch):
    monkeypatch.setattr(fit, "MOST_WORK", 1000)
    assert "would take too long" in findings(report_of(ratings))


def test_grades_in_one_order_get_no_test_unless_they_were_shuffled(ratings):
    answers = graded(ratings, pd.Series(True, ratings.index))
    report = report_of(answers, "preference")
    assert report.tables["ordinal"]["p"].isna().all()
    assert "No pair was played in both orders, so the ordinal model" in findings(report)
    assert pairs_of(answers, "preference", shuffled=True)["p"].notna().all()


def test_plain_choices_are_refused():
    choices = pd.DataFrame({"listener": [1, 2], "first": "x", "second": "y", "answer": "first"})
    with pytest.raises(InputError, match="'ordinal' is for grades"):
        report_of(choices, "preference")
