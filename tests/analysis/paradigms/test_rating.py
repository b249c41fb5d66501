import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import ttost_paired

from benchmarks.simulated_ratings import complete, latin_square, rate
from earmark_analysis import analyze
from earmark_analysis.errors import InputError
from tests.support.needs import reference_data

QUALITY = {"natural": 1.0, "twin": 1.0, "fair": 0.0, "poor": -1.5}


@pytest.fixture
def ratings():
    rows = rate(latin_square(40, systems=4, sentences=40), np.random.default_rng(0))
    rows["system"] = np.array(list(QUALITY))[rows.system]
    rows["answer"] = (rows.answer + rows.system.map(QUALITY)).round().clip(1, 5)
    return rows.assign(length=np.where(rows.sentence < 10, "short", "long"))


def written(report, folder):
    report.write(folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def test_vcc_2020_gives_the_published_mean():
    tables = analyze(reference_data() / "answers/vcc2020-naturalness.csv.gz", "rating").tables
    row = tables["scores"].set_index("system").loc["team10_intra"]
    assert (row["n"], round(row["mean"], 3)) == (430, 4.321)
    assert row["ci_high"] - row["mean"] > 1.5 * 1.96 * row["sd"] / np.sqrt(430)
    assert tables["comparisons"]["p_adjusted"].count() == 62 * 61 // 2


def test_scores_describe_each_system_from_best_to_worst(ratings):
    scores = analyze(ratings, "rating").tables["scores"].set_index("system")
    expected = ratings.groupby("system").answer.agg(["size", "mean", "median", "std"])
    expected = expected.sort_values("mean", ascending=False)
    assert list(scores.index) == list(expected.index)
    assert scores[["n", "mean", "median", "sd"]].to_numpy() == pytest.approx(expected.to_numpy())
    assert scores["adjusted_mean"].to_numpy() == pytest.approx(expected["mean"])


def test_comparisons_find_the_real_differences_only(ratings):
    pairs = analyze(ratings, "rating").tables["comparisons"]
    means = ratings.groupby("system").answer.mean()
    gaps = pairs["first"].map(means) - pairs["second"].map(means)
    assert pairs["difference"].to_numpy() == pytest.approx(gaps)
    assert pairs["p_adjusted"].to_numpy() == pytest.approx(multipletests(pairs.p, method="holm")[1])
    real = pairs["first"].map(QUALITY) != pairs["second"].map(QUALITY)
    assert list(pairs["p_adjusted"] < 0.05) == list(real)


def test_the_significance_matrix_reads_row_against_column(ratings):
    matrix = analyze(ratings, "rating").tables["significance"].set_index("system").fillna("")
    assert list(matrix.loc["fair"]) == [3, "lower", "lower", "", "higher"]
    assert matrix.iloc[0]["2"] == "n.s."


def test_wilcoxon_tests_pair_the_listeners_means(ratings):
    row = analyze(ratings, "rating").tables["wilcoxon"].iloc[-1]
    means = ratings.groupby(["system", "listener"]).answer.mean()
    gaps = (means[row["first"]] - means[row["second"]]).round(9)
    assert row["statistic"] == stats.wilcoxon(gaps, alternative="greater").statistic
    assert (row["test"], row["listeners"]) == ("signed-rank", 40)


def test_equivalence_agrees_with_statsmodels():
    trials = complete(30, systems=2, sentences=1).drop(columns="sentence")
    rows = rate(trials, np.random.default_rng(0))
    wide = rows.pivot(index="listener", columns="system", values="answer")
    row = analyze(rows, "rating", baseline=1, margin=0.5).tables["equivalence"].iloc[0]
    assert row["difference"] == pytest.approx((wide[0] - wide[1]).mean())
    assert row["p"] == pytest.approx(ttost_paired(wide[0], wide[1], -0.5, 0.5)[0])
    edge = row["smallest_margin"]
    assert ttost_paired(wide[0], wide[1], -edge, edge)[0] == pytest.approx(0.05)


def test_no_significant_difference_is_not_equivalence(ratings):
    def equivalent(rows):
        found = analyze(rows, "rating", margin=0.4).tables["equivalence"]
        return list(found["system"][found["equivalent"]])

    assert equivalent(ratings) == ["twin"]
    assert equivalent(ratings[(ratings.listener < 4) & (ratings.sentence < 8)]) == []


def test_scores_and_distributions_by_any_attribute(ratings):
    tables = analyze(ratings, "rating", by="Length").tables
    short = ratings.answer[ratings.length == "short"]
    row = tables["scores_by_attribute"].set_index("value").loc["short"]
    assert row["ci_low"] < row["mean"] == pytest.approx(short.mean())
    shares = tables["distribution"].query("value == 'short'")
    assert list(shares["answer"]) == list("12345")
    assert list(shares["percent"]) == pytest.approx(
        [100 * (short == n).mean() for n in range(1, 6)]
    )


def test_gaps_between_systems_do_not_widen_an_attributes_interval(ratings):
    apart = ratings.assign(answer=ratings.answer + 10 * ratings.system.map(QUALITY))
    near, far = (
        analyze(rows, "rating", by="length").tables["scores_by_attribute"].set_index("value")
        for rows in (ratings, apart)
    )
    assert dict(far["se"]) == pytest.approx(dict(near["se"]))
    assert dict(far["median"]) == dict(apart.groupby("length").answer.median())


def test_a_fine_scale_is_counted_in_ranges():
    rows = pd.DataFrame({"listener": range(101), "system": "a", "answer": range(101)})
    shares = analyze(rows, "rating").tables["distribution"]
    assert list(shares["n"]) == [10] * 9 + [11]
    assert list(shares["answer"])[::9] == ["0 to 10", "90 to 100"]


def test_a_harsh_and_an_erratic_listener_stand_out(ratings):
    ratings.loc[ratings.listener == 3, "answer"] -= 2
    ratings.loc[ratings.listener == 7, "answer"] = np.random.default_rng(0).integers(1, 6, 40)
    listeners = analyze(ratings, "rating").tables["listener_bias"].set_index("listener")
    assert (listeners["bias"].idxmin(), listeners["inconsistency"].idxmax()) == ("3", "7")


def test_a_metric_is_correlated_by_clip_and_by_system(ratings):
    ratings["pesq"] = ratings.system.map(QUALITY) + np.sin(ratings.sentence)
    ratings.loc[ratings.sentence == 0, "pesq"] = np.nan
    found = analyze(ratings, "rating", correlate="pesq").tables["correlations"].set_index("level")
    for level, keys in [("clip", ["system", "sentence"]), ("system", ["system"])]:
        means = ratings.dropna().groupby(keys)[["pesq", "answer"]].mean()
        assert found.loc[level, "n"] == len(means)
        assert found.loc[level, "pearson_r"] == pytest.approx(means.corr().iloc[0, 1])
    clips = ratings.dropna().groupby(["system", "sentence"])[["pesq", "answer"]].mean()
    assert found.loc["clip", "spearman_rho"] == pytest.approx(clips.corr("spearman").iloc[0, 1])


@pytest.mark.parametrize("role", ["listener", "sentence"])
def test_one_listener_or_sentence_gives_no_interval_and_says_why(role, ratings, tmp_path):
    report = analyze(ratings[ratings[role] == 0], "rating")
    assert report.tables["scores"]["mean"].notna().all()
    assert report.tables["scores"]["ci_low"].isna().all()
    assert report.tables["comparisons"]["p_adjusted"].isna().all()
    assert f"too few {role}s to tell" in written(report, tmp_path)


def test_the_report_states_what_ran(ratings, tmp_path):
    ratings["pesq"] = ratings.system.map(QUALITY) + np.sin(ratings.sentence)
    report = analyze(ratings, "rating", by="length", correlate="pesq", margin=0.4)
    html = written(report, tmp_path)
    assert "Of the 3 pairs of contenders, 3 differed" in html
    assert "within 0.4 points, was shown for twin" in html
    assert "listener × system, sentence and sentence × system" in html
    assert "too few" not in html
    figures = {path.stem for path in (tmp_path / "figures").iterdir()}
    assert figures >= {"scores", "distribution", "significance", "correlation_1", "listener_bias"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "natrual"}, "Did you mean 'natural'?"),
        ({"by": "lenght"}, "Did you mean 'length'?"),
        ({"correlate": "length"}, "is not a number"),
        ({"margin": 0}, "greater than 0"),
        ({"margin": 1, "columns": {"system": "length"}}, "needs the option 'baseline'"),
        ({"by": "row"}, "at most 500"),
    ],
)
def test_bad_options_are_refused(options, message, ratings):
    with pytest.raises(InputError, match=re.escape(message)):
        analyze(ratings.assign(row=ratings.index), "rating", **options)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*5 * [st.integers(1, 3)]), min_size=1, max_size=20))
@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_a_tiny_table_never_gives_a_narrow_interval(rows):
    table = pd.DataFrame(rows, columns=["listener", "system", "sentence", "speaker", "answer"])
    tables = dict(
        analyze(table, "rating", by="speaker", correlate="sentence", copies="keep").tables
    )
    for name in ("scores", "comparisons"):
        assert not (tables[name]["ci_high"] - tables[name]["ci_low"] < 0.2).any()
