import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from earmark_analysis import analyze
from earmark_analysis.context import PartContext, StudyContext
from earmark_analysis.errors import InputError
from earmark_analysis.reports.analysis import analyze_study, load_part
from tests.support.labeling import simulated_labels, written
from tests.support.needs import reference_data

COEFFICIENTS = ["fleiss_kappa", "krippendorff_alpha", "cohen_kappa_mean", "cohen_kappa_sd"]
PUBLISHED_LABELS = "142222132243121111222222112111131224233111212"


def tables(answers, **options):
    return analyze(answers, "classification", **options).tables


def reference(name, **options):
    return tables(reference_data() / "answers" / name, **options)


def test_fleiss_1971_gives_the_published_kappa():
    overall = reference("fleiss1971.csv")["agreement"].set_index("label").loc["overall"]
    assert overall["fleiss_kappa"] == pytest.approx(0.4302445, abs=1e-7)
    assert overall["fleiss_band"] == "moderate"


def test_dawid_and_skene_1979_gives_the_published_shares_and_labels_without_smoothing():
    found = reference("dawid-skene1979.csv", smoothing=False)
    assert found["agreement"]["occurrence"][:4].round(2).tolist() == [0.40, 0.42, 0.11, 0.07]
    assert "".join(found["consensus"]["consensus"]) == PUBLISHED_LABELS


def test_smoothing_departs_from_the_1979_labels_only_to_side_with_the_majority():
    clips = reference("dawid-skene1979.csv")["consensus"]
    changed = clips[clips["consensus"] != list(PUBLISHED_LABELS)]
    assert len(changed) <= 2
    assert (changed["consensus"] == changed["majority"]).all()


@pytest.mark.parametrize("smoothing", [True, False])
@pytest.mark.parametrize(
    ("name", "majority", "consensus"), [("product", 89.66, 93.66), ("possent", 93.31, 96.00)]
)
def test_crowd_labels_give_the_published_accuracies(name, majority, consensus, smoothing):
    accuracy = reference(f"crowd-{name}.csv.gz", smoothing=smoothing)["accuracy"]
    assert accuracy["percent_correct"][1:].tolist() == pytest.approx([majority, consensus], abs=0.5)


def test_ties_and_majorities_under_half_are_untrustworthy():
    clips = tables(written(clear="aaab", half="aabc", tie="bbaa", weak="aabcd"))["consensus"]
    assert clips["majority"].tolist() == ["a"] * 4
    assert clips["majority_share"].tolist() == [0.75, 0.5, 0.5, 0.4]
    assert clips["tied"].tolist() == ["", "", "a|b", ""]
    assert clips["majority_trusted"].tolist() == [True, True, False, False]


def test_repeating_an_answer_wins_no_votes_and_adds_no_agreement():
    answers = simulated_labels(0, 30, 3, 3)
    insistent = pd.concat([answers, *[answers[answers["listener"] == 0]] * 2])
    for name in ("consensus", "agreement"):
        pd.testing.assert_frame_equal(tables(insistent, copies="keep")[name], tables(answers)[name])


def test_neither_the_truth_nor_the_order_of_rows_changes_the_consensus():
    answers = simulated_labels(0, 40, 4, 3)
    blind = answers.drop(columns="truth").sample(frac=1, random_state=0)
    expected = tables(answers)["consensus"].drop(columns="truth")
    pd.testing.assert_frame_equal(tables(blind)["consensus"], expected)


def test_a_small_panel_keeps_a_rare_label_that_it_agrees_on():
    common = {f"c{i}": "aaa" for i in range(8)}
    clips = tables(written(**common, rare="bbb", split="cca"))["consensus"]
    assert "".join(clips["consensus"]) == "aaaaaaaabc"
    assert clips["trusted"][:9].all()
    assert clips["probability"][9] < clips["probability"][8] < 1


def test_two_listeners_who_disagree_leave_the_clip_untrusted():
    clips = tables(written(a="aa", b="bb", c="aa", d="bb", e="ab"))["consensus"]
    assert clips["trusted"].tolist() == [True] * 4 + [False]


@pytest.mark.parametrize("listeners", [["p"] * 4, list("pqrs")])
def test_clips_heard_once_keep_their_answers_and_leave_figures_empty(listeners):
    found = tables(written(a="x", b="x", c="x", d="y").assign(listener=listeners))
    assert found["consensus"]["consensus"].tolist() == found["corpus"]["label"].tolist()
    assert found["consensus"]["consensus"].tolist() == list("xxxy")
    assert found["consensus"]["probability"].isna().all()
    assert found["agreement"][COEFFICIENTS].isna().all(axis=None)
    assert found["listener_agreement"]["error_rate"].isna().all()


def test_kappa_is_one_for_unanimous_answers_and_empty_if_they_never_vary():
    assert tables(written(a="xxx", b="yyy"))["agreement"]["fleiss_kappa"].tolist() == [1, 1, 1]
    constant = tables(written(a="xxx", b="xxx"))
    assert constant["agreement"][COEFFICIENTS].isna().all(axis=None)
    assert constant["consensus"]["trusted"].all()


def test_the_confusion_matrix_matches_scikit_learn():
    answers = simulated_labels(0, 50, 4, 3)
    cells = tables(answers)["confusion"]
    pair = answers["truth"], answers["answer"]
    assert cells["n"].tolist() == confusion_matrix(*pair).ravel().tolist()
    expected = 100 * confusion_matrix(*pair, normalize="true").ravel()
    assert cells["percent"].to_numpy() == pytest.approx(expected)


def test_without_a_truth_confusions_are_against_the_consensus():
    cells = tables(written(a="xxxy", b="yyyy", c="xxxx"))["confusion"]
    assert cells[["consensus", "answer", "n"]].to_numpy().tolist() == [
        ["x", "x", 7],
        ["x", "y", 1],
        ["y", "x", 0],
        ["y", "y", 4],
    ]


def test_clips_with_an_empty_truth_are_not_scored():
    answers = written(a="xxy", b="yyy").assign(truth=["x"] * 3 + [""] * 3)
    accuracy = tables(answers)["accuracy"]
    assert accuracy["n"].tolist() == [3, 1, 1]
    assert accuracy["percent_correct"].tolist() == pytest.approx([200 / 3, 100, 100])


def test_shares_break_down_by_attributes_of_stimuli_and_listeners_and_their_combinations():
    answers = simulated_labels(0, 24, 6, 3)
    answers["system"] = "s" + (answers["stimulus"] % 3).astype(str)
    answers["listener_age"] = np.where(answers["listener"] < 2, "old", "young")
    answers["plays"] = np.arange(len(answers)) % 5
    shares = tables(answers, by="system, listener_age")["shares"]
    splits = {
        "system and listener_age": answers["system"] + " · " + answers["listener_age"],
        "system": answers["system"],
        "listener_age": answers["listener_age"],
    }
    assert shares["attribute"].unique().tolist() == ["overall", *splits]
    for name, values in splits.items():
        expected = 100 * pd.crosstab(values, answers["answer"], normalize="index").to_numpy()
        found = shares["percent"][shares["attribute"] == name]
        assert found.to_numpy() == pytest.approx(expected.ravel())


def test_measures_give_percent_correct_and_percent_chosen_for_each_label():
    answers = simulated_labels(0, 30, 5, 3)
    analysis = load_part(answers, "classification", None, {}).whole
    measures = analysis.measures()
    correct = 100 * (answers["answer"] == answers["truth"]).groupby(answers["truth"]).mean()
    chosen = 100 * answers["answer"].value_counts(normalize=True).sort_index()
    assert measures["Percent correct"]["estimate"].tolist() == pytest.approx(correct.tolist())
    assert measures["Percent of answers"]["estimate"].tolist() == pytest.approx(chosen.tolist())
    assert analysis.estimates().tolist() == pytest.approx(correct.tolist())


@pytest.mark.parametrize("paradigm", ["classification", "tagging"])
def test_a_study_and_its_export_agree_whatever_else_was_on_offer(paradigm):
    answers = simulated_labels(0, 20, 4, 3).assign(part="accent")
    part = PartContext("accent", paradigm, choices=dict.fromkeys(["unused", "2", "1", "0"], ""))
    study = analyze_study(answers, StudyContext("Accents", [part])).tables
    for name, table in analyze(answers, paradigm, part="accent").tables.items():
        pd.testing.assert_frame_equal(study[f"accent/{name}"], table)


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        (written(a="xy").assign(stimulus=["a", ""]), {}, "row 1, column 'stimulus'.*empty"),
        (written(a="xy").assign(truth=["x", "y"]), {}, "row 1, column 'truth'.*one truth"),
        (written(a=["other", "x"]), {"leave_out": "othr"}, "Did you mean 'other'"),
        (written(a="xy"), {"by": "accent"}, "no column named 'accent'"),
        (written(a=map(str, range(501))), {}, "501 different labels"),
        (written(a=map(str, range(400))), {}, "400 listeners, at most 223 labels"),
    ],
)
def test_bad_input_is_refused_with_its_place(answers, options, message):
    with pytest.raises(InputError, match=message):
        tables(answers, **options)
