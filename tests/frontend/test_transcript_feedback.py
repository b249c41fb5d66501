"""A practice transcript is shown as right exactly when the analysis would score it so."""

from itertools import product

import jiwer
import pytest
from playwright.sync_api import expect

from earmark_analysis.scoring.transcripts import Normalizer
from tests.support.player import begin, press
from tests.support.studies import grid
from tests.support.tour import BRIEF_SOUNDS

SPELLINGS = {"two": ["2"], "all right": ["alright"], "ok": ["all correct"], "color": ["colour"]}
TEXTS = [
    "All right, it’s two o'clock.",
    "ALRIGHT its 2 oclock",
    "two oclock its all right",
    "all correct, ice-cream",
    "OK icecream",
    "Straße ΟΔΟΣ ﬁn",
    "STRASSE οδοσ fin",
    "ılık İ",
    "ilik i",
    "我有２个。カ・タ",
    "我 有 two 个カタ",
    "cafe\u0301 soft\u00adly\t$5 + constructor",
    "café softly 5",
]
SCORE = """async ([texts, pairs, spellings]) => {
    const main = document.querySelector("[data-src]").dataset.src;
    const url = main.replace("main.js", "paradigms/transcription/scoring.js");
    const { errors, wordsOf } = await import(url);
    return [texts.map((text) => wordsOf(text, spellings)), pairs.map((pair) => errors(...pair))];
}"""


@pytest.fixture(scope="module")
def link(publish):
    part = {
        "name": "words",
        "paradigm": "transcription",
        "feedback": True,
        "practice": [{"files": ["b-1.wav"], "expected": TEXTS[0]}] * 3,
        "analysis": {"spellings": SPELLINGS},
    }
    rows = [row | {"text": "What color?"} for row in grid(system=["a", "b"], sentence=["1"])]
    return publish("spelled", rows=rows, parts=[part])


def test_feedback_accepts_the_studys_spellings_and_gives_no_others_away(link, page):
    page.add_init_script(BRIEF_SOUNDS)
    with page.expect_response("**/listener") as status:
        begin(page, link)
    assert "colo" not in status.value.text()
    verdicts = {
        TEXTS[1]: "✓ Right",
        "alright its 3 oclock": "≈ Nearly right",
        TEXTS[2]: "✗ Not right",
    }
    for typed, verdict in verdicts.items():
        page.get_by_role("textbox").fill(typed)
        press(page, "Next")
        expect(page.locator(".feedback h2")).to_have_text(verdict)
        press(page, "Continue")


def test_the_player_and_the_analysis_find_the_same_words_and_errors(link, page):
    normalizer = Normalizer(SPELLINGS)
    words = [normalizer.words(text) for text in TEXTS]
    pairs = list(product(words, [*words, []]))
    aligned = [jiwer.process_words(" ".join(said), " ".join(heard)) for said, heard in pairs]
    page.goto(link)
    assert page.evaluate(SCORE, [TEXTS, pairs, normalizer.spellings_in(" ".join(TEXTS))]) == [
        words,
        [one.substitutions + one.deletions + one.insertions for one in aligned],
    ]
