"""Several scales, sliders, speeded answers and typed ones, in a real browser."""

import numpy as np
import soundfile
from playwright.sync_api import expect

from tests.support.installation import read_csv
from tests.support.player import await_trial, begin, fits_a_phone, key, press, resume, see
from tests.support.studies import RATE, grid, tone, write_study

ROWS = [row | {"text": "<b>Hello</b> there."} for row in grid()[:2]]

# Notes when each clip is due, and when each key is pressed, on the page's own clock.
STOPWATCH = """
    window.due = []; window.pressed = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when) {
      const {currentTime, baseLatency, outputLatency} = this.context;
      due.push(performance.now() + 1000 * (when - currentTime + baseLatency + outputLatency));
      start.call(this, when);
    };
    addEventListener("keydown", (event) => pressed.push(event.timeStamp), true);"""


def test_scales_sliders_and_transcripts_by_keyboard_alone(server, page, tmp_path):
    one = {"where": {"sentence": "s1"}, "paradigm": "rating"}
    parts = [
        one | {"name": "noise", "scales": "p835", "show_text": "text"},
        one | {"name": "fine", "slider": True},
        one | {"name": "both", "scales": ["naturalness", "similarity"], "slider": True},
        {"name": "words", "paradigm": "transcription"},
    ]
    server.run("load", write_study(tmp_path, slug="typed", rows=ROWS, parts=parts), "--open")
    begin(page, f"{server.origin}/s/typed/")
    await_trial(page, 1)
    expect(page.locator(".shown")).to_have_text("<b>Hello</b> there.")
    for name, following in [("5", "background"), ("1", "overall")]:
        key(page, name)
        expect(page.locator("legend:focus")).to_contain_text(following)
        expect(page.locator(".choice").last).to_be_enabled()
    assert fits_a_phone(page)
    key(page, "3")

    press(page, "Continue")
    slider, onward = page.get_by_role("slider"), page.get_by_role("button", name="Next")
    expect(slider).to_be_focused()
    expect(slider).to_have_attribute("aria-valuetext", "Not rated yet")
    expect(onward).to_be_disabled()
    key(page, "ArrowRight")
    expect(slider).to_have_attribute("aria-valuetext", "3.04 Fair")
    key(page, "Enter")

    press(page, "Continue")
    expect(slider.first).to_be_focused()
    assert fits_a_phone(page)
    key(page, "End")
    expect(onward).to_be_disabled()
    key(page, "Tab")
    key(page, "Home")
    key(page, "Enter")

    press(page, "Continue")
    expect(page.get_by_role("textbox")).to_be_focused()
    expect(page.locator(".clip")).to_be_disabled()
    assert fits_a_phone(page)
    key(page, "Enter")
    page.keyboard.type("hello r1")
    resume(page)
    expect(page.get_by_role("textbox")).to_be_focused()
    key(page, "Enter")
    expect(page.locator("#count")).to_have_text("5 of 5")
    press(page, "I understood nothing")
    see(page, "Thank you")

    rows = read_csv(server.export("typed") / "responses.csv")
    assert [(row["scale"], row["answer"]) for row in rows] == [
        ("signal", "5"), ("background", "1"), ("overall", "3"),
        ("", "3.04"), ("naturalness", "5.0"), ("similarity", "1.0"),
        ("", "hello r1"), ("", ""),
    ]  # fmt: skip
    assert (rows[0]["plays"], rows[-2]["plays"]) == ("3", "1")


def test_reaction_time_runs_from_the_audible_onset_until_the_deadline(server, page, tmp_path):
    part = {"name": "id", "paradigm": "classification", "labels": ["la", "ra"]}
    part |= {"response_keys": ["l", "r"], "timing": {"answer_from": "onset", "deadline_ms": 2500}}
    path = write_study(tmp_path, slug="speeded", rows=ROWS, parts=[part])
    for row in ROWS:
        soundfile.write(tmp_path / row["file"], np.r_[np.zeros(RATE // 2), tone(seconds=9)], RATE)
    server.run("load", path, "--open")
    page.add_init_script(STOPWATCH)
    begin(page, f"{server.origin}/s/speeded/")
    expect(page.get_by_text("You have 2.5 s for each answer.")).to_be_visible()
    expect(page.get_by_role("listitem")).to_have_text(["L: la", "R: ra"])
    key(page, "r")
    expect(page.locator(".choice:disabled")).to_have_count(2)
    key(page, "l")
    page.wait_for_function("() => document.querySelector('.choice:enabled')")
    page.wait_for_timeout(300)
    key(page, "r")
    see(page, "Time ran out")
    key(page, "l")
    see(page, "Thank you")

    answered, missed = read_csv(server.export("speeded") / "responses.csv")
    assert (answered["answer"], answered["missed"], answered["plays"]) == ("ra", "false", "1")
    assert (missed["answer"], missed["missed"], missed["rt_ms"]) == ("", "true", "")
    # The first sound was the chime. On a busy machine, the audio clock falls behind the page's.
    by_the_page = page.evaluate("pressed[2] - due[1]") - 500
    assert -200 < float(answered["rt_ms"]) - by_the_page < 50
