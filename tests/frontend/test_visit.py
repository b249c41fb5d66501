"""Arriving, being refused and leaving: nothing is lost, and nothing is claimed falsely."""

import httpx
import pytest
from playwright.sync_api import expect

from earmark_frontend.translation import translate
from earmark_frontend.words import WORDS
from tests.support.listeners import ApiListener
from tests.support.player import await_trial, begin, choose, consent, pass_sound_check, press, see
from tests.support.studies import grid

ELSEWHERE = "The test has gone on elsewhere"
LEAVE = "return or cancel it there"


@pytest.fixture(scope="module")
def long_link(publish):
    return publish("long", rows=grid()[:5], listeners=50)


@pytest.fixture(scope="module")
def panel_link(publish, site):
    panel = {"participant": "pid", "return_url": f"{site.origin}/panel?cc={{code}}"}
    keys = {"panel": panel, "completion": {"finished": "DONE"}}
    return publish("panel", rows=grid()[:1], listeners=50, **keys)


@pytest.fixture
def phone(site):
    """The same listener on another device."""
    with httpx.Client(base_url=site.origin) as http:
        yield lambda who: ApiListener(http, "long", participant=who)


def rate(page, *positions):
    for position in positions:
        await_trial(page, position)
        choose(page, "4")


def at_first_trial(page, link):
    """Returns once the page has nothing more to ask the server."""
    page.goto(link)
    consent(page)
    press(page, "Play the chime")
    with page.expect_response("**/listener"):
        press(page, "I hear it clearly")
    await_trial(page, 1)


def ask_to_erase(page):
    for name in ("Pause", "Withdraw from the study", "Erase my answers"):
        press(page, name)


@pytest.mark.parametrize("line", ["down", "stalled"])
def test_an_erasure_that_was_canceled_is_never_sent(link, page, line):
    at_first_trial(page, link)
    methods, stalled = [], []
    page.on("request", lambda request: methods.append(request.method))
    page.route("**/listener", lambda r: r.abort() if line == "down" else stalled.append(r))
    ask_to_erase(page)
    if line == "down":
        expect(page.get_by_text("did not confirm that anything was erased")).to_be_visible()
    press(page, "Cancel")
    while stalled:
        stalled.pop().continue_()
    page.unroute("**/listener")
    rate(page, 1, 2)
    see(page, "Thank you")
    assert "DELETE" not in methods


@pytest.mark.parametrize("sign", ["focus", "answer"])
def test_a_tab_learns_that_the_test_went_on_elsewhere(long_link, page, phone, sign):
    at_first_trial(page, f"{long_link}?participant={sign}")
    other = phone(sign)
    for step in other.steps()[:3]:
        other.answer(step, 1)
    if sign == "focus":
        page.evaluate("dispatchEvent(new Event('focus'))")
    else:
        rate(page, 1)
    see(page, ELSEWHERE)
    press(page, "Continue")
    see(page, "Welcome back")
    # And once more while that page waits.
    other.answer(other.steps()[0], 1)
    press(page, "Continue")
    pass_sound_check(page)
    rate(page, 5)
    see(page, "Thank you")


def test_a_refused_answer_is_owned_up_to_and_asked_again(long_link, page):
    begin(page, long_link)
    page.route("**/answers/*", lambda route: route.continue_(post_data='{"answer": 99}'), times=1)
    rate(page, 1)
    see(page, "An answer was not saved")
    press(page, "Continue")
    see(page, "Welcome back")
    press(page, "Continue")
    pass_sound_check(page)
    await_trial(page, 1)


def test_a_listener_who_withdrew_elsewhere_or_was_erased_is_stopped_at_once(long_link, page, site):
    at_first_trial(page, f"{long_link}?participant=gone")
    token = page.evaluate("JSON.parse(localStorage['earmark:token:long:gone'])")
    httpx.delete(f"{site.origin}/api/v1/listener", headers={"Authorization": f"Bearer {token}"})
    rate(page, 1)
    see(page, "You have withdrawn")

    at_first_trial(page, f"{long_link}?PROLIFIC_PID=erased")
    site.run("erase", "long", "erased", "--yes")
    rate(page, 1)
    see(page, "The test cannot go on")
    expect(page.get_by_text(LEAVE)).to_be_visible()


def test_making_way_for_a_newcomer_can_be_undone_before_and_after_they_join(link, page):
    begin(page, link)
    rate(page, 1, 2)
    for joins in (False, True):
        press(page, "I am a new listener")
        expect(page.get_by_label("I agree")).to_be_visible()
        if joins:
            consent(page)
            see(page, "Check your sound")
        page.reload()
        press(page, "Back to the earlier listener's test")
        expect(page.locator("code")).to_have_text("C1A2B3")


@pytest.mark.parametrize("at_once", [False, True])
def test_two_tabs_opened_at_consent_make_one_listener(link, page, at_once):
    second = page.context.new_page()
    for tab in (page, second):
        tab.goto(link)
        tab.get_by_label("I agree").wait_for()
    replies, slow = [], []
    page.context.on("response", lambda reply: replies.append(reply.status))
    if at_once:
        page.route("**/listeners", lambda route: slow.append(route))
    with page.expect_request("**/listeners"):
        consent(page)
    if not at_once:
        see(page, "Check your sound")
    consent(second)
    if at_once:
        see(second, "Check your sound")
        slow.pop().continue_()
    see(page if at_once else second, "Welcome back")
    assert replies.count(201) == 1


def test_a_paused_study_says_so_before_consent_in_its_language_with_a_retry(publish, page, site):
    def german(name):
        return translate(WORDS[name], "de")

    prolific = {"panel": "prolific", "completion": {"finished": "DONE"}}
    link = publish("pausing", rows=grid()[:2], language="de", **prolific)
    site.run("pause", "pausing")
    page.goto(f"{link}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}")
    expect(page.locator("#screen")).to_have_text(german("refused") + german("refused_text"))
    page.goto(f"{link}?PROLIFIC_PID=p1")
    see(page, german("study_paused"))
    expect(page.get_by_text(german("panel_leave"))).to_be_visible()
    site.run("reopen", "pausing")
    press(page, german("retry"))
    expect(page.get_by_text("Der Test dauert etwa 1 Min.")).to_be_visible()


def test_the_last_page_returns_to_the_panel_by_itself_but_only_once(panel_link, page):
    page.route("**/panel?cc=*", lambda route: route.fulfill(body="The panel"))
    page.clock.install()
    begin(page, f"{panel_link}?pid=returns")
    rate(page, 1)
    expect(page.get_by_text("in a few seconds")).to_be_visible()
    page.clock.fast_forward("00:10")
    page.wait_for_url("**/panel?cc=DONE")
    page.go_back()
    expect(page.locator(".primary")).to_have_text("Return to the site that recruited you")
    expect(page.get_by_text("close this page")).to_have_count(0)
    page.clock.fast_forward("01:00")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Copy the code")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "DONE"


def test_withdrawing_on_the_last_page_stops_the_return_and_keeps_the_code(panel_link, page):
    page.clock.install()
    begin(page, f"{panel_link}?pid=stays")
    rate(page, 1)
    press(page, "Withdraw from the study")
    page.clock.fast_forward("01:00")
    press(page, "Erase my answers")
    see(page, "You have withdrawn")
    expect(page.locator("code")).to_have_text("DONE")


def test_an_old_browser_is_told_so_and_runs_no_module(link, page):
    page.add_init_script("delete AbortSignal.timeout")
    page.goto(link)
    expect(page.get_by_text("This browser is too old for the test")).to_be_visible()
    expect(page.locator("script[type=module]")).to_have_count(0)
