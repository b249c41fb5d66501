"""The live trial, the rows of a list and a redraw that fails, in Chromium."""

import pytest
from playwright.sync_api import expect

from earmark_frontend.words import WORDS
from tests.support.player import press
from tests.support.studies import write_study
from tests.support.tour import PARTS, ROWS

PASSWORD = "correct horse battery"
QUESTION = "What are listeners asked at every trial?"
LABEL = "What is the label?"
ONE_OF_EACH = list({part["paradigm"]: part for part in reversed(PARTS)}.values())


@pytest.fixture(scope="module")
def parts(server, tmp_path_factory):
    """The address under which a draft's parts lie."""
    server.run("account", "ada", "--password", PASSWORD)
    server.run("load", write_study(tmp_path_factory.mktemp("study"), rows=ROWS, parts=ONE_OF_EACH))
    return f"{server.origin}/admin/studies/study/design/parts/"


def log_in(page, url):
    page.goto(url)
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    page.locator("#schema").wait_for()


def trial(page):
    return page.frame_locator(".stage iframe:not(.coming)")


def labels(page):
    return page.get_by_label(LABEL).evaluate_all("(all) => all.map((one) => one.value)")


def test_every_paradigm_shows_its_real_screen(page, parts):
    log_in(page, f"{parts}1/")
    for number, part in enumerate(ONE_OF_EACH, 1):
        page.goto(f"{parts}{number}/")
        controls = trial(page).locator("#screen :is(button, input)").first
        expect(controls, part["paradigm"]).to_be_visible()
        expect(trial(page).locator("#screen > h1")).not_to_have_text(WORDS["loading"])


def test_the_trial_follows_the_typing_plays_and_stores_nothing(page, parts):
    log_in(page, f"{parts}new/?paradigm=classification")
    expect(page.locator(".missing")).to_contain_text("Which labels do listeners choose from?")
    page.locator(".missing a").click()
    page.keyboard.type("tense\nlax\n")
    page.get_by_label(QUESTION).fill("Which vowel?")
    expect(trial(page).get_by_role("heading")).to_have_text("Which vowel?")
    expect(page.get_by_label(QUESTION)).to_be_focused()
    answer = trial(page).get_by_role("button", name="lax")
    expect(answer).to_be_disabled()

    asked = []
    page.on("request", lambda request: asked.append(request.method))
    press(page, "Play and try it")
    answer.click()
    expect(trial(page).locator("#count")).to_have_text("2 of 2")
    assert "PUT" not in asked
    assert not page.evaluate("Object.keys(localStorage).some((key) => key.startsWith('earmark:'))")

    page.get_by_label("What should listeners read").fill("Listen **closely**.")
    expect(trial(page).locator("strong", has_text="closely")).to_be_visible()
    for width, pixels in (("Desktop", 1024), ("Phone", 390)):
        page.get_by_label(width, exact=True).check()
        assert trial(page).locator("html").evaluate("innerWidth") == pixels


def test_rows_are_typed_pasted_and_dragged_and_outlive_a_failed_redraw(page, parts):
    log_in(page, f"{parts}new/?paradigm=tagging")
    page.get_by_label(LABEL).click()
    page.keyboard.type("one\ntwo\n")
    page.evaluate(
        """() => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", "three\\nfour");
          const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true });
          document.activeElement.dispatchEvent(paste);
        }"""
    )
    expect(page.get_by_label(LABEL)).to_have_count(4)
    rows = page.locator(".item")
    rows.nth(2).locator(".handle").drag_to(rows.first, target_position={"x": 9, "y": 2})
    assert labels(page) == ["three", "one", "two", "four"]

    page.context.set_offline(True)
    page.get_by_label("Move up").last.click()
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer")
    # In this order, or the login could end between the trial's reply and its frame.
    page.context.clear_cookies(name="sessionid")
    page.context.set_offline(False)
    press(page, "Try again")
    expect(page.get_by_role("alert")).to_contain_text("Your login has expired")
    log_in(page.context.new_page(), f"{parts}1/")
    press(page, "Try again")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert labels(page) == ["three", "one", "four", "two"]
    expect(trial(page).get_by_role("checkbox").nth(2)).to_contain_text("four")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_have_text("Saved.")


def test_saving_offline_keeps_the_page_and_a_mended_field_loses_its_fault(page, parts):
    log_in(page, f"{parts}1/")
    name = page.get_by_label("What is this part called?")
    name.fill("two words")
    page.context.set_offline(True)
    press(page, "Save")
    expect(page.get_by_text("You are offline")).to_be_visible()
    expect(name).to_have_value("two words")

    # A laptop without a network still reaches a server of its own.
    page.context.set_offline(False)
    page.evaluate("Object.defineProperty(navigator, 'onLine', {value: false})")
    page.get_by_role("button", name="Save").press("Enter")
    faults = page.locator("#schema :is(.errorlist, .note.error, [aria-invalid=true])")
    expect(faults).to_have_count(3)
    page.wait_for_load_state()
    name.fill("one-word")
    expect(faults).to_have_count(0)
