from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from benchmarks.simulated_labels import Labeling
from earmark_analysis import analyze
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.statistics import agreement_intervals
from tests.support.labeling import simulated_labels, simulated_tags, written

LIMITS = ["fleiss_low", "fleiss_high", "alpha_low", "alpha_high"]


def accents(**design):
    design = Labeling(**{"speaker_spread": 1, "clip_spread": 0.1} | design)
    return design.answers(np.random.default_rng(0)).drop(columns="sentence")


def analysis(answers, paradigm="classification", **options):
    return load_part(answers, paradigm, None, options).whole


def width(rows):
    return (rows["ci_high"] - rows["ci_low"]).mean()


def test_kappas_error_is_the_jackknifes_where_listeners_are_new_for_every_clip():
    answers = simulated_labels(0, 300, 4, 3)
    votes = pd.crosstab(answers["stimulus"], answers["answer"]).to_numpy()
    without = [fleiss_kappa(np.delete(votes, clip, axis=0)) for clip in range(300)]
    rows = analysis(answers.assign(listener=range(1200))).agreement_with_errors
    assert rows["se"].iloc[-1] == pytest.approx(np.sqrt(299) * np.std(without), rel=0.02)


@pytest.mark.parametrize("paradigm", ["classification", "tagging"])
def test_every_interval_holds_its_figure_and_lies_inside_the_scale(paradigm):
    answers = Labeling(tagging=paradigm == "tagging", heard=0.3).answers(np.random.default_rng(0))
    answers["follow_up"] = np.where(answers["answer"] == "0", "why", "")
    found = analyze(answers, paradigm, leave_out="3").tables
    rows = found["agreement"]
    for name, end in (("fleiss_kappa", "fleiss"), ("krippendorff_alpha", "alpha")):
        assert (rows[f"{end}_low"] < rows[name]).all()
        assert rows[f"{end}_high"].between(rows[name], 1, inclusive="neither").all()
    for table, name in {
        "shares": "percent",
        "confusion": "percent",
        "accuracy": "percent_correct",
    }.items():
        rows = found[table]
        assert rows["ci_low"].between(0, rows[name]).all()
        assert rows["ci_high"].between(rows[name], 100).all()


def test_a_mean_over_one_tag_has_that_tags_interval():
    rows = analysis(simulated_tags(0, 80, 5, 2), "tagging", leave_out="tag01").agreement
    assert rows[LIMITS].iloc[-1].tolist() == pytest.approx(rows[LIMITS].iloc[0].tolist())


def test_labels_taken_a_few_at_a_time_give_the_same_intervals(monkeypatch):
    answers = simulated_labels(0, 40, 4, 5)
    whole = analysis(answers).agreement
    monkeypatch.setattr(agreement_intervals, "MOST_CELLS", 2 * len(answers))
    pd.testing.assert_frame_equal(analysis(answers).agreement, whole)


def test_a_unanimous_panel_is_less_sure_of_kappa_the_fewer_its_clips():
    few, many = (
        analysis(written(**{f"c{i}": "xy"[i % 2] * 3 for i in range(clips)})).agreement.iloc[-1]
        for clips in (6, 200)
    )
    assert few["fleiss_low"] < 0.5 < many["fleiss_low"] < many["fleiss_high"] == pytest.approx(1)


def test_speakers_are_random_from_five_up_and_the_option_overrides_it():
    many, few = accents(), accents(labels=2, speakers=2)
    assert width(analysis(many).confusion) > 2 * width(analysis(many, speakers="fixed").confusion)
    assert width(analysis(few, speakers="random").confusion) > 2 * width(analysis(few).confusion)


def test_findings_say_whom_they_hold_for():
    def text(answers):
        return " ".join(analysis(answers).findings())

    assert "for new voices like the 16 tested" in text(accents())
    few = text(accents(labels=2, speakers=2))
    assert "for these four voices" in few
    assert "For new voices, that interval would be" in few
    assert "voice" not in text(accents().drop(columns="speaker"))


def test_one_voice_of_an_accent_is_not_tested_for_new_voices():
    answers = accents(labels=5, speakers=1)
    assert analysis(answers).measures()["Percent correct"]["se"].notna().all()
    assert analysis(answers, speakers="random").measures()["Percent correct"]["se"].isna().all()


def test_a_speaker_column_keeps_its_header_in_shares_and_corpus():
    answers = accents().rename(columns={"speaker": "Talker"})
    found = analyze(answers, "classification", columns={"speaker": "Talker"}).tables
    assert found["shares"]["attribute"].unique().tolist() == ["overall", "Talker"]
    assert "Talker" in found["corpus"]


def test_clips_without_a_speaker_count_as_voices_of_their_own():
    answers = accents()
    unnamed = answers.assign(speaker=np.where(answers["stimulus"] == 0, "anna", ""))
    pd.testing.assert_frame_equal(
        analysis(unnamed).confusion, analysis(answers.drop(columns="speaker")).confusion
    )


def test_sentences_that_differ_widen_the_interval():
    answers = replace(Labeling(), sentence_spread=1.5).answers(np.random.default_rng(0))
    named, unnamed = (
        analysis(rows).accuracy[:1] for rows in (answers, answers.drop(columns="sentence"))
    )
    assert width(named) > 2 * width(unnamed)


def test_the_errors_among_trusted_clips_are_counted_against_the_truth():
    found = analysis(accents(speakers=8))
    trusted = found.consensus.query("trusted")
    wrong = (trusted["consensus"] != trusted["truth"]).sum()
    (row,) = found.trusted_errors.to_dict("records")
    assert (row["n"], row["wrong"]) == (len(trusted), wrong)
    assert row["ci_low"] < 100 * wrong / len(trusted) < row["ci_high"]
    assert f"wrong on {wrong} of {len(trusted)} trusted clips" in " ".join(found.findings())


def test_labels_with_one_speaker_each_say_nothing_of_new_voices():
    found = analysis(accents(labels=6, speakers=1))
    said = " ".join(found.findings())
    assert "for these 6 voices" in said
    assert "new voices" not in said


def test_speakers_who_happen_to_be_alike_are_no_surer_than_their_clips():
    """Each of six speakers has five clips that everyone gets right, and five that nobody does."""
    listener, speaker, take = np.indices((4, 6, 10)).reshape(3, -1)
    columns = {"listener": listener, "speaker": speaker, "stimulus": 10 * speaker + take}
    answers = pd.DataFrame(columns).assign(truth="a", answer=np.where(take < 5, "a", "b"))
    new, tested = (analysis(answers, speakers=one).accuracy[:1] for one in ("random", "fixed"))
    assert width(new) > 0.9 * width(tested) > 20
