"""A paid crowd in a real browser."""

from collections import Counter

from playwright.sync_api import expect

from tests.support.installation import read_csv
from tests.support.player import await_trial, begin, choose, press, see, sent
from tests.support.studies import RATING, grid, write_study

SQUARE = {"type": "latin-square", "condition": "system", "item": "sentence"}
ABOUT = {
    "name": "about",
    "paradigm": "questionnaire",
    "title": "About you",
    "questions": [
        {
            "name": "native",
            "question": "Native?",
            "choices": ["English", "Other"],
            "eligible": "English",
        },
        {"name": "age", "question": "Age", "min": 0},
        {"name": "also", "question": "Also?", "type": "multiple", "choices": ["German", "Finnish"]},
        {"name": "ease", "question": "Easy?", "left": "very easy", "right": "very difficult"},
        {"name": "remarks", "question": "Remarks", "optional": True},
    ],
}
CODES = {"finished": "DONE", "excluded": "POOR", "screened_out": "OUT", "withdrawn": "GONE"}


def describe_oneself(page, native):
    see(page, "About you")
    page.get_by_label(native, exact=True).check()
    page.get_by_label("Age").fill("31")
    page.get_by_label("1, very easy").check()
    press(page, "Continue")
    see(page, "About you")
    page.get_by_label("Finnish").check()
    sent(page, lambda: press(page, "Continue"))


def test_a_prolific_study_from_link_to_code_for_four_kinds_of_listener(server, page, tmp_path):
    rows = [
        *grid(system=["a", "b"], sentence=["1", "2"]),
        {"file": "p.wav", "role": "practice", "expected": "4"},
        {"file": "c.wav", "role": "check", "expected": "5"},
    ]
    parts = [ABOUT, RATING | {"design": SQUARE, "feedback": True}]
    keys = {"panel": "prolific", "completion": CODES, "screening": None, "listeners": 2}
    server.run("load", write_study(tmp_path, rows=rows, parts=parts, **keys), "--open")
    link = f"{server.origin}/s/study/"

    # The last page leaves for the panel by itself. A reply with no content leaves it in place.
    page.route("https://app.prolific.com/**", lambda route: route.fulfill(status=204))

    def arrive(who, native="English"):
        begin(page, f"{link}?PROLIFIC_PID={who}&STUDY_ID=x&SESSION_ID=session-{who}")
        describe_oneself(page, native)

    def rate(score, positions=(2, 3, 4, 5)):
        for position in positions:
            await_trial(page, position)
            expect(page.get_by_text("Practice")).to_have_count(int(position == 2))
            choose(page, score)
            if position == 2:
                expect(page.locator(".feedback")).to_contain_text("The expected answer was: 4")
                press(page, "Continue")

    def leave_with(code):
        expect(page.locator("code")).to_have_text(code)
        back = f"https://app.prolific.com/submissions/complete?cc={code}"
        expect(page.get_by_role("link")).to_have_attribute("href", back)

    page.goto(link)
    see(page, "Your participant id is missing")
    page.goto(f"{link}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}")
    expect(page.get_by_text("placeholder")).to_be_visible()

    arrive("careful")
    rate("5")
    leave_with("DONE")
    page.goto(f"{link}?PROLIFIC_PID=careful&STUDY_ID=y&SESSION_ID=again")
    expect(page.get_by_text("can be taken only once")).to_be_visible()
    expect(page.locator("code")).to_have_count(0)
    arrive("ineligible", "Other")
    leave_with("OUT")
    arrive("careless")
    rate("1")
    leave_with("POOR")
    arrive("leaver")
    rate("5", [2, 3])
    await_trial(page, 4)
    press(page, "Pause")
    press(page, "Report this clip as broken")
    expect(page.get_by_text("will see your report")).to_be_visible()
    press(page, "Withdraw from the study")
    press(page, "Erase my answers")
    see(page, "You have withdrawn")
    leave_with("GONE")
    arrive("replacement")
    rate("4")
    leave_with("DONE")

    out = server.export("study")
    assert [
        (row["participant"], row["state"], row["pay"], row["data_used"])
        for row in read_csv(out / "payments.csv")
    ] == [
        ("careful", "finished", "true", "true"),
        ("ineligible", "screened-out", "true", "false"),
        ("careless", "finished", "true", "false"),
        ("leaver", "withdrawn", "false", "false"),
        ("replacement", "finished", "true", "true"),
    ]
    careful = read_csv(out / "payments.csv")[0]
    assert (careful["SESSION_ID"], careful["other_ids"]) == ("session-careful", "y|again")
    answers = read_csv(out / "responses.csv")
    assert "leaver" not in {row["participant"] for row in answers}
    ratings = [row for row in answers if row["part"] == "mos"]
    analyzed = Counter(row["stimulus"] for row in ratings if row["analyzed"] == "true")
    assert analyzed == {row["file"]: 1 for row in rows[:4]}
    assert (answers[-1]["listener_age"], answers[-1]["listener_also"]) == ("31", "Finnish")


def test_a_clip_that_fails_to_load_is_explained_and_retried(server, page, tmp_path):
    server.run("load", write_study(tmp_path, slug="broken"), "--open")
    page.route("**/audio/**", lambda route: route.fulfill(body="not audio"))
    begin(page, f"{server.origin}/s/broken/")
    expect(page.locator("#notice")).to_contain_text("A clip could not be loaded")
    expect(page.locator(".choice")).to_have_count(0)
    page.unroute("**/audio/**")
    await_trial(page, 1)
    expect(page.locator("#notice")).to_be_empty()


def test_the_headphone_check_plays_its_turns_and_offers_a_retry(server, page, tmp_path):
    check = {"name": "phones", "paradigm": "headphone-check", "tests": "antiphase"}
    server.run("load", write_study(tmp_path, slug="phones", parts=[check, RATING]), "--open")
    # Plays each sound for a moment only, and notes what it would be over loudspeakers.
    page.add_init_script("""
        window.levels = [];
        const start = AudioBufferSourceNode.prototype.start;
        AudioBufferSourceNode.prototype.start = function () {
          const { buffer } = this;
          const ears = [0, buffer.numberOfChannels - 1].map((n) => buffer.getChannelData(n));
          const level = (mix) => ears[0].reduce((s, x, i) => s + (x + mix * ears[1][i]) ** 2, 0);
          levels.push({ headphones: level(0), loudspeakers: level(1) });
          start.call(this, 0, 0, 0.02);
        };""")
    begin(page, f"{server.origin}/s/phones/")
    attempts = {"Headphone check": "loudspeakers", "Let us try that again": "headphones"}
    for heading, over in attempts.items():
        see(page, heading)
        press(page, "Continue")
        expect(page.get_by_text("You will hear three tones")).to_be_visible()
        press(page, "Continue")
        for turn in range(1, 7):
            page.get_by_text(f"Turn {turn} of 6").wait_for()
            page.locator(".choice:enabled").first.wait_for()
            levels = [sound[over] for sound in page.evaluate("levels.slice(-3)")]
            choose(page, str(levels.index(min(levels)) + 1))
    await_trial(page, 3)
    see(page, "How good is the quality of the speech?")


def test_a_right_to_left_study_with_its_own_words(server, page, tmp_path):
    words = {"start": "ابدأ", "agree": "أوافق"}
    server.run("load", write_study(tmp_path, slug="rtl", language="ar", words=words), "--open")
    page.goto(f"{server.origin}/s/rtl/")
    page.get_by_label("أوافق").check()
    start, card = page.get_by_role("button", name="ابدأ"), page.locator("#screen").bounding_box()
    assert start.bounding_box()["x"] > card["x"] + card["width"] / 2
    expect(page.locator("html")).to_have_attribute("lang", "ar")
