"""The tables `reliability` and `clip_scores`."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.simulated_ratings import complete, drawn
from earmark_analysis import analyze

#: Shrout and Fleiss (1979), Table 2: six targets by four judges.
JUDGED = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
ICC = ["icc_single", "icc_mean", "icc_consistency"]


def answers_of(matrix):
    cells = pd.DataFrame(matrix).rename_axis(index="sentence", columns="listener").stack()
    return cells.dropna().rename("answer").reset_index().assign(system="x")


def test_shrout_and_fleiss_s_example():
    (row,) = analyze(answers_of(JUDGED), "rating").tables["reliability"].to_dict("records")
    assert [round(row[name], 2) for name in ICC] == [0.29, 0.62, 0.71]
    assert row["krippendorff_alpha"] == pytest.approx(krippendorff.alpha(np.transpose(JUDGED)))
    assert (row["level"], row["n"], row["listeners"]) == ("clip", 6, 4)


def test_an_incomplete_table_gives_the_true_shares_of_variance():
    random = np.random.default_rng(0)
    trials = complete(300, 1, 400).sample(6000, random_state=0)
    opinion = drawn(trials, random, {("sentence",): 1, ("listener",): 0.5})
    answers = trials.assign(answer=opinion + random.normal(0, 0.5**0.5, len(trials)))
    row = analyze(answers, "rating").tables["reliability"].iloc[0]
    assert row[ICC].tolist() == pytest.approx([1 / 2, 14 / 15, 2 / 3], abs=0.04)


def test_a_listener_s_repeats_are_one_vote():
    once = answers_of(JUDGED)
    twice = pd.concat([once, once[once["listener"] == 0]])
    for name in ("reliability", "clip_scores"):
        pd.testing.assert_frame_equal(
            *(analyze(a, "rating", copies="keep").tables[name] for a in (once, twice))
        )


def test_a_clip_has_student_s_interval_and_the_worst_comes_first():
    ratings = [[50, 54, 47, 52], [40, 40, 40, 40], [60, np.nan, np.nan, np.nan]]
    rows = analyze(answers_of(ratings), "rating", scale=(0, 100)).tables["clip_scores"]
    assert rows["sentence"].tolist() == ["1", "0", "2"]
    unanimous, usual, lone = rows[["ci_low", "ci_high"]].to_numpy()
    assert usual == pytest.approx(stats.ttest_1samp(ratings[0], 0).confidence_interval())
    assert unanimous[0] < 40 < unanimous[1]
    assert np.isnan(lone).all()


def test_what_cannot_be_known_is_left_out():
    tables = analyze(answers_of(JUDGED).drop(columns="sentence"), "rating").tables
    assert not {"reliability", "clip_scores"} & set(tables)
    equal = analyze(answers_of(np.full((3, 3), 4)), "rating").tables["reliability"]
    assert equal[[*ICC, "krippendorff_alpha"]].isna().all(axis=None)
