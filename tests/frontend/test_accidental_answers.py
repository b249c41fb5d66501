"""Double taps, doubled keys, scrolls and slips store nothing that a listener did not mean."""

import pytest
from playwright.sync_api import expect

from tests.support.installation import read_csv
from tests.support.player import await_trial, begin, choose, click, key, press, resume, see, sent
from tests.support.studies import RATING, grid
from tests.support.touch import in_an_instant, phone, spot, swipe
from tests.support.tour import BRIEF_SOUNDS

ROWS = grid(system=["a", "b"], sentence=["1"])
CROSSED = {"condition": "system", "item": "sentence"}
PAIR = {"design": {"type": "all-pairs", "items": "same", "self_pairs": False, **CROSSED}}
ONE = {"where": {"system": "a"}}
VOICES = {"name": "voices", "paradigm": "same-different", "confidence": 5} | PAIR


@pytest.fixture
def page(browser):
    with phone(browser) as page:
        page.clock.install()
        page.add_init_script(BRIEF_SOUNDS)
        yield page


@pytest.fixture(scope="module")
def voices(publish):
    return publish("sure", rows=ROWS, parts=[VOICES], listeners=9)


@pytest.mark.parametrize("by", ["touch", "key"])
def test_a_second_tap_or_key_does_not_answer_the_question_that_the_first_brought(voices, page, by):
    begin(page, voices)
    await_trial(page, 1)
    with in_an_instant(page):
        for label in ("Different", "2"):
            choice = page.get_by_role("button", name=label, exact=True)
            if by == "touch":
                page.touchscreen.tap(*spot(choice))
            else:
                page.keyboard.press("2")
    answer = sent(page, page.get_by_role("button", name="4", exact=True).tap)
    assert (answer["answer"], answer["confidence"]) == ("different", 4)


def test_the_menu_what_lies_under_it_and_the_last_page_are_guarded_too(voices, page):
    def tap(name):
        page.touchscreen.tap(*spot(page.get_by_role("button", name=name)))

    begin(page, voices)
    await_trial(page, 1)
    with in_an_instant(page):
        tap("Pause")
        tap("Withdraw")
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog", name="Paused")).to_be_visible()
        page.clock.run_for(500)
        tap("Continue")
        tap("Same")
        expect(page.locator("dialog[open], [aria-pressed=true]")).to_have_count(0)
    choose(page, "Same")
    with in_an_instant(page):
        choose(page, "1")
        page.clock.run_for(5000)
        page.get_by_role("button", name="Withdraw").wait_for()
        tap("Withdraw")
        tap("I am a new listener")
    see(page, "Thank you")
    expect(page.get_by_role("dialog")).to_be_hidden()
    press(page, "Withdraw from the study")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_an_earlier_choice_outlives_a_reload_and_can_be_changed_until_the_last(voices, page):
    begin(page, voices)
    choose(page, "Same")
    resume(page)
    expect(page.get_by_role("button", name="Same", pressed=True)).to_be_visible()
    choose(page, "Different")
    answer = sent(page, lambda: choose(page, "5"))
    assert (answer["answer"], answer["confidence"], answer["plays"]) == ("different", 5, [2, 2])


def test_a_slip_is_taken_back_before_it_is_sent_and_is_safe_meanwhile(publish, site, page):
    begin(page, publish("slip", rows=ROWS, parts=[RATING]))
    await_trial(page, 1)
    with in_an_instant(page):
        choose(page, "1")
        expect(page.locator("#count")).to_have_text("2 of 2")
        assert page.evaluate("Object.keys(localStorage).some((key) => key.includes('answer:'))")
        page.context.set_offline(True)
        press(page, "Undo last answer")
        await_trial(page, 1)
        page.context.set_offline(False)
    choose(page, "2")
    await_trial(page, 2)
    with in_an_instant(page):
        choose(page, "3")
        page.clock.run_for(1000)
        see(page, "Saving your answers…")
        key(page, "Backspace")
    choose(page, "4")
    see(page, "Thank you")
    assert not page.evaluate("Object.keys(localStorage).some((key) => key.includes('trial:'))")
    rows = read_csv(site.export("slip") / "responses.csv")
    # The second clip began once before the first answer was taken back.
    assert [(row["answer"], row["plays"]) for row in rows] == [("2", "1"), ("4", "2")]


def test_a_scroll_never_moves_a_slider_and_a_tap_or_drag_sets_it_where_it_is(publish, page):
    mushra = {"name": "m", "paradigm": "mushra", "design": {"type": "side-by-side", **CROSSED}}
    parts = [RATING | ONE | {"slider": True}, mushra]
    begin(page, publish("sliders", rows=ROWS, parts=parts))
    slider = page.locator(".sliding input, .rating input").first

    def finger(across, **move):
        expect(slider).to_be_enabled()
        expect(page.locator(".guarded")).to_have_count(0)
        slider.scroll_into_view_if_needed()
        start = spot(slider, across)
        swipe(page, start, **move) if move else page.touchscreen.tap(*start)

    finger(0.5, right=4, down=-120)
    expect(slider).to_have_attribute("aria-valuetext", "Not rated yet")
    finger(0.02)
    expect(slider).to_have_value("0")
    assert sent(page, lambda: press(page, "Next"))["answer"] == 1

    press(page, "Continue")
    press(page, "Play A")
    finger(0.3, right=220, down=6)
    expect(slider).to_have_value("100")
    finger(0.5, right=4, down=-120)
    page.wait_for_function("() => scrollY > 0")
    expect(slider).to_have_value("100")


def test_enter_neither_unticks_a_tag_nor_says_that_none_applies(publish, page):
    follow_up = {"when": "several", "question": "How?", "labels": ["in turn", "at once"]}
    part = {"name": "t", "paradigm": "tagging", "labels": ["x", "y"], "follow_up": follow_up}
    begin(page, publish("tags", rows=ROWS, parts=[part | ONE]))
    await_trial(page, 1)
    expect(page.locator(".hint")).to_have_text("Tick all that apply.")
    key(page, "Enter")
    x, y = page.get_by_role("checkbox").all()
    x.focus()
    for name in ("Space", "2", "Enter"):
        key(page, name)
    expect(page.get_by_text("How?")).to_be_visible()
    expect(page.locator(".hint")).to_be_hidden()
    expect(x).to_have_accessible_name("x")
    click(y)
    expect(page.get_by_text("How?")).to_be_hidden()
    x.focus()
    answer = sent(page, lambda: key(page, "Enter"))
    assert (answer["answer"], answer.get("follow_up")) == (["x"], None)


def test_a_slip_in_a_questionnaire_is_taken_back_before_it_screens_anyone_out(publish, page):
    native = {"name": "native", "question": "Native?", "choices": ["Yes", "No"]}
    first = {"name": "a", "paradigm": "questionnaire", "questions": [native | {"eligible": "Yes"}]}
    second = first | {"name": "b", "title": "More", "questions": [native | {"name": "still"}]}
    check = {"name": "phones", "paradigm": "headphone-check", "tests": "antiphase"}
    begin(page, publish("ticked", rows=ROWS, parts=[first, second, check, RATING]))

    def slip(following):
        click(page.get_by_label("No", exact=True))
        with in_an_instant(page):
            press(page, "Continue")
            page.clock.run_for(1000)
            see(page, following)
            press(page, "Undo last answer")
        expect(page.get_by_label("No", exact=True)).to_be_checked()
        click(page.get_by_label("Yes"))

    slip("Saving your answers…")
    assert sent(page, lambda: press(page, "Continue"))["answer"] == {"native": "Yes"}
    see(page, "More")
    slip("Headphone check")
    # Going on into the next part ends the offer, however soon.
    with in_an_instant(page), page.expect_request("**/answers/*") as request:
        press(page, "Continue")
        see(page, "Headphone check")
        press(page, "Continue")
        expect(page.locator("#undo")).to_have_count(0)
    assert request.value.post_data_json["answer"] == {"still": "Yes"}
