"""What listeners' devices and habits do to a test. Hardware that we lack is imitated."""

from playwright.sync_api import expect

from tests.support.player import await_trial, begin, choose, consent, pass_sound_check, press, see
from tests.support.studies import RATE, grid

NO_STORAGE = """
    for (const name of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, { get() { throw new Error("Blocked"); } });
    }"""
#: Counts the sounds that have ended, and pauses the test as sound number `pauseAt` starts.
WATCH_SOUNDS = """
    Object.assign(window, { started: 0, ended: 0 });
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () {
      window.source = this;
      this.addEventListener("ended", () => ended++);
      start.apply(this, arguments);
      if (++started === window.pauseAt) document.getElementById("pause").click();
    };"""


def answer(page, position):
    """What the server stored."""
    await_trial(page, position)
    with page.expect_response("**/answers/*") as reply:
        choose(page, "4")
    assert reply.value.ok
    return reply.value.request.post_data_json


def go_on(page):
    see(page, "Welcome back")
    press(page, "Continue")
    pass_sound_check(page)


def test_with_storage_blocked_a_listener_outlives_a_reload_and_is_warned_of_a_loss(link, page):
    page.add_init_script(NO_STORAGE)
    begin(page, link)
    answer(page, 1)
    page.reload()
    go_on(page)
    await_trial(page, 2)
    page.context.set_offline(True)
    choose(page, "4")
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    warning.value.dismiss()
    page.context.set_offline(False)
    see(page, "Thank you")


def test_the_back_button_and_a_newcomer_who_is_turned_away_cost_nobody_their_place(publish, page):
    link = publish("one-place", rows=grid()[:2], listeners=1)
    begin(page, link)
    answer(page, 1)
    page.go_back()
    page.go_forward()
    press(page, "I am a new listener")
    see(page, "All places are taken")
    later = page.context.new_page()
    later.goto(link)
    go_on(later)
    answer(later, 2)
    see(later, "Thank you")


def test_a_pause_holds_the_clip_and_a_second_tab_ends_the_pause_in_silence(link, page):
    page.add_init_script(WATCH_SOUNDS + "window.pauseAt = 2;")
    begin(page, link)
    page.wait_for_function("() => started === 2 && source.context.state === 'suspended'")
    page.wait_for_timeout(600)
    expect(page.locator(".choice:enabled")).to_have_count(0)
    press(page, "Continue")
    assert answer(page, 1)["plays"] == [1]

    press(page, "Pause")
    second = page.context.new_page()
    second.goto(link)
    press(second, "Continue")
    expect(page.get_by_role("heading", name="open in another tab")).to_be_focused()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert page.evaluate("source.context.state") == "suspended"


def test_sound_is_asked_for_as_playback_at_the_studys_rate_and_outlives_a_call(link, page):
    page.add_init_script(WATCH_SOUNDS + "navigator.audioSession = { type: 'auto' };")
    page.goto(link)
    consent(page)
    expect(page.get_by_role("button", name="I hear it clearly")).to_be_disabled()
    assert page.evaluate("[started, navigator.audioSession.type]") == [0, "playback"]
    pass_sound_check(page)
    await_trial(page, 1)
    assert page.evaluate("[source.context.sampleRate, source.buffer.sampleRate]") == [RATE, RATE]
    page.evaluate("source.context.suspend()")
    expect(page.locator("#notice")).to_contain_text("The sound is paused")
    answer(page, 1)
    await_trial(page, 2)
    expect(page.locator("#notice")).to_be_empty()


def test_answers_wait_out_bluetooth_latency_and_ignore_a_clock_that_is_set_back(link, page):
    page.add_init_script(WATCH_SOUNDS)
    page.clock.install(time="2030-01-02")
    page.goto(link)
    consent(page)
    press(page, "Play the chime")
    expect(page.get_by_role("button", name="I hear it clearly")).to_be_enabled()
    page.evaluate("Object.defineProperty(source.context, 'outputLatency', { value: 600 }) && 0")
    press(page, "I hear it clearly")
    page.wait_for_function("() => ended === 2")
    page.clock.fast_forward("05:00")
    expect(page.locator(".choice:disabled")).to_have_count(5)
    page.clock.fast_forward("05:00")
    await_trial(page, 1)
    page.clock.set_system_time("2030-01-01")
    assert answer(page, 1)["rt_ms"] >= 0
