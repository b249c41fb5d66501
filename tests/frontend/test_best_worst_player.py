"""Best and worst, by keys and by taps."""

from playwright.sync_api import expect

from tests.support.player import await_trial, begin, click, fits_a_phone, key, resume, sent
from tests.support.studies import grid

ROWS = [row | {"text": "A cat sat."} for row in grid(system=[*"abcde"], sentence=["1"])]
PART = {
    "name": "sets",
    "paradigm": "best-worst",
    "question": "Which says “{text}” best?",
    "design": {"type": "side-by-side", "condition": "system", "item": "sentence"},
    "reference": {"where": {"system": "a"}},
    "comment": True,
    "feedback": True,
    "practice": [{"files": ["b-1.wav", "c-1.wav", "d-1.wav"], "expected": "|2"}],
}


def test_no_clip_is_both_and_choices_outlive_a_reload(publish, page):
    begin(page, publish("best-worst", rows=ROWS, parts=[PART]))
    await_trial(page, 1)
    expect(page.get_by_role("heading", level=1)).to_have_text("Which says “A cat sat.” best?")
    go = page.get_by_role("button", name="Next")
    key(page, "2")
    key(page, "s")
    expect(page.locator("[aria-pressed=true]")).to_have_count(1)
    expect(go).to_be_disabled()
    key(page, "3")
    # The reference is the first of the step's audio.
    assert sent(page, lambda: key(page, "Enter"))["answer"] == {"best": 4, "worst": 3}
    expect(page.locator(".feedback")).to_contain_text("expected answer was: Version 2 (Worst)")
    expect(page.locator(".feedback h2")).to_contain_text("✓")
    key(page, "Enter")
    await_trial(page, 2)
    click(page.get_by_role("group", name="Best").get_by_text("Version 4"))
    resume(page)
    await_trial(page, 2)
    assert fits_a_phone(page)
    click(page.get_by_role("group", name="Worst").get_by_text("Version 1"))
    assert sent(page, lambda: click(go))["answer"] == {"best": 5, "worst": 2}
