import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial import procrustes
from sklearn.metrics import roc_auc_score
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests

from benchmarks.simulated_pairs import PairStudy
from earmark_analysis import analyze, analyze_study
from earmark_analysis.context import PartContext, StudyContext
from earmark_analysis.errors import InputError
from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.signal_detection import exact_p
from tests.support.needs import reference_data
from tests.support.pair_trials import all_pairs, balanced_pairs


def tables(answers, **options):
    return analyze(answers, "same-different", **options).tables


def percent_correct(answers, by):
    correct = 100.0 * (answers["answer"] == answers["truth"])
    return correct.groupby([answers[key] for key in by]).mean().rename("score").reset_index()


def test_the_voice_conversion_challenge_gives_its_known_figures():
    found = tables(reference_data() / "answers/vcc2020-similarity.csv.gz")
    overall = found["discrimination"].set_index("condition").loc["overall"]
    counts = overall[["hits", "same_trials", "false_alarms", "different_trials"]]
    assert counts.tolist() == [419, 430, 52, 860]
    assert overall[["d_prime", "a_prime", "b_double_prime"]].tolist() == pytest.approx(
        [3.50099, 0.97768, -0.39006], abs=5e-6
    )
    to_target = found["similarity_to_target"].set_index("name")
    assert to_target.loc["ref", "percent_same"] == pytest.approx(100 * 419 / 430)
    assert "map" not in found  # Every pair holds the target, which fixes no other distance.


def test_each_listener_and_condition_has_its_own_measures():
    answers = balanced_pairs(3)
    own = answers.query("listener == 'L1' and condition == 'Eng/Man'")
    rates = own["answer"].eq("same").groupby(own["truth"]).mean()[["same", "different"]]
    z_hits, z_alarms = stats.norm.ppf(rates)
    rows = tables(answers)["listener_discrimination"].set_index(["listener", "condition"])
    assert rows.loc[("L1", "Eng/Man"), ["n", "d_prime", "criterion"]].tolist() == pytest.approx(
        [40, z_hits - z_alarms, -(z_hits + z_alarms) / 2]
    )


def test_conditions_are_compared_within_listeners_and_groups_between():
    answers = balanced_pairs(groups=["female", "male"])
    anova = tables(answers)["anova"].set_index(["effect", "group"])
    male = percent_correct(answers.query("group == 'male'"), ["listener", "condition"])
    within = AnovaRM(male, "score", "listener", ["condition"]).fit().anova_table.iloc[0]
    found = anova.loc[("condition", "male"), ["f", "df1", "df2", "p_uncorrected"]]
    assert found.tolist() == pytest.approx(within.tolist())
    groups = percent_correct(answers, ["group", "listener"]).groupby("group")["score"]
    between = stats.f_oneway(*(scores for _, scores in groups))
    found = anova.loc[("group", ""), ["df1", "df2", "f", "p"]]
    assert found.tolist() == pytest.approx([1, 18, *between])


def test_conditions_that_each_had_their_own_listeners_are_compared_between():
    answers = balanced_pairs(4)
    answers["listener"] += answers["condition"]
    assert tables(answers)["anova"][["df1", "df2"]].to_numpy().tolist() == [[3, 12]]


def test_a_listener_who_lacks_a_condition_is_left_out_of_the_anova_and_the_methods_say_so():
    report = analyze(balanced_pairs(5).iloc[40:], "same-different")
    assert report.tables["anova"]["df2"].item() == 9
    assert "leave out 1 listener who lacked a condition" in report.document().methods[0]


def test_mirror_conditions_can_be_merged():
    rows = tables(balanced_pairs(2), merge_mirrors=True)["discrimination"]
    sizes = {"overall": 320, "Eng/Eng": 80, "Eng/Man": 160, "Man/Man": 80}
    assert rows.set_index("condition")["n"].to_dict() == sizes


def test_always_answering_different_is_not_better_than_chance():
    answers = balanced_pairs().query("truth == 'different' or first == 'A'")
    overall = tables(answers.assign(answer="different"))["discrimination"].iloc[0]
    assert overall["percent_correct"] > 80
    assert (overall["p_chance"], overall["a_prime"]) == (1, 0.5)
    assert np.isnan(overall["b_double_prime"])


def test_the_test_against_chance_is_over_listeners():
    answers = balanced_pairs(8, seed=4).query("condition == 'Eng/Man'")
    said = answers["answer"].eq("same").groupby([answers["listener"], answers["truth"]]).mean()
    expected = stats.ttest_rel(said[:, "same"], said[:, "different"]).pvalue
    found = tables(answers, speakers="fixed")["discrimination"]
    assert found["p_chance"][0] == pytest.approx(expected)


def findings(answers, **options):
    lists = analyze(answers, "same-different", **options).document().findings
    return " ".join(sentence for one in lists for sentence in one.sentences)


def pair_study(seed=0, **design):
    return PairStudy(**design).simulate(np.random.default_rng(seed))[0]


def test_with_fixed_speakers_conditions_are_compared_by_paired_t_tests():
    answers = balanced_pairs()
    # A listener × condition effect, so that the bound of independent answers does not apply.
    careless = answers["listener"].isin(["L0", "L1"]) & answers["condition"].eq("Eng/Eng")
    answers.loc[careless, "answer"] = "same"
    scores = percent_correct(answers, ["condition", "listener"]).groupby("condition")["score"]
    rows = tables(answers, speakers="fixed")["comparisons"]
    for row in rows[rows["first"] == "Eng/Eng"].itertuples():
        test = stats.ttest_rel(*(scores.get_group(c).to_numpy() for c in (row.first, row.second)))
        expected = [*test.confidence_interval(), test.pvalue]
        assert [row.ci_low, row.ci_high, row.p] == pytest.approx(expected)
    assert rows["p_adjusted"].tolist() == pytest.approx(multipletests(rows["p"], method="holm")[1])


def test_with_fixed_speakers_groups_are_compared_by_welchs_test():
    answers = balanced_pairs(groups=["a", "b"]).query("listener not in ['aL0', 'aL1', 'aL2']")
    groups = percent_correct(answers, ["group", "listener"]).groupby("group")["score"]
    expected = stats.ttest_ind(*(scores for _, scores in groups), equal_var=False)
    found = tables(answers, speakers="fixed")["group_comparisons"]
    assert found["p"].item() == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(("speakers", "default"), [("ABCD", "fixed"), ("ABCDE", "random")])
def test_speakers_are_random_from_five_up(speakers, default):
    answers = balanced_pairs(speakers=speakers)
    p = {s: tables(answers, speakers=s)["comparisons"]["p"].tolist() for s in ("fixed", "random")}
    assert p["fixed"] != p["random"]
    assert tables(answers)["comparisons"]["p"].tolist() == p[default]


def test_a_difference_that_is_due_to_two_voices_is_not_claimed_for_new_ones():
    answers = pair_study(percents=(80, 80), listeners=30, by_speaker=0)
    hard = answers["condition"].eq("001") & answers["first"].eq(answers["second"])
    answers.loc[hard & answers["first"].isin(["000", "001"]), "answer"] = "different"
    text = findings(answers)
    assert (
        "no clear difference in accuracy between conditions for new voices like the 5 tested"
        in text
    )
    assert "for these 5 voices, but that is not shown for new voices: 000 above 001" in text
    text = findings(answers, speakers="fixed")
    assert "Accuracy depended on the condition for these 5 voices" in text
    assert "That is not shown for new voices." in text


def test_accuracy_that_is_due_to_one_voice_is_not_claimed_for_new_ones():
    answers = pair_study(percents=(50,), listeners=30, by_speaker=0)
    answers.loc[answers["first"].eq("000") | answers["second"].eq("000"), "answer"] = answers[
        "truth"
    ]
    answers.loc[answers["second"].eq("000") & answers["first"].eq("000"), "answer"] = "same"
    text = findings(answers)
    assert "not clearly different from chance for new voices like the 5 tested" in text
    assert "It is better than chance for these 5 voices" in text


def test_findings_say_nothing_of_voices_where_the_table_names_none():
    assert "voices" not in findings(balanced_pairs(4).assign(first="natural", second="synthetic"))


def test_speakers_and_sentences_may_be_in_columns_of_any_name():
    answers = pair_study()
    roles = {"first_speaker": "a", "second_speaker": "b"}
    roles |= {"first_sentence": "c", "second_sentence": "d"}
    own = answers.rename(columns={"first": "a", "second": "b", **roles}).assign(
        first="x", second="y"
    )
    found = tables(own, columns=roles)["comparisons"]
    pd.testing.assert_frame_equal(found, tables(answers)["comparisons"])
    assert not found.equals(tables(own)["comparisons"])


def test_every_adjusted_p_allows_for_the_looks():
    answers = balanced_pairs(groups=["a", "b"])
    once, thrice = tables(answers), tables(answers, looks=3)
    adjusted = [name for name in once if "p_adjusted" in once[name]]
    assert len(adjusted) == 6
    for name in adjusted:
        expected = [holm(np.array([p]), 3).item() for p in once[name]["p_adjusted"]]
        assert thrice[name]["p_adjusted"].tolist() == pytest.approx(expected, nan_ok=True)


def test_two_listeners_right_twice_prove_nothing():
    truth = ["same", "different"] * 2
    answers = {"listener": list("aabb"), "first": "A", "second": list("ABAB"), "answer": truth}
    overall = tables(pd.DataFrame(answers).assign(truth=truth))["discrimination"].iloc[0]
    assert overall["p_chance"] > 0.1
    assert overall["ci_low"] < 50


def test_the_exact_test_matches_scipy():
    one_sided = stats.fisher_exact([[15, 5], [9, 21]], alternative="greater").pvalue
    assert exact_p(15, 20, 9, 30) == pytest.approx(2 * one_sided)


@pytest.mark.parametrize("lowest", [0, 1])
def test_the_roc_area_matches_scikit_learn(lowest):
    answers = balanced_pairs(4)
    score = answers["confidence"] * np.where(answers["answer"] == "same", 1, -1)
    answers["confidence"] += lowest - 1
    roc = tables(answers)["roc"].query("condition == 'overall'")
    assert len(roc) == 7
    assert roc["auc"].iloc[0] == pytest.approx(roc_auc_score(answers["truth"] == "same", score))


def test_a_speaker_is_scored_on_every_pair_that_holds_them():
    answers = balanced_pairs(2)
    theirs = answers.query("first == 'C' or second == 'C'")
    rows = tables(answers)["speaker_discrimination"].set_index(["speaker", "condition"])
    assert rows.loc[("C", "overall"), ["n", "percent_correct"]].tolist() == pytest.approx(
        [len(theirs), 100 * (theirs["answer"] == theirs["truth"]).mean()]
    )


def test_a_condition_stands_beside_the_ratings_of_its_own_systems():
    trials = balanced_pairs(2).assign(part="voices")
    trials["condition"] = trials["condition"].str.replace("Eng", "N").str.replace("Man", "SF")
    ratings = pd.DataFrame(
        [("L0", speaker, *rated) for speaker in "ABCDE" for rated in (("SF", 4), ("SA", 1))],
        columns=["listener", "speaker", "system", "answer"],
    ).assign(part="likeness", reference="r.wav")
    rows = pd.concat([trials.astype(str), ratings.astype(str)], ignore_index=True).fillna("")
    parts = [PartContext("voices", "same-different"), PartContext("likeness", "rating")]
    found = analyze_study(rows, StudyContext("Voices", parts)).tables["voices/speaker_similarity"]
    found = found.query("speaker == 'B'")
    assert found["condition"].tolist() == ["overall", "N/SF", "SF/N", "SF/SF"]
    assert set(zip(found["system"], found["mos"], strict=True)) == {("SF", 4)}


def test_a_pair_is_one_row_in_either_order_and_the_map_recovers_the_voices():
    answers, places = all_pairs(list("ABCDEFGH"), listeners=200)
    found = tables(answers, target="C")
    pair = answers[(answers["first"] + answers["second"]).isin(["BC", "CB"])]
    expected = pytest.approx([200, 100 * pair["answer"].eq("same").mean()])
    shown = ["n", "percent_same"]
    assert len(found["similarity"]) == 36
    assert (
        found["similarity"].set_index(["first", "second"]).loc[("B", "C"), shown].tolist()
        == expected
    )
    assert found["similarity_to_target"].set_index("name").loc["B", shown].tolist() == expected
    assert procrustes(places, found["map"][["x", "y"]])[2] < 0.03
    assert "discrimination" not in found


def test_voices_that_nobody_tells_apart_lie_together_on_the_map():
    answers, _ = all_pairs(list("ABCDE"))
    twins = answers["first"].isin(["A", "B"]) & answers["second"].isin(["A", "B"])
    answers["answer"] = np.where(
        twins | (answers["first"] == answers["second"]), "same", "different"
    )
    points = tables(answers)["map"].set_index("name")[["x", "y"]]
    assert np.hypot(*(points.loc["A"] - points.loc["B"])) < 0.05
    assert np.hypot(*(points.loc["A"] - points.loc["C"])) > 0.5


def test_each_group_has_its_own_map():
    groups = [all_pairs(list(names), 4)[0].assign(group=names) for names in ("ABCD", "WXYZ")]
    points = tables(pd.concat(groups))["map"]
    assert points.groupby("group")["name"].sum().to_dict() == {"ABCD": "ABCD", "WXYZ": "WXYZ"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "a"}, "Did you mean 'A'"),
        ({"color": "sex"}, "no column named 'first_sex'"),
        ({"merge_mirror": True}, "Did you mean 'merge_mirrors'"),
        ({"merge_mirrors": "perhaps"}, "Option 'merge_mirrors' is 'perhaps'"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        tables(balanced_pairs(1), **options)


def leaning_to_same(mixes):
    """Hits are 90% and false alarms 50% everywhere. `mixes` counts tens of each kind of pair."""
    rows = [
        (listener, condition, "a", second, truth, "same" if trial % 10 < rate else "different")
        for listener in range(12)
        for condition, (same, different) in mixes.items()
        for truth, second, tens, rate in [("same", "a", same, 9), ("different", "b", different, 5)]
        for trial in range(10 * tens)
    ]
    columns = ["listener", "condition", "first", "second", "truth", "answer"]
    return pd.DataFrame(rows, columns=columns)


def test_conditions_are_compared_at_one_mix_of_same_and_different_pairs():
    found = tables(leaning_to_same({"even": (2, 2), "few same": (1, 3), "none same": (0, 4)}))
    assert found["discrimination"]["percent_correct"].tolist()[1:] == pytest.approx([70, 60, 50])
    assert found["comparisons"]["difference"].tolist() == pytest.approx([0, 0, 0], abs=1e-9)


def test_conditions_that_share_no_kind_of_pair_are_not_compared():
    report = analyze(leaning_to_same({"x": (2, 0), "y": (0, 2), "z": (1, 1)}), "same-different")
    assert report.tables["comparisons"]["p"].isna().tolist() == [True, False, False]
    assert "nan" not in " ".join(report.document().findings[0].sentences).split()


def test_names_that_leave_some_truths_open_are_systems_and_not_voices():
    answers = balanced_pairs(3).filter(["listener", "first", "second", "answer", "truth"])
    converted = answers.assign(first="converted", truth="")
    whole, partly = (
        str(analyze(rows, "same-different").document().findings)
        for rows in (answers, pd.concat([answers, converted], ignore_index=True))
    )
    assert "voices" in whole
    assert "voices" not in partly
