"""Few sentences and few voices: a clear result is found, and the findings say whom it holds for."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_ratings import complete
from earmark_analysis import analyze
from tests.analysis.reports.test_planned import findings

pytestmark = pytest.mark.slow


def one_trial_a_pair(listeners=20, sentences=6):
    """a always beats c, and the other pairs are split. Sentences are dealt in rotation."""
    random, rows = np.random.default_rng(1), []
    for listener in range(listeners):
        for place, pair in enumerate(["ab", "ac", "bc"]):
            winner = "a" if pair == "ac" else pair[int(random.random() < 0.35)]
            first, second = pair[:: 1 if (listener + place) % 2 else -1]
            answer = "first" if winner == first else "second"
            rows.append((listener, first, second, answer, (listener + place) % sentences))
    return pd.DataFrame(rows, columns=["listener", "first", "second", "answer", "sentence"])


@pytest.mark.parametrize("listeners", [10, 40])
def test_a_unanimous_pair_is_at_least_as_sure_as_a_sign_test_over_its_sentences(listeners):
    tables = analyze(one_trial_a_pair(listeners), "preference", planned="a vs c").tables
    assert tables["planned"]["p"].item() <= 2 * 0.5**6 + 1e-12
    assert tables["comparisons"]["df"].min() > 3


def as_paradigm(rows, paradigm):
    """`rows` has ratings from 1 to 5."""
    right = rows["answer"] > 3
    if paradigm == "same-different":
        truth = np.where(rows["listener"] % 2, "same", "different")
        wrong = np.where(truth == "same", "different", "same")
        rows = rows.assign(first="x", second="y", truth=truth, answer=np.where(right, truth, wrong))
    if paradigm == "preference":
        rows, swap = rows[rows["system"] != "old"], rows["listener"] % 2 == 0
        first, second = (rows["system"].where(side, "old") for side in (swap, ~swap))
        answer = (rows["answer"] - 2).clip(-3, 3) * np.where(first == "old", 1, -1)
        return rows.drop(columns="system").assign(first=first, second=second, answer=answer)
    if paradigm == "abx":
        rows = rows.assign(answer=np.where(right, "correct", "incorrect"))
    if paradigm == "transcription":
        rows = rows.assign(truth="a b", answer=np.where(right, "a b", "a c"))
    if paradigm == "classification":
        clip = rows.filter(["system", "sentence", "speaker"]).astype(str).agg(" ".join, axis=1)
        rows = rows.assign(stimulus=clip, truth="yes", answer=np.where(right, "yes", "no"))
    by_condition = paradigm in ("abx", "same-different")
    return rows.rename(columns={"system": "condition"}) if by_condition else rows


def rated(means):
    """Systems by sentences."""
    rows = complete(24, *np.shape(means))
    noise = np.random.default_rng(0).normal(0, 0.6, len(rows))
    answer = (np.array(means)[rows["system"], rows["sentence"]] + noise).round().clip(1, 5)
    return rows.assign(answer=answer, system=np.array(["new", "old", "ref"])[rows["system"]])


PARADIGMS = ["rating", "transcription", "abx", "classification", "preference", "same-different"]


@pytest.mark.parametrize("paradigm", PARADIGMS)
def test_what_three_sentences_cannot_show_for_new_ones_is_said_of_those_three(paradigm):
    answers = as_paradigm(rated([[5, 5, 2.2], [2, 2, 2]]), paradigm)
    report = analyze(answers, paradigm, planned="new vs old")
    assert report.tables["planned"]["verdict"].item() == "undecided"
    assert "For these 3 sentences, a difference is shown: " in " ".join(findings(report))


@pytest.mark.parametrize("new", [2, 5], ids=["no difference", "shown for new sentences"])
def test_nothing_is_said_of_the_sentences_tested_where_it_would_add_nothing(new):
    report = analyze(rated([[new] * 6, [2] * 6]), "rating")
    assert "these 6 sentences" not in " ".join(findings(report))


def with_a_reference_in_more_voices():
    rows = rated([[4.5] * 10, [2] * 10, [4.5] * 10])
    voices = np.where(rows["system"] == "ref", 10, 4)
    return rows.assign(speaker=(rows["listener"] // 2 + rows.pop("sentence")) % voices)


@pytest.mark.parametrize("paradigm", PARADIGMS[:-1])
def test_a_pair_is_tested_for_its_own_voices(paradigm):
    answers = as_paradigm(with_a_reference_in_more_voices(), paradigm)
    if paradigm == "transcription":
        answers["sentence"] = answers.index % 12
    report = analyze(answers, paradigm, planned="new vs old")
    fixed = analyze(answers, paradigm, planned="new vs old", speakers="fixed")
    pd.testing.assert_frame_equal(report.tables["planned"], fixed.tables["planned"])
    assert "shows a difference for these four voices" in " ".join(findings(report))


def test_each_finding_counts_the_voices_of_its_own_systems():
    answers = with_a_reference_in_more_voices()
    told = " ".join(findings(analyze(answers, "rating")))
    assert "for these four voices" in told
    assert "10" not in told.replace(".10", "")
    both = " ".join(findings(analyze(answers, "rating", planned="new vs old, ref vs old")))
    assert "shows a difference for new voices like the four tested" in both
    assert "shows a difference for new voices like the 10 tested" in both


def test_the_ordinal_model_counts_a_planned_pair_s_own_voices():
    answers = with_a_reference_in_more_voices().query("listener < 8")
    answers["answer"] += answers["system"] == "old"
    report = analyze(answers, "rating", planned="new vs old", ordinal=True)
    assert "showed a difference for these four voices" in " ".join(findings(report))


def test_a_system_is_called_preferred_only_if_it_is_shown_to_beat_all_the_others():
    answers = one_trial_a_pair().drop(columns="sentence")
    told = " ".join(findings(analyze(answers, "preference")))
    assert "a came first. That lead is not shown over b." in told
    assert "preferred" not in told
    met = answers["first"].eq("a") | answers["second"].eq("a")
    always = np.where(answers["first"] == "a", "first", "second")
    clear = analyze(answers.assign(answer=answers["answer"].mask(met, always)), "preference")
    assert "Listeners preferred a to each of the others." in findings(clear)


def test_one_answer_a_system_leaves_the_sentences_their_degrees_of_freedom():
    random = np.random.default_rng(0)
    rows = complete(40, 3, 1).assign(sentence=random.integers(6, size=120))
    own = random.normal(0, 1, (3, 6))[rows["system"], rows["sentence"]]
    pairs = analyze(rows.assign(answer=own + random.normal(size=120)), "rating")
    # Sentence × system has (6 − 1)(3 − 1) of them.
    assert pairs.tables["comparisons"]["df"].between(4, 16).all()
