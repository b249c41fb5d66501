"""Marking words by taps and keys, through to the export and the report."""

import re

from playwright.sync_api import expect

from tests.support.installation import read_csv
from tests.support.player import (
    await_trial,
    begin,
    click,
    fits_a_phone,
    key,
    resume,
    see,
    sent,
)

ARABIC = "سافرت إلى New York أمس."
ROWS = [
    {"file": "1.wav", "text": "今天|天气，很好", "role": "practice", "expected": "2"},
    {"file": "2.wav", "text": ARABIC},
    {"file": "3.wav", "text": "No <b>fault</b> here" + " in_New_York well-lit" * 6},
]
PART = {"name": "marks", "paradigm": "word-marking", "design": "in-order", "feedback": True}


def test_words_are_marked_in_any_script_and_none_is_an_answer(publish, site, page, tmp_path):
    begin(page, publish("word-marking", rows=ROWS, parts=[PART], listeners=1))
    await_trial(page, 1)
    words = page.locator(".words label")
    expect(words).to_have_text(["今天", "天气，", "很好"])
    click(words.nth(1))
    click(words.nth(2))
    assert sent(page, lambda: key(page, "Enter"))["answer"] == [2, 3]
    expect(page.locator(".feedback h2")).to_contain_text("≈")
    expect(page.locator(".words .expected")).to_have_text("天气，")
    key(page, "Enter")

    await_trial(page, 2)
    first, second, new, york, last = (one.bounding_box()["x"] for one in words.all())
    assert first > second > york > new > last
    click(words.first)
    for name in ("ArrowLeft", "ArrowLeft", "Space"):
        key(page, name)
    resume(page)
    expect(page.get_by_role("checkbox", name="New")).to_be_checked()
    expect(page.get_by_role("button", name="No word")).to_be_disabled()
    assert fits_a_phone(page)
    assert sent(page, lambda: click(page.get_by_role("button", name="Next")))["answer"] == [1, 3]

    await_trial(page, 3)
    expect(words).to_have_text(["No", "<b>fault</b>", "here", *["in New York", "well-lit"] * 6])
    assert fits_a_phone(page)
    assert set(words.evaluate_all("all => all.map((one) => one.getClientRects().length)")) == {1}
    key(page, "0")
    see(page, "Thank you")

    site.run(
        "export", "word-marking", "--out", tmp_path, "--publish", "--without-clips", "file=2.wav"
    )
    assert [row["answer"] for row in read_csv(tmp_path / "responses.csv")] == ["2|3", "1|3", ""]
    report = (tmp_path / "report.html").read_text("utf-8")
    assert re.findall('<audio [^>]*aria-label="(.*?)"', report) == ["3.wav"]
