"""A clip's own question and labels, a comment, and feedback after a test trial."""

from playwright.sync_api import expect

from tests.support.player import await_trial, begin, choose, click, fits_a_phone, resume, sent
from tests.support.rhymes import RHYMES, rhyme_rows


def test_a_comment_is_typed_in_peace_and_feedback_tells_labels_apart_by_case(publish, page):
    rows = [row | {"hint": "<i>so</i>"} for row in rhyme_rows({"REcord|reCORD": ""}, ["new"])[:1]]
    keys = {"question": "Is it {hint}?", "comment": True, "feedback": "always"}
    begin(page, publish("varying", rows=rows, parts=[RHYMES | keys]))
    await_trial(page, 1)
    expect(page.get_by_role("heading", level=1)).to_have_text("Is it <i>so</i>?")
    click(page.get_by_text("Add a comment"))
    page.get_by_role("textbox").press_sequentially("1 r 2")
    resume(page)
    await_trial(page, 1)
    assert fits_a_phone(page)
    answer = sent(page, lambda: choose(page, "reCORD"))
    assert (answer["answer"], answer["comment"]) == ("reCORD", "1 r 2")
    expect(page.locator(".feedback")).to_contain_text("Not right")
    expect(page.locator(".feedback")).to_contain_text("The expected answer was: REcord")
