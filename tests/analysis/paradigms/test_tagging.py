import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import fleiss_kappa

from earmark_analysis import analyze
from tests.support.labeling import simulated_tags, written


def tables(answers, **options):
    return analyze(answers, "tagging", **options).tables


def with_follow_up():
    single = {f"c{i}": [tag] * 3 for i, tag in enumerate("ababab")}
    answers = written(**single, once=["a|b"] * 3, turn=["a|b"] * 3)
    replies = [""] * 18 + ["at once"] * 3 + ["in turn"] * 3
    return answers.assign(follow_up=replies, speaker="anna", label="theirs", listener_age="30")


def test_each_tags_row_matches_statsmodels_and_scikit_learn():
    answers = simulated_tags(0, 300, 5, 4)
    found = tables(answers)
    rows = found["agreement"].set_index("label")
    ticks = answers["answer"].str.get_dummies()
    consensus = found["consensus"]["consensus"].str.get_dummies()
    for tag in ticks:
        grid = ticks[tag].to_numpy().reshape(300, 5)
        yes = grid.sum(axis=1)
        kappas = [cohen_kappa_score(listener, consensus[tag]) for listener in grid.T]
        row = rows.loc[tag]
        assert row["fleiss_kappa"] == pytest.approx(fleiss_kappa(np.column_stack([yes, 5 - yes])))
        assert row["cohen_kappa_mean"] == pytest.approx(np.mean(kappas))
        assert row["cohen_kappa_sd"] == pytest.approx(np.std(kappas, ddof=1))
        assert row["occurrence"] == pytest.approx(
            answers["truth"].str.contains(tag).mean(), abs=0.02
        )


def test_means_cover_the_tags_less_those_left_out():
    rows = tables(simulated_tags(0, 100, 4, 4), leave_out="tag02, tag03")["agreement"]
    assert rows["label"][4:].tolist() == ["overall", "mean without tag02, tag03"]
    for column in ("fleiss_kappa", "krippendorff_alpha", "cohen_kappa_mean"):
        assert rows[column][4] == pytest.approx(rows[column][:4].mean())
        assert rows[column][5] == pytest.approx(rows[column][:2].mean())


def test_the_consensus_recovers_tags_better_than_the_majority_and_knows_how_well():
    found = tables(simulated_tags(0, 1500, 6, 6, hit_rate=(0.3, 0.9)))
    _, majority, consensus = found["accuracy"]["percent_correct"]
    assert consensus > majority + 2
    assert 100 * found["consensus"]["probability"].mean() == pytest.approx(consensus, abs=3)


def test_the_majority_takes_every_tag_with_half_the_votes_and_none_can_win():
    clips = tables(
        written(
            both=["a|b", "b|a", " a | b |a", "a"],
            none=["", "", "", "a"],
            scattered=["a", "b", "c", ""],
            tie=["a|b", "a|b", "a", "a"],
        )
    )["consensus"]
    assert clips["majority"].tolist() == ["a|b", "", "", "a|b"]
    assert clips["majority_share"].tolist() == [1, 0.75, 0.25, 1]
    assert clips["tied"].tolist() == ["", "", "", "b"]
    assert clips["majority_trusted"].tolist() == [True, True, False, False]


def test_a_small_panel_keeps_a_rare_tag_that_most_chose_and_drops_a_stray_one():
    common = {f"c{i}": ["a"] * 3 for i in range(7)}
    answers = written(**common, rare=["b"] * 3, split=["a|c", "a|c", "a"], stray=["a|d", "a", "a"])
    clips = tables(answers)["consensus"]
    assert clips["consensus"].tolist() == ["a"] * 7 + ["b", "a|c", "a"]
    assert clips["trusted"][:8].all()


def test_one_listeners_tags_stand_as_given():
    clips = tables(written(a=["y|x"], b=[""], c=["y"]))["consensus"]
    assert clips["consensus"].tolist() == ["x|y", "", "y"]
    assert clips["probability"].isna().all()


def test_follow_up_answers_get_rows_of_their_own_outside_the_mean():
    answers = with_follow_up()
    answers.loc[23, "follow_up"] = "at once"
    rows = tables(answers)["agreement"].set_index("label")["fleiss_kappa"]
    assert rows.index.tolist() == ["a", "b", "overall", "follow-up: at once", "follow-up: in turn"]
    assert rows["overall"] == 1
    assert rows["follow-up: in turn"] == pytest.approx(fleiss_kappa([[0, 3]] * 7 + [[2, 1]]))


def test_a_follow_up_answer_sets_clips_aside_from_the_corpus():
    assert len(tables(with_follow_up())["corpus"]) == 8
    found = tables(with_follow_up(), set_aside="in turn")
    assert found["consensus"].query("set_aside")["stimulus"].tolist() == ["turn"]
    last = found["corpus"].drop(columns="probability").iloc[-1].to_dict()
    assert last == {
        "stimulus": "once",
        "label": "a|b",
        "speaker": "anna",
        "stimulus_label": "theirs",
    }


def test_the_corpus_leaves_out_untrustworthy_clips():
    found = tables(simulated_tags(0, 200, 3, 4), min_probability=0.9)
    sure = found["consensus"].query("probability >= 0.9")
    assert 0 < len(sure) < 200
    assert found["corpus"]["stimulus"].tolist() == sure["stimulus"].tolist()


def test_a_listener_who_misses_a_tag_shows_in_the_error_rates():
    answers = written(a=["x", "x", "x", ""], b=["x"] * 4, c=[""] * 4, d=["x", "", "", ""])
    rows = tables(answers)["listener_errors"]
    assert rows["miss_rate"].tolist() == [0, 0, 0, 0.5]
    assert rows["false_alarm_rate"].tolist() == [0.5, 0, 0, 0]


AWKWARD = {
    "one answer": written(a="x"),
    "one clip": written(a="xyx"),
    "one listener": written(a="x", b="y"),
    "one label": written(a="xxx", b="xxx"),
    "no agreement": written(a="xy", b="yx"),
    "truth that nobody chose": written(a="xxy", b="yyy").assign(truth=["z"] * 3 + [""] * 3),
    "a group without truth": written(a="xxy", b="yyy").assign(
        truth=["x"] * 3 + [""] * 3, group=list("ggghhh"), follow_up=["f"] + [""] * 5
    ),
    "follow-up": with_follow_up(),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("paradigm", "answers"),
    [
        *(
            pytest.param(paradigm, answers, id=f"{paradigm}, {name}")
            for paradigm in ("classification", "tagging")
            for name, answers in AWKWARD.items()
        ),
        pytest.param("tagging", written(a=["", "", ""], b=["", "", ""]), id="no tags"),
    ],
)
@pytest.mark.slow
def test_awkward_studies_still_give_every_table_and_figure(paradigm, answers):
    report = analyze(answers, paradigm)
    assert len(dict(report.tables)["consensus"]) == answers["stimulus"].nunique()
    document = report.document()
    words = " ".join([*document.methods, *(s for f in document.findings for s in f.sentences)])
    assert "nan" not in words.split()
    for section in document.chapters[0].sections:
        for block in section.blocks:
            if hasattr(block, "draw"):
                block.draw(Figure())
