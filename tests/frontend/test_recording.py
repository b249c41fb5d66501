"""Recording in a real browser, whose microphone is fed from a file."""

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.support.installation import read_csv
from tests.support.player import begin, click, fits_a_phone, key, press, resume, see
from tests.support.studies import tone, write_study
from tests.support.touch import in_an_instant, spot

TURNS = [{"file": f"turn{n}.wav", "text": f"Line {n}."} for n in (1, 2)]
PART = {"name": "lines", "paradigm": "recording"}
UNSENT = """() => new Promise((resolve) => {
    indexedDB.open("earmark").onsuccess = ({target}) => {
      target.result.transaction("takes").objectStore("takes").count().onsuccess =
        (event) => resolve(event.target.result);
    };
})"""


@pytest.fixture(scope="module")
def server(new_installation, tmp_path_factory):
    server = new_installation(EARMARK_ANY_HOST="true")
    server.run(
        "load", write_study(tmp_path_factory.mktemp("a"), rows=TURNS, parts=[PART]), "--open"
    )
    server.serve()
    return server


@pytest.fixture(scope="module")
def browser_arguments(tmp_path_factory):
    voice = tmp_path_factory.mktemp("microphone") / "voice.wav"
    soundfile.write(voice, tone(1000, seconds=5, rate=48_000, peak=0.25), 48_000)
    return [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={voice}",
        "--host-resolver-rules=MAP lab.test 127.0.0.1",
    ]


def check_microphone(page):
    see(page, "This part records your voice")
    press(page, "Continue")
    see(page, "Check your microphone")
    page.wait_for_function("() => document.querySelector('meter').value > -20")
    press(page, "Continue")


def say(page, line, verdict="Recorded."):
    expect(page.locator(".shown")).to_have_text(line)
    expect(page.get_by_role("timer")).to_contain_text("Your turn in")
    expect(page.locator(".cue")).to_contain_text("Speak now")
    page.wait_for_timeout(700)
    key(page, "Enter")
    expect(page.locator(".cue")).to_contain_text(verdict)


def test_takes_arrive_unprocessed_through_a_retake_an_outage_and_a_reload(server, page):
    begin(page, f"{server.origin}/s/study/")
    page.route("**/takes/*", lambda route: route.abort())
    check_microphone(page)
    say(page, "Line 1.")
    key(page, "r")
    say(page, "Line 1.")
    assert fits_a_phone(page)
    key(page, "Enter")
    expect(page.locator("#notice")).to_contain_text("cannot be reached")
    assert page.evaluate(UNSENT) == 1

    resume(page)
    check_microphone(page)
    say(page, "Line 2.")
    press(page, "Hear it")
    press(page, "Keep it")
    see(page, "Saving your answers…")
    page.unroute("**/takes/*")
    see(page, "Thank you")
    assert page.evaluate(UNSENT) == 0

    takes = server.export("study") / "takes"
    rows = read_csv(takes / "stimuli.csv")
    assert [(r["text"], r["retakes"]) for r in rows] == [("Line 1.", "1"), ("Line 2.", "0")]
    for row in rows:
        samples, rate = soundfile.read(takes / row["file"])
        # Noise suppression would remove a steady tone, and gain control would change its level.
        assert rate >= 44_100
        assert len(samples) > rate / 2
        assert np.abs(np.fft.rfft(samples, rate)).argmax() == pytest.approx(1000, abs=5)
        assert np.percentile(np.abs(samples), 99) == pytest.approx(0.25, abs=0.005)

    server.run("export", "study", "--anonymous", "--out", takes.parent / "anonymous")
    assert not (takes.parent / "anonymous" / "takes").exists()


def test_a_refused_microphone_and_a_silent_or_clipped_take_are_explained(server, page):
    page.add_init_script("""
        const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        let asked = 0;
        navigator.mediaDevices.getUserMedia = (wanted) => asked++ ? ask(wanted) : Promise.reject();
        const source = AudioContext.prototype.createMediaStreamSource;
        AudioContext.prototype.createMediaStreamSource = function (stream) {
          window.knob = new GainNode(this, {gain: 0});
          return source.call(this, stream).connect(knob);
        };""")
    begin(page, f"{server.origin}/s/study/")
    press(page, "Continue")
    see(page, "The microphone cannot be used")
    press(page, "Continue")
    see(page, "Check your microphone")
    press(page, "Continue")
    say(page, "Line 1.", "We heard almost nothing")
    page.evaluate("knob.gain.value = 5")
    key(page, "Enter")
    say(page, "Line 1.", "too loud")


def test_a_double_click_on_stop_does_not_keep_the_take(server, page):
    page.clock.install()
    begin(page, f"{server.origin}/s/study/")
    check_microphone(page)
    stop, keep = (page.get_by_role("button", name=name) for name in ("Stop", "Keep it"))
    stop.wait_for()
    page.wait_for_timeout(700)
    with in_an_instant(page):
        click(stop)
        keep.wait_for()
        page.mouse.click(*spot(keep))
        page.keyboard.press("Enter")
        expect(page.locator(".cue")).to_contain_text("Recorded.")
        expect(keep).to_be_visible()
    press(page, "Keep it")
    expect(page.locator(".shown")).to_have_text("Line 2.")


def test_a_page_without_tls_says_why_before_anyone_joins(server, page):
    page.goto(f"http://lab.test:{server.port}/s/study/")
    see(page, "This link cannot use the microphone")
    expect(page.locator("#screen")).to_contain_text("https")
