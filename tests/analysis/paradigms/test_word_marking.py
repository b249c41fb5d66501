import re

import krippendorff
import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.stats import ttest_rel
from statsmodels.stats.inter_rater import fleiss_kappa
from statsmodels.stats.proportion import proportion_confint

from benchmarks.calibration_cases.word_marking import all_hear_all, marked
from benchmarks.simulated_ratings import latin_square
from earmark_analysis import analyze, compare, plan_power
from earmark_analysis.errors import InputError
from earmark_analysis.renderers import clips
from earmark_analysis.scoring.words import runs_right_to_left, words_of
from tests.support.reading import findings
from tests.support.studies import RATE, tone


def simulated(centers=(-2, -1.8, -0.6), listeners=12, sentences=12, seed=0):
    trials = latin_square(listeners, len(centers), sentences)
    return marked(np.random.default_rng(seed), trials, centers)


def answered(*answers, text="A cat sat."):
    rows = {"listener": range(len(answers)), "stimulus": "a.wav", "text": text, "answer": answers}
    return pd.DataFrame(rows)


@pytest.mark.parametrize(
    ("text", "words", "shown"),
    [
        ("Wait—what?  A well-lit R&D lab", "Wait/what/A/well-lit/R&D/lab", None),
        ("« Quoi ? » dit-il", "Quoi/dit-il", "«\xa0Quoi\xa0?\xa0» /dit-il"),
        ("„Ja“ sagt er. ¿Qué?", "Ja/sagt/er/Qué", "„Ja“ /sagt /er. /¿Qué?"),
        ("in New_York, 3.5 %", "in/New York/3.5/%", None),
        ("他说：“好”。用iPhone", "他/说/好/用/iPhone", "他/说：/“好”。/用/iPhone"),
        ("今天 天气 很好", "今天/天气/很好", None),
        ("きょうはコーヒー", "きょ/う/は/コー/ヒー", None),
        ("今日|は|晴れ。", "今日/は/晴れ", "今日/は/晴れ。"),
        ("今天｜天气｜很好", "今天/天气/很好", "今天/天气/很好"),
        ("ฉัน|ชอบ กิน\u200bข้าว", "ฉัน/ชอบ/กิน/ข้าว", "ฉัน/ชอบ /กิน/ข้าว"),
        ("می\u200cخواهم بروم، ها؟", "می\u200cخواهم/بروم/ها", None),
        ("나는 학교에 간다. मैं हूँ।", "나는/학교에/간다/मैं/हूँ", None),
        ("… — |", "", ""),
    ],
)
def test_words_are_numbered_as_stored_answers_count_them(text, words, shown):
    assert "/".join(word.text for word in words_of(text)) == words
    assert shown in (None, "/".join(map("".join, words_of(text))))


def test_a_sentence_runs_the_way_that_most_of_its_words_do():
    texts = ["Google היא חברה גדולה", "He said שלום to me", "12 34"]
    assert list(map(runs_right_to_left, texts)) == [True, False, False]


def test_rates_are_marks_over_words_and_an_empty_answer_counts():
    long = answered("1", text="a b c d e f g").assign(stimulus="b.wav")
    tables = analyze(pd.concat([answered("2", "", "2|3", None), long]), "word-marking").tables
    assert tables["scores"][["n", "mean"]].iloc[0].tolist() == [5, pytest.approx(100 * 4 / 19)]
    words = tables["words"][["stimulus", "number", "word", "n", "percent_marked"]]
    assert words.to_numpy()[:3, 1:].tolist() == [
        [1, "A", 4, 0],
        [2, "cat", 4, 50],
        [3, "sat", 4, 25],
    ]


def test_agreement_is_that_of_other_libraries():
    rows = simulated()
    votes = pd.DataFrame(
        (one.system, one.stimulus, number, str(number) in one.answer.split("|"))
        for one in rows.itertuples()
        for number in range(1, len(one.text.split()) + 1)
    )
    counts = votes.groupby([0, 1, 2])[3].value_counts().unstack(fill_value=0)
    ours = analyze(rows, "word-marking").tables["agreement"].set_index("system")
    for name, own in [("overall", counts), ("2", counts.loc[2])]:
        row = ours.loc[name]
        assert row["fleiss_kappa"] == pytest.approx(fleiss_kappa(own.to_numpy()))
        alpha = krippendorff.alpha(value_counts=own.to_numpy(), level_of_measurement="nominal")
        assert row["krippendorff_alpha"] == pytest.approx(alpha)
        assert row["fleiss_low"] < row["fleiss_kappa"] < row["fleiss_high"]


def test_one_passage_has_intervals_for_new_listeners_and_says_so():
    trials = all_hear_all(20, 2).assign(sentence=0)
    rows = marked(np.random.default_rng(0), trials, (-1, 0))
    report = analyze(rows, "word-marking")
    shares = 100 * rows["answer"].str.count(r"\d+") / len(rows["text"][0].split())
    paired = ttest_rel(*(shares[rows["system"] == system] for system in (0, 1)))
    pair = report.tables["comparisons"].iloc[0]
    assert [abs(pair["t"]), pair["df"]] == pytest.approx([abs(paired.statistic), 19])
    assert "hold for new listeners, but only for this passage" in findings(report)
    agreement = report.tables["agreement"]
    assert agreement.eval("fleiss_low < fleiss_kappa < fleiss_high").all()
    with pytest.raises(InputError, match="cannot show how answers vary"):
        plan_power(rows, paradigm="word-marking", difference=5)


def test_a_words_interval_is_wilsons_and_repeats_do_not_narrow_it():
    rows = answered("1", "2", "1", "1")
    for given in (rows, pd.concat([rows, rows])):
        first = (
            analyze(given.assign(trial=range(len(given))), "word-marking").tables["words"].iloc[0]
        )
        limits = proportion_confint(3, 4, method="wilson")
        assert [first["ci_low"] / 100, first["ci_high"] / 100] == pytest.approx(limits)


def test_no_system_is_the_best_unless_an_option_says_which(tmp_path):
    (neutral := analyze(simulated(), "word-marking")).write(tmp_path)
    assert "ranks" not in neutral.tables
    assert not re.search(r"\b(best|worst|ranks)\b", (tmp_path / "report.html").read_text("utf-8"))
    faults = analyze(simulated(), "word-marking", best="lowest")
    assert "the next best" in findings(faults)
    assert faults.tables["ranks"]["system"].iloc[-1] == "2"


def test_other_tools_lists_read_alike():
    theirs = analyze(answered("[1, 3]", "3;1", "2.0", "[]", "1 2"), "word-marking")
    assert theirs.tables["words"]["percent_marked"].tolist() == [60, 40, 40]
    unordered = analyze(answered("2,1", "3"), "word-marking", separator=",")
    assert unordered.tables["words"]["percent_marked"].tolist() == [50, 50, 50]
    recoded = analyze(answered("0", "2", "NA"), "word-marking", recode="0=", missing="NA")
    assert recoded.tables["words"]["percent_marked"].tolist() == [0, 50, 0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (answered("1", "4"), "lacks: it has 3"),
        (answered("1", "0|2"), "Count from 1"),
        (answered("1,2", "2,1"), "may have lost a 0"),
        (answered("1", "cat"), "not a list of words' numbers"),
        (answered("1", "NA"), "no marked word, or no answer"),
        (answered("1", "0"), "no marked word, or no answer"),
        (answered("1", "1", text=["a b", "a c"]), "not the text that this stimulus has"),
        (answered("1", text="?!"), "has no words"),
        (answered("1", text="ฉันชอบ"), "without spaces"),
    ],
)
def test_answers_that_cannot_be_placed_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        analyze(rows, "word-marking")


def test_no_marks_at_all_and_a_lone_listener_are_said_as_such():
    assert findings(analyze(answered("", "", ""), "word-marking")) == "No listener marked any word."
    assert "agreement is unknown" in findings(analyze(answered("2"), "word-marking"))


def test_planned_by_names_and_best_apply():
    rows = simulated().eval("half = sentence % 2")
    report = analyze(rows, "word-marking", planned="2 vs 0", by="half", names="2=Old")
    rates, planned = report.tables["scores"].set_index("system"), report.tables["planned"]
    gap = rates["adjusted_mean"]["2"] - rates["adjusted_mean"]["0"]
    assert planned["difference"].item() == pytest.approx(gap)
    assert re.search("higher for Old than for 0.*shows a difference", findings(report))
    alone = analyze(rows.query("half == 1"), "word-marking").tables["scores"].set_index("system")
    cells = report.tables["cells"].query("value == '1'")
    assert cells["mean"].tolist() == pytest.approx(alone["mean"][cells["system"]].tolist())
    most = analyze(rows, "word-marking", best="highest").tables["ranks"].iloc[0]
    assert most[["system", "rank_high"]].tolist() == ["2", 1]


def test_two_evaluations_are_compared_and_a_pilot_forecasts_like_typical_variances():
    found = compare(simulated(), simulated(seed=1), "word-marking").tables["differences"]
    assert {"0", "1", "2"} <= {*found["name"]}
    size = {"difference": 6, "listeners": [24], "sentences": [30], "paradigm": "word-marking"}
    pilot = plan_power(simulated((-1.6,) * 3, 30, 30), **size)
    powers = [
        one.tables["power"]["power"].item() for one in (pilot, plan_power(None, systems=3, **size))
    ]
    assert 0.3 < powers[0] < 0.99
    assert powers[0] == pytest.approx(powers[1], abs=0.25)


def test_the_report_shades_words_as_text_beside_the_clips_in_its_folder(tmp_path):
    (folder := tmp_path / "audio").mkdir()
    for path in (folder / "a.wav", tmp_path / "outside.wav"):
        soundfile.write(path, tone(), RATE)
    rows = answered("2", "", text="A <i>cat</i> #sat")
    rows = pd.concat([rows.assign(group="x"), rows.assign(stimulus="../outside.wav", group="y")])
    rows["listener"] = range(4)
    analyze(rows, "word-marking").write(tmp_path / "out", audio=folder)
    html = (tmp_path / "out/report.html").read_text("utf-8")
    assert html.count('--share: 0.50">&lt;i&gt;cat&lt;/i&gt;<sup>50</sup>') == 2
    assert re.findall('<audio [^>]*aria-label="(.*?)"', html) == ["a.wav"]
    assert "plays 1 of the 2 clips" in html
    assert "<b>Group y</b>" in html


def test_a_report_holds_only_so_much_audio():
    found = clips.read_clips("abac", lambda _: bytes(clips.MOST_MEGABYTES * 400_000))
    assert list(found.flac) == ["a", "b"]
    assert "2 of the 3 clips" in found.note
