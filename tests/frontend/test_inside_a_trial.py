"""A trial keeps its state, says what is going on, and fits a phone."""

import pytest
from playwright.sync_api import expect

from tests.support.player import (
    await_trial,
    begin,
    choose,
    click,
    consent,
    key,
    press,
    resume,
    see,
    sent,
)
from tests.support.studies import RATING, grid
from tests.support.touch import SMALL, TALL, in_an_instant, phone
from tests.support.tour import BRIEF_SOUNDS

ROWS = [row | {"text": "Hello there."} for row in grid(system=["a", "b"], sentence=["1"])]
ONE = {"where": {"system": "a"}}
CROSSED = {"condition": "system", "item": "sentence"}
PAIR = {"design": {"type": "all-pairs", "items": "same", "self_pairs": False, **CROSSED}}
MUSHRA = {"name": "m", "paradigm": "mushra", "design": {"type": "side-by-side", **CROSSED}}
#: The controls that are too small for a finger, or that lie below the fold.
OUT_OF_REACH = """() => [...document.querySelectorAll("main button")].filter((control) => {
    const { width, height, bottom } = control.getBoundingClientRect();
    return width && (Math.min(width, height) < 44 || bottom > innerHeight);
}).map((control) => control.textContent)"""


@pytest.fixture
def page(browser):
    with phone(browser) as page:
        page.add_init_script(BRIEF_SOUNDS)
        yield page


def test_a_questionnaire_a_transcript_and_mushra_go_on_where_they_were_left(publish, page):
    questions = [
        {"name": "age", "question": "Age", "min": 18},
        {"name": "native", "question": "Native?", "choices": ["Yes", "No"]},
        {"name": "pet", "question": "Pet?", "choices": ["Cat", "Dog"], "optional": True},
    ]
    about = {"name": "about", "paradigm": "questionnaire", "questions": questions}
    parts = [about, {"name": "t", "paradigm": "transcription"} | ONE, MUSHRA]
    link = publish("kept", rows=ROWS, parts=parts, words={"too_low": "Mindestens {min}."})
    begin(page, link)
    age = page.get_by_label("Age")
    age.fill("3")
    for label in ("No", "Cat"):
        click(page.get_by_label(label, exact=True))
    resume(page)
    expect(age).to_have_js_property("validationMessage", "Mindestens 18.")
    expect(page.get_by_label("Cat")).to_be_checked()
    press(page, "Clear this answer")
    age.fill("30")
    assert sent(page, lambda: key(page, "Enter"))["answer"] == {"age": 30, "native": "No"}

    press(page, "Continue")
    # With nothing typed, the clip plays again the first time, and not the second.
    for _ in range(2):
        expect(page.get_by_role("textbox")).to_be_enabled()
        resume(page)
    page.get_by_role("textbox").fill("hello")
    page = page.context.new_page()
    page.clock.install()
    page.goto(link)
    resume(page)
    answer = sent(page, lambda: press(page, "Next"))
    assert (answer["answer"], answer["plays"]) == ("hello", [2])

    press(page, "Continue")
    for letter in "AB":
        press(page, f"Play {letter}")
        slider = page.get_by_label(f"Rating of {letter}")
        expect(slider).to_be_enabled()
        slider.press("End")
    page.clock.fast_forward("10:00")
    resume(page)
    answer = sent(page, lambda: press(page, "Next"))
    assert answer["answer"] == [100, 100]
    assert min(answer["plays"]) >= 1
    assert answer["rt_ms"] > 600_000


def test_a_reload_neither_restarts_a_headphone_attempt_nor_silences_a_turn(publish, page):
    check = {"name": "phones", "paradigm": "headphone-check", "tests": "huggins"}
    page.add_init_script("""
        window.sounds = 0;
        const begin = AudioBufferSourceNode.prototype.start;
        AudioBufferSourceNode.prototype.start = function () { sounds++; begin.call(this); };""")

    def reach(turn):
        see(page, "Headphone check")
        press(page, "Continue")
        expect(page.get_by_role("button", name="Continue")).to_be_disabled()
        press(page, "Play the example")
        press(page, "Continue")
        page.get_by_text(f"Turn {turn} of 6").wait_for()

    def finish():
        for _ in range(5):
            choose(page, "1")

    page.clock.install()
    begin(page, publish("turns", parts=[check, RATING]))
    reach(1)
    await_trial(page, 1)
    with in_an_instant(page):
        choose(page, "2")
        press(page, "Undo last answer")
    page.get_by_text("Turn 1 of 6").wait_for()
    choose(page, "3")
    page.get_by_text("Turn 2 of 6").wait_for()
    await_trial(page, 1)
    resume(page)
    reach(2)
    await_trial(page, 1)
    # The chime, the example and the turn.
    assert page.evaluate("sounds") == 1 + 3 + 3
    assert sent(page, finish)["answer"] == [3, 1, 1, 1, 1, 1]


def test_feedback_judges_the_listeners_own_answer_beside_the_clips(publish, page):
    def practiced(name, *expected, files=("b-1.wav",), **part):
        practice = [{"files": files, "expected": one} for one in expected]
        return {"name": name, "paradigm": name, "practice": practice, "feedback": True} | part

    parts = [
        practiced("rating", "4", "5", "1", replays=0, **ONE),
        practiced("preference", "second", files=("a-1.wav", "b-1.wav"), graded=True, **PAIR),
        practiced("tagging", "Y|x", labels=["x", "y"], **ONE),
    ]

    def told(verdict, given, expected):
        expect(page.locator(".feedback > :not(button)")).to_have_text(
            [verdict, f"Your answer was: {given}", f"The expected answer was: {expected}"]
        )
        expect(page.locator(".clip").first).to_be_enabled()
        expect(page.locator("#screen .choice:enabled, #undo")).to_have_count(0)
        press(page, "Continue")

    begin(page, publish("told", rows=ROWS, parts=parts))
    for verdict, expected in {"✓ Right": 4, "≈ Nearly right": 5, "✗ Not right": 1}.items():
        choose(page, "4")
        told(verdict, 4, expected)
    choose(page, "4")
    await_trial(page, 5)
    choose(page, "The second is better")
    told("✓ Right", "The second is better", "The second one")
    choose(page, "About the same")
    await_trial(page, 7)
    choose(page, "y")
    press(page, "Next")
    told("✗ Not right", "y", "x, y")


def test_long_scales_fit_a_small_phone_and_mushras_bands_stay_in_view(publish, page):
    eleven = [{"value": n, "label": f"Point number {n}"} for n in range(11)]
    parts = [
        RATING | ONE | {"name": "eleven", "scale": eleven},
        RATING | ONE | {"name": "seven", "scale": eleven[:7]},
        RATING | ONE | {"name": "bare", "scale": list(range(1, 8))},
        {"name": "graded", "paradigm": "preference", "graded": True} | PAIR,
        {"name": "plain", "paradigm": "preference"} | PAIR,
        MUSHRA,
    ]
    begin(page, publish("fits", rows=ROWS, parts=parts, title="A very long title " * 5))
    for position in range(1, 6):
        await_trial(page, position)
        for size in (TALL, SMALL):
            page.set_viewport_size(size)
            assert not page.evaluate(OUT_OF_REACH)
        names = page.locator("#screen button:visible").all_inner_texts()
        assert len(set(names)) == len(names)
        click(page.locator("#screen .choice").last)
    press(page, "Continue")
    page.get_by_role("button", name="Next").wait_for()
    page.set_viewport_size(SMALL | {"height": 300})
    page.get_by_role("button", name="Next").scroll_into_view_if_needed()
    expect(page.locator(".bands")).to_be_in_viewport(ratio=1)


def test_the_notice_of_a_lost_connection_covers_no_answer(publish, page):
    eleven = [{"value": n, "label": f"Point number {n}"} for n in range(11)]
    question = "How much effort did it take you to understand what the speaker said?"
    begin(page, publish("cut", rows=ROWS, parts=[RATING | {"scale": eleven, "question": question}]))
    page.route("**/answers/*", lambda route: route.abort())
    sent(page, lambda: choose(page, "5"))
    expect(page.locator("#notice")).to_contain_text("cannot be reached")
    await_trial(page, 2)
    notice, screen = (page.locator(name).bounding_box() for name in ("#notice", "#screen"))
    assert notice["y"] >= screen["y"] + screen["height"]
    assert not page.evaluate(OUT_OF_REACH)


def test_enter_alone_gets_through_the_sound_check(link, page):
    page.goto(link)
    consent(page)
    see(page, "Check your sound")
    key(page, "Enter")
    expect(page.get_by_role("button", name="I hear it clearly")).to_be_enabled()
    key(page, "Enter")
    await_trial(page, 1)
