"""The experiment on simulated decodings, whose right outcome is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from earmark_analysis.language.experiment import run_experiment
from earmark_analysis.language.results.prose import Setup
from earmark_analysis.language.results.report import build_report
from earmark_analysis.language.results.tables import Evaluation
from tests.support.speech import simulated, voices


def report_on(system, items, answers=None):
    results = Evaluation(items, run_experiment(system, items, lambda share, doing: None))
    return build_report(results, Setup(system, "table.csv", "language", 8000, 30, ""), answers)


def averages(report):
    rates = report.tables["error_rates"].query("language == 'average'")
    return rates.set_index(["train", "test"])["eer"]


def test_voices_alone_cannot_be_learned(tmp_path):
    report = report_on(*simulated(tmp_path, voices("abcd", 10, 3), depends_on=["speaker"]))
    assert averages(report).item() > 35
    assert report.tables["costs"]["cllr"].item() > 0.9


def test_nothing_about_a_test_speaker_reaches_the_scores_of_another(tmp_path):
    tested = [row | {"speaker": row["speaker"] + "t"} for row in voices(speakers=2, split="test")]
    system, items = simulated(tmp_path, voices(split="train") + tested, ["language"])
    whole, fewer = (
        report_on(system, rows).tables["scores"].query("speaker == 'a0t'")[["score", "llr"]]
        for rows in (items, items[items["speaker"] != "b1t"])
    )
    assert whole.to_numpy() == pytest.approx(fewer.to_numpy())


def test_mismatch_hurts_and_training_on_both_types_repairs_it(tmp_path):
    rows = [row for name in ("news", "phone") for row in voices("abcde", speech_type=name)]
    report = report_on(*simulated(tmp_path, rows, depends_on=["language", "speech_type"]))
    eer = averages(report)
    assert len(eer) == 6
    assert max(eer["news", "news"], eer["phone", "phone"], *eer["news+phone"]) < 5
    assert min(eer["news", "phone"], eer["phone", "news"]) > 25
    # Calibrated on the tested type, a useless system says that it does not know.
    costs = report.tables["costs"].set_index(["train", "test"])
    assert costs["cllr"]["news", "news"] < 0.3
    assert 0.7 < costs["cllr"]["news", "phone"] < 1.05
    assert report.tables["net_speech"]["minutes"].tolist() == pytest.approx([80 / 60] * 10)

    report.write(tmp_path / "out")
    figures = {path.stem for path in (tmp_path / "out/figures").glob("*.svg")}
    assert figures == {"scores", "det-news", "det-phone", "confusion"} | {
        "det-news-column",
        "det-phone-column",
    }
    assert "Training on several types" in (tmp_path / "out/report.html").read_text()


def test_a_test_corpus_may_lack_languages_and_have_others(tmp_path):
    tested = voices("abz", 1, 4, split="test", speech_type="phone")
    rows = voices("abcd", split="train", speech_type="book")
    rows += [row | {"speaker": row["speaker"] + "t"} for row in tested]
    report = report_on(*simulated(tmp_path, rows, ["language"]))
    rates = report.tables["error_rates"]
    assert rates["language"].tolist() == ["a", "b", "average"]
    assert rates["nontargets"][0] == 8
    assert rates["ci_low"].isna().all()
    assert "Nothing was trained for z" in report.document().notes[0]


def test_a_type_with_one_voice_a_language_is_never_tested_on_itself(tmp_path):
    prompts = [
        row | {"speaker": row["speaker"] + "t"} for row in voices("abc", 1, speech_type="ivr")
    ]
    report = report_on(*simulated(tmp_path, voices(speech_type="book") + prompts, ["language"]))
    assert ("ivr", "ivr") not in averages(report)
    assert averages(report)["book", "ivr"] < 10
    assert any("Not every class" in note for note in report.document().notes)
    report.write(tmp_path / "out")


def test_two_voices_a_language_give_error_rates_and_no_made_up_calibration(tmp_path):
    report = report_on(*simulated(tmp_path, voices("ab", 2), ["language"]))
    assert averages(report).item() == 0
    assert report.tables["costs"]["cllr"].isna().all()
    assert (report.tables["decisions"]["answer"] == report.tables["decisions"]["truth"]).all()
    assert "not calibrated" in report.document().notes[0]


def test_the_machine_is_set_beside_each_group_and_joins_no_vote(tmp_path):
    system, items = simulated(tmp_path, voices(), ["language"], tokens=6)
    random = np.random.default_rng(0)
    clips = items[["file", "language"]].rename(columns={"file": "stimulus"})
    noisy = clips["language"].where(random.random(len(clips)) < 0.6, "a")
    answers = pd.concat(
        [
            clips.assign(listener="ann", group="natives", answer=clips["language"]),
            clips.assign(listener="bo", group="natives", answer=noisy),
            clips.assign(listener="cy", group="learners", answer="c")[:8],
        ]
    )
    tables = report_on(system, items, answers).tables
    machine = tables["decisions"].set_index("file")["answer"][clips["stimulus"]].to_numpy()
    accuracy = tables["accuracy"].set_index(["group", "judge"])
    natives, right = accuracy.loc["natives", "percent_correct"], noisy == clips["language"]
    assert natives["machine"] == pytest.approx(100 * np.mean(machine == clips["language"]))
    assert natives["listeners"] == pytest.approx(50 + 50 * right.mean())
    # With the machine's vote, some of the two listeners' ties would have been broken.
    assert natives["listeners’ majority"] == pytest.approx(100 * right.mean())
    assert accuracy["n"]["learners", "machine"] == 8
    kappas = tables["listener_agreement"].set_index("listener")["cohen_kappa"]
    assert kappas["bo"] == pytest.approx(cohen_kappa_score(machine, noisy))
    assert sorted(kappas.index) == ["ann", "bo", "cy"]
