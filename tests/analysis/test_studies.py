import numpy as np
import pandas as pd
import pytest

from earmark_analysis import analyze, analyze_study
from earmark_analysis.context import PartContext, StudyContext, Supplement
from earmark_analysis.tables.writing import write_csv
from tests.support.pair_trials import balanced_pairs

pytestmark = pytest.mark.slow

AUDIT = Supplement("balance", "Balance", "How often each list plays it.", [{"list": 1, "n": 4}])
CONTEXT = StudyContext(
    "Voices",
    [
        PartContext("welcome", "text", supplements=[AUDIT]),
        PartContext("voices", "same-different", "One speaker?", methods=["Pairs were balanced."]),
        PartContext("likeness", "rating", "How alike", {"1": "Not at all", "2": "", "3": "Fully"}),
        PartContext("accent", "classification"),
        PartContext("functions", "tagging"),
    ],
    listeners=[
        {"listener": name, "participant": "SECRET", "state": state, "excluded": out, "reason": why}
        for name, state, out, why in [
            *((f"L{i}", "finished", False, "") for i in range(3)),
            ("L3", "screened-out", True, "failed the checks"),
            ("L4", "listening", False, ""),
        ]
    ],
    methods=["Loudness was kept."],
    simulated=True,
)


@pytest.fixture(scope="module")
def responses():
    random = np.random.default_rng(0)
    clips = pd.MultiIndex.from_product(
        [[f"L{i}" for i in range(4)], list("ABCDE"), ["tts", "natural"]],
        names=["listener", "speaker", "system"],
    ).to_frame(index=False)
    clips["stimulus"] = clips["speaker"] + clips["system"]
    parts = [
        balanced_pairs(4).assign(part="voices"),
        clips.assign(part="likeness", reference="r.wav", answer=random.integers(1, 4, 40)),
        clips.assign(part="accent", answer=random.choice(["US", "UK"], 40)),
        clips.assign(part="functions", answer=random.choice(["", "hi", "hi|thanks"], 40)),
    ]
    rows = pd.concat([part.astype(str) for part in parts], ignore_index=True).fillna("")
    return rows.assign(role="test", analyzed=np.where(rows["listener"] == "L3", "false", "true"))


def test_a_study_has_a_chapter_and_a_folder_for_each_part(responses, tmp_path):
    report = analyze_study(responses, CONTEXT)
    report.write(tmp_path)
    titles = [chapter.title for chapter in report.document().chapters]
    assert titles == [*(part.name for part in CONTEXT.parts), "The study as a whole"]
    for name in ["welcome/balance", "voices/anova", "likeness/scores", "accent/consensus"]:
        assert (tmp_path / f"tables/{name}.csv").is_file()
    assert not any(b"SECRET" in file.read_bytes() for file in tmp_path.rglob("*.*"))


def test_the_methods_say_what_ran(responses):
    methods = " ".join(analyze_study(responses, CONTEXT).document().methods)
    for phrase in [
        "were simulated",
        "Of 5 listeners who joined, 1 was not eligible (failed the checks); 1 did not finish; and "
        "3 were analyzed.",
        "Loudness was kept.",
        "“One speaker?” Pairs were balanced.",
        "1 (Not at all), 2 and 3 (Fully)",
        "480 answers from 3 listeners",
        "1 was not eligible (failed the checks); and 3 were analyzed. That leaves out 160 answers",
        "Earmark 0.",
    ]:
        assert phrase in methods


def test_the_subtitle_says_how_many_listeners_were_analyzed(responses):
    subtitle = analyze_study(responses, CONTEXT).document().subtitle
    assert subtitle == "5 parts · 5 listeners, 3 analyzed"


def test_one_listeners_ratings_are_shown_with_no_intervals_or_tests(responses):
    ratings = responses.query("part == 'likeness' and listener == 'L0'")
    shown = repr(analyze(ratings, "rating").document().chapters)
    assert "No intervals or tests are given" in shown
    assert ("with 95% intervals" in shown, "Wilcoxon" in shown) == (False, False)


@pytest.mark.parametrize("part", CONTEXT.parts[1:], ids=lambda part: part.paradigm)
def test_analyzing_a_part_of_the_export_gives_the_same_numbers(responses, tmp_path, part):
    write_csv(tmp_path / "responses.csv", responses.columns, responses.to_numpy().tolist())
    study = analyze_study(responses, CONTEXT).tables
    alone = analyze(tmp_path / "responses.csv", part.paradigm, part=part.name).tables
    assert len(alone) > 3
    for name, rows in alone.items():
        expected = study[f"{part.name}/{name}"].select_dtypes("number")
        pd.testing.assert_frame_equal(rows.select_dtypes("number"), expected, check_like=True)


def test_each_speakers_discrimination_stands_beside_their_rated_similarity(responses):
    rows = analyze_study(responses, CONTEXT).tables["voices/speaker_similarity"]
    ratings = responses.query("part == 'likeness' and speaker == 'B' and listener != 'L3'")
    found = rows.query("speaker == 'B' and condition == 'overall'")
    assert found["mos"].item() == pytest.approx(ratings["answer"].astype(float).mean())


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda rows: pd.DataFrame(), "Nobody has answered this part."),
        (lambda rows: rows.assign(analyzed="false"), "No answers are left"),
        (lambda rows: rows.query("listener == 'L0'"), "from 1 listener"),
        (lambda rows: rows.groupby("part").head(1), "1 answer from"),
        (lambda rows: rows.assign(system="one", truth=""), "said “same”"),
        (lambda rows: rows.replace({"answer": {"2": "two"}}), "could not be analyzed"),
    ],
    ids=["empty", "all excluded", "one listener", "one answer", "one system", "invalid part"],
)
def test_a_thin_study_still_gets_its_report(responses, tmp_path, change, said):
    analyze_study(change(responses), CONTEXT).write(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert said in page
    assert " nan" not in page
