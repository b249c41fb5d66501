import zlib
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests

from earmark_analysis import compare
from earmark_analysis.errors import InputError
from earmark_analysis.statistics.holm import holm
from tests.support.pair_trials import all_pairs, balanced_pairs


def ratings(seed, listeners, gain=0.0, spread=8.0):
    """One rating of each system. Listeners of the same name have the same taste in any table."""
    random = np.random.default_rng(seed)
    rows = pd.MultiIndex.from_product([listeners, list("abc")], names=["listener", "system"])
    rows = rows.to_frame(index=False)
    taste = rows["listener"].map(lambda name: zlib.crc32(str(name).encode()) % 100 / 30)
    return rows.assign(answer=30 + gain + spread * taste + random.normal(0, 2, len(rows)))


def of_a(rows):
    return rows.query("system == 'a'")["answer"]


def figures(report, name="a"):
    rows = report.tables["differences"].set_index("name")
    return rows.loc[name, ["t", "df", "p", "ci_low", "ci_high"]].tolist()


def of_test(test):
    return pytest.approx([test.statistic, test.df, test.pvalue, *test.confidence_interval()])


def text(report):
    document = report.document()
    return " ".join([*document.findings[0].sentences, *document.methods])


PEOPLE = ["ann", "bo", "cy", "di", "ed", "flo", "gus", "hal"]
NUMBERED = [f"L00{number}" for number in range(1, 9)]


def test_other_people_get_welchs_test_with_holms_correction():
    sides = ratings(1, PEOPLE).query("system == 'a'"), ratings(2, list("vwxyz"), spread=2)
    report = compare(sides[0], sides[1].query("system == 'a'"), "rating")
    assert figures(report) == of_test(stats.ttest_ind(*map(of_a, sides), equal_var=False))
    found = compare(ratings(1, PEOPLE), sides[1], "rating").tables["differences"]
    adjusted = multipletests(found["p"], method="holm")[1]
    assert found["p_adjusted"].to_numpy() == pytest.approx(adjusted)


def test_the_same_people_get_the_paired_test():
    before, after = ratings(1, PEOPLE), ratings(2, PEOPLE, gain=4)
    report = compare(before, after[::-1], "rating")
    assert figures(report) == of_test(stats.ttest_rel(of_a(before), of_a(after)))
    assert "The 8 listeners with the same participant id or name" in text(report)
    assert "No listeners were paired" in text(compare(before, after, "rating", paired=False))


def test_the_weakest_dropping_out_is_no_improvement():
    before, after = (ratings(seed, [f"p{n}" for n in range(12)], spread=0) for seed in (1, 2))
    for rows in (before, after):
        rows["answer"] += rows["listener"].str[1:].astype(int)
    after = after[after["listener"].str[1:].astype(int) >= 6]
    stayed = before[before["listener"].isin(after["listener"])]
    report = compare(after, before, "rating", names=("after", "before"))
    assert figures(report) == of_test(stats.ttest_rel(of_a(after), of_a(stayed)))
    assert "leaves out 6 listeners of before" in text(report)
    everyone = compare(after, before, "rating", paired=False).tables["differences"]
    assert (everyone["n_second"] == 2 * everyone["n_first"]).all()


def test_participant_ids_pair_people_whose_numbers_differ():
    before, after = ratings(1, PEOPLE), ratings(2, PEOPLE, gain=4)
    exports = [
        rows.assign(participant=rows["listener"], listener=np.repeat(numbers, 3))
        for rows, numbers in [(before, NUMBERED), (after, NUMBERED[::-1])]
    ]
    expected = of_test(stats.ttest_rel(of_a(before), of_a(after)))
    assert figures(compare(*exports, "rating")) == expected


@pytest.mark.parametrize("numbers", [NUMBERED, list(range(8))])
def test_running_numbers_pair_only_within_one_table_or_when_asked(numbers):
    before, after = ratings(1, numbers), ratings(2, numbers, gain=4)
    apart = compare(before, after, "rating")
    assert figures(apart) == figures(compare(before, after, "rating", paired=False))
    assert "the same number may name a different person" in text(apart)
    paired = of_test(stats.ttest_rel(of_a(before), of_a(after)))
    assert figures(apart) != paired
    assert figures(compare(before, after, "rating", paired=True)) == paired
    both = pd.concat([before.assign(part="before"), after.assign(part="after")])
    assert figures(compare(both, both, "rating", part=("before", "after"))) == paired
    assert (
        "If they are the same people, compare the two again as paired" in apart.document().notes[0]
    )


def test_pairing_by_name_is_said_unless_it_was_asked_for():
    labels = [f"S0{number}" for number in range(1, 9)]
    sides = ratings(1, labels), ratings(2, labels)
    (note,) = compare(*sides, "rating").document().notes
    assert "8 listeners of the same name, such as S01" in note
    assert "again as unpaired" in note
    assert not compare(*sides, "rating", paired=True).document().notes


def overall(report):
    return report.tables["overall"].iloc[0]


@pytest.mark.parametrize(
    ("others", "test"),
    [(PEOPLE, stats.ttest_rel), (list("vwxyz"), partial(stats.ttest_ind, equal_var=False))],
)
def test_the_overall_change_is_the_t_test_of_listeners_means(others, test):
    sides = ratings(1, PEOPLE), ratings(2, others, gain=2)
    means = [side.groupby("listener")["answer"].mean() for side in sides]
    found = overall(compare(*sides, "rating"))[["t", "df", "p", "ci_low", "ci_high"]]
    assert found.tolist() == of_test(test(*means))


def test_the_overall_error_is_that_of_the_analysis_of_variance():
    random = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [PEOPLE, range(5), list("abc")], names=["listener", "sentence", "system"]
    ).to_frame(index=False)
    sides = [
        rows.assign(
            answer=random.normal(50, 2, (8, 5, 3)).ravel()
            + (random.normal(0, 3, (8, 1)) + random.normal(0, 3, 5)).repeat(3)
        )
        for _ in range(2)
    ]
    cells = rows.assign(gap=sides[0]["answer"] - sides[1]["answer"])
    cells = cells.groupby(["listener", "sentence"], as_index=False)["gap"].mean()
    squares = anova_lm(ols("gap ~ listener + C(sentence)", cells).fit())["mean_sq"]
    found = overall(compare(*sides, "rating"))
    expected = np.sqrt(squares @ [1, 1, -1] / len(cells))
    assert found["difference"] / found["t"] == pytest.approx(expected)


def test_another_mix_of_systems_is_no_overall_change():
    rows = ratings(1, PEOPLE).assign(answer=lambda r: r["answer"] + 20 * (r["system"] == "a"))
    more = pd.concat([rows, rows.query("system == 'a'"), rows.assign(system="d")])
    found = overall(compare(rows, more, "rating"))
    assert (found["conditions"], found["difference"]) == (3, pytest.approx(0))


def test_findings_lead_with_the_overall_change_and_give_each_direction_and_size():
    before, after = ratings(1, PEOPLE), ratings(2, PEOPLE)
    after["answer"] += 9 * (after["system"] == "c")
    report = compare(before, after, "rating", names=("before", "after"))
    lead, counted, row, _ = report.document().findings[0].sentences
    one, other = before["answer"].mean(), after["answer"].mean()
    assert lead.startswith(
        f"Over the 3 systems that both evaluations had, the mean rating was {other - one:.2f} "
        f"points lower in “before” than in “after” ({one:.2f} against {other:.2f}; 95% interval"
    )
    assert "1 of the 3 systems differed clearly" in counted
    c = report.tables["differences"].set_index("name").loc["c"]
    assert f"of c was {-c['difference']:.2f} points lower in “before”" in row
    assert f"difference {-c['ci_high']:.2f} to {-c['ci_low']:.2f}, adjusted p" in row


def test_word_error_rates_are_told_in_percent():
    rows = pd.DataFrame({"listener": PEOPLE, "system": "a", "truth": "one two three four"})
    sides = rows.assign(answer="one two three"), rows.assign(answer="one two")
    assert "was 25.0 percentage points lower in the first evaluation" in text(
        compare(*sides, "transcription")
    )


def test_tags_have_a_percent_correct_and_shares_have_no_average():
    rows = pd.MultiIndex.from_product([PEOPLE, range(4)], names=["listener", "stimulus"])
    rows = rows.to_frame(index=False).assign(truth=["x", "x|y", "", "y"] * 8)
    sides = [rows.assign(answer=said * 8) for said in (["x", "y|x", "", "x"], ["x", "x", "y", ""])]
    (found,) = compare(*sides, "tagging").tables["overall"].itertuples()
    assert (found.measure, found.first, found.second) == ("Percent correct", 75, 25)


def test_a_leaning_to_same_in_another_mix_of_pairs_is_no_change():
    """Every same pair is got right, and half of the different ones."""

    def side(same, different):
        truth = ["same"] * same + ["different"] * different
        answer = ["same"] * same + ["same", "different"] * (different // 2)
        trials = pd.DataFrame({"first": "a", "second": "b", "truth": truth, "answer": answer})
        return trials.merge(pd.DataFrame({"listener": PEOPLE[:3]}), how="cross")

    row = compare(side(6, 2), side(2, 6), "same-different").tables["differences"].iloc[0]
    assert (row["name"], row["first"], row["second"]) == ("overall", *[pytest.approx(75)] * 2)
    notes = compare(side(4, 0), side(0, 4), "same-different").document().notes
    assert notes[0].startswith("Accuracy cannot be compared for overall")


def test_a_difference_of_percentages_has_an_interval_within_100():
    rows = pd.DataFrame({"listener": ["ann", "bo"] * 2, "truth": "first", "answer": "first"})
    found = overall(compare(rows, rows.assign(answer=["first", "second"] * 2), "abx"))
    assert (found["ci_low"], found["ci_high"]) == (-100, 100)


def rated(*points):
    return pd.DataFrame({"listener": PEOPLE[: len(points)], "system": "a", "answer": points})


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        ((20, 55, 90), {}, "ratings from 1 to 5, and the second has ratings from 20 to 90"),
        ((2, 6, 7), {}, "such as scale=1,7"),
        (
            (2, 3, 4),
            {"first_options": {"scale": "1,5"}, "second_options": {"scale": "1,7"}},
            "a scale of 1 to 5, and the second has a scale of 1 to 7",
        ),
    ],
)
def test_ratings_on_different_scales_are_refused(second, options, cause):
    with pytest.raises(InputError, match=f"different scales.*{cause}"):
        compare(rated(1, 3, 5), rated(*second), "rating", **options)


def test_one_scale_whose_ends_one_side_never_used_is_compared():
    assert overall(compare(rated(1, 4, 10), rated(0, 2, 10), "rating"))["difference"] == 1
    stated = compare(rated(1, 3, 5), rated(2, 6, 7), "rating", scale="1,7")
    assert overall(stated)["difference"] == -2


def test_grades_on_different_scales_are_refused():
    sides = (rated(*grades).assign(first="a", second="b") for grades in [(-3, 1), (-40, 15)])
    with pytest.raises(InputError, match="grades up to ±3, and the second up to ±40"):
        compare(*sides, "preference")


def test_what_sentences_do_on_both_sides_costs_nothing():
    random = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([PEOPLE, range(10)], names=["listener", "sentence"])
    rows = rows.to_frame(index=False).assign(system="a")
    sides = [rows.assign(answer=random.normal(50, 2, len(rows))) for _ in range(2)]
    hard = [side.assign(answer=side["answer"] + 4 * side["sentence"]) for side in sides]
    report = compare(*hard, "rating")
    assert figures(report) == pytest.approx(figures(compare(*sides, "rating")))
    assert "The sentences that both evaluations had were paired" in text(report)


def voiced(seed, voices):
    """Each voice has a quality of its own."""
    rows = [ratings(seed, PEOPLE, gain).assign(speaker=voice) for voice, gain in voices.items()]
    noise = np.random.default_rng(seed).normal(0, 1, 24 * len(voices))
    return pd.concat(rows).assign(answer=lambda rows: rows["answer"] + noise)


def test_other_speakers_are_allowed_for_however_few():
    sides = voiced(1, {"f1": 0, "f2": 14}), voiced(2, {"m1": 10, "m2": 24})
    assert "not a clear difference for new voices like the four tested" in text(
        compare(*sides, "rating")
    )
    fixed = text(compare(*sides, "rating", speakers="fixed"))
    assert "3 of the 3 systems differed clearly in the mean rating, for these four voices" in fixed


def test_new_voices_that_happen_to_agree_are_still_only_four():
    sides = voiced(1, {"f1": 0, "f2": 0}), voiced(2, {"m1": 0, "m2": 0})
    assert compare(*sides, "rating", paired=False).tables["differences"]["df"].max() == 4


def test_a_change_in_one_of_the_same_two_voices_is_not_shown_for_new_ones():
    report = compare(voiced(1, {"f": 0, "m": 0}), voiced(2, {"f": 0, "m": 20}), "rating")
    assert "That is a clear difference for these two voices" in text(report)
    assert "For new voices, a difference in the mean rating is not shown overall or" in text(report)


def test_one_voice_against_another_is_not_tested():
    report = compare(voiced(1, {"f": 0}), voiced(2, {"m": 20}), "rating")
    assert report.tables["differences"]["p"].isna().all()
    assert report.tables["overall"]["p"].isna().all()
    assert "There is no test of" in text(report)


def test_each_side_has_its_own_options_and_looks_count():
    before, after = ratings(1, PEOPLE), ratings(2, list("vwxyz"), gain=30)
    once = compare(before.query("listener != 'ann'"), after, "rating").tables["differences"]
    own = {"first_options": {"exclude": "ann"}, "second_options": {"looks": 2}}
    twice = compare(before, after, "rating", **own).tables["differences"]
    assert twice["p"].tolist() == once["p"].tolist()
    assert twice["p_adjusted"].to_numpy() == pytest.approx(holm(once["p"].to_numpy(), 2))


def test_similarity_to_a_target_is_correlated_and_its_drop_summed():
    first, second = (all_pairs(list("ABCDET"), seed=seed)[0] for seed in (1, 2))
    second = second.query("first != 'E' and second != 'E'")
    report = compare(first, second, "same-different", target="T", names=("2016", "2020"))
    rows, summary = report.tables["differences"], report.tables["correlation"].iloc[0]
    assert sorted(rows["name"]) == list("ABCDT")
    assert summary["pearson_r"] == pytest.approx(stats.pearsonr(rows["first"], rows["second"])[0])
    assert summary["summed_difference"] == pytest.approx(rows["first"].sum() - rows["second"].sum())
    assert report.document().notes[0] == "Only in 2016, and so not compared: E."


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
