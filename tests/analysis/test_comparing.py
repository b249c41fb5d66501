import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from earmark_analysis import compare
from earmark_analysis.errors import InputError
from tests.support.pair_trials import all_pairs, balanced_pairs


def uneven_listeners(seed, listeners):
    """Listeners so unlike that their spread, not that of single answers, sets the error."""
    random = np.random.default_rng(seed)
    answers = balanced_pairs(listeners, seed=seed)
    careless = answers["listener"].isin(["L0", "L1", "L2"]) & (random.random(len(answers)) < 0.9)
    wrong = answers["truth"].map({"same": "different", "different": "same"})
    return answers.assign(answer=answers["answer"].mask(careless, wrong))


def test_differences_are_welch_tests_over_listeners_with_holms_correction():
    sides = uneven_listeners(1, 12), uneven_listeners(2, 5)
    found = compare(*sides, "same-different").tables["differences"]
    found = found.query("measure == 'Percent correct'").set_index("name")
    scores = [
        100 * rows["answer"].eq(rows["truth"]).groupby(rows["listener"]).mean()
        for rows in (side.query("condition == 'Eng/Eng'") for side in sides)
    ]
    expected = stats.ttest_ind(*scores, equal_var=False)
    assert found.loc["Eng/Eng", ["t", "df", "p", "ci_low", "ci_high"]].tolist() == pytest.approx(
        [expected.statistic, expected.df, expected.pvalue, *expected.confidence_interval()]
    )
    adjusted = multipletests(found["p"], method="holm")[1]
    assert found["p_adjusted"].to_numpy() == pytest.approx(adjusted)


def test_similarity_to_a_target_is_correlated_and_its_drop_summed():
    first, second = (all_pairs(list("ABCDET"), seed=seed)[0] for seed in (1, 2))
    second = second.query("first != 'E' and second != 'E'")
    report = compare(first, second, "same-different", target="T", names=("2016", "2020"))
    rows, summary = report.tables["differences"], report.tables["correlation"].iloc[0]
    assert sorted(rows["name"]) == list("ABCDT")
    assert summary["pearson_r"] == pytest.approx(stats.pearsonr(rows["first"], rows["second"])[0])
    assert summary["summed_difference"] == pytest.approx(rows["first"].sum() - rows["second"].sum())
    assert report.document().notes == ["Only in 2016, and so not compared: E."]


def test_groups_are_compared_with_their_namesakes():
    sides = [balanced_pairs(3, groups=["f", "m"], seed=seed) for seed in (1, 2)]
    rows = compare(*sides, "same-different").tables["differences"].query("name == 'overall'")
    correct = [100 * s["answer"].eq(s["truth"]).groupby(s["group"]).mean() for s in sides]
    expected = (correct[0] - correct[1]).to_dict()
    assert rows.set_index("group")["difference"].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("paradigm", ["rating", "classification", "tagging", "detection"])
def test_any_paradigm_compared_with_itself_shows_no_difference(paradigm, tmp_path):
    random = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [range(8), list("abc"), range(6)], names=["listener", "system", "sentence"]
    ).to_frame(index=False)
    rows["stimulus"] = rows["system"] + rows["sentence"].astype(str)
    rows["answer"] = rows["score"] = random.integers(1, 5, len(rows))
    if paradigm == "detection":
        rows["truth"] = random.choice(["target", "nontarget"], len(rows))
    report = compare(rows, rows, paradigm)
    report.write(tmp_path)
    differences = report.tables["differences"]
    assert differences["difference"].eq(0).all()
    assert differences["p_adjusted"].min() == 1
    assert list((tmp_path / "figures").glob("scatter*.svg"))


def test_evaluations_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="nothing in common"):
        compare(all_pairs(list("AB"))[0], all_pairs(list("XY"))[0], "same-different")
