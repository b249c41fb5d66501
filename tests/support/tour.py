"""A study with every kind of step, and a listener who takes it by Tab, Enter, Space and arrows."""

from playwright.sync_api import expect

from tests.support.player import skip_guard
from tests.support.studies import grid

MOST_TABS = 40
FAKE_MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
#: Plays each sound for a moment only, or for ever while `window.stalled`. MUSHRA would notice.
BRIEF_SOUNDS = """
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function () {
      if (document.querySelector(".mushra")) start.apply(this, arguments);
      else start.call(this, window.stalled ? 1e6 : 0, 0, 0.02);
    };"""

ROWS = [
    *(row | {"text": "Hello there."} for row in grid(system=["a", "b"], sentence=["1"])),
    {"file": "example.wav", "role": "example", "expected": "greeting"},
]
_ONE = {"where": {"system": "a"}}
_CROSSED = {"condition": "system", "item": "sentence"}
_PAIR = {"design": {"type": "all-pairs", "items": "same", "self_pairs": False, **_CROSSED}}
_LABELS = {"labels": {"greeting": "Saying hello", "thanks": ""}}
_QUESTIONS = [
    {"name": "native", "question": "Native?", "choices": ["Yes", "No"]},
    {"name": "age", "question": "Age", "min": 0},
    {"name": "also", "question": "Also?", "type": "multiple", "choices": ["German", "Finnish"]},
    {"name": "ease", "question": "Easy?", "left": "very easy", "right": "very difficult"},
    {"name": "remarks", "question": "Remarks", "optional": True},
]
_PRACTICE = {"practice": [{"files": ["b-1.wav"], "expected": "4"}], "feedback": True}
_FOLLOW_UP = {"when": "several", "question": "How?", "labels": ["in turn", "at once"]}

GO = ("#screen .primary:enabled", "Enter")
CHOOSE = ("#screen .choices:not(:has(~ .choices)) .choice:enabled", "Enter")
_SLIDE = ("[type=range].untouched:enabled", "ArrowRight")
_RATE_VERSION = [
    (".rating:not(.rated) .clip", "Enter"),
    (".rating:not(.rated) input:enabled", "ArrowRight"),
]

#: Each part, and the listener's moves in it: a control to reach, and the key to press there.
STOPS = [
    ({"paradigm": "text", "text": "# Read\n- this [link](https://example.org)\n- **well**"}, [GO]),
    (
        {"paradigm": "questionnaire", "questions": _QUESTIONS},
        [
            ("[name=native]", "Space"),
            ("[type=number]", "7"),
            ("[name=also]", "Space"),
            ("[name=ease]", "Space"),
            GO,
        ],
    ),
    (
        {"paradigm": "rating", "scale": "naturalness", "replays": 2, **_ONE, **_PRACTICE},
        [GO, CHOOSE, GO, (".clip:enabled", "Enter"), CHOOSE],
    ),
    ({"paradigm": "rating", "scale": list(range(11)), **_ONE}, [GO, CHOOSE]),
    ({"paradigm": "rating", "scales": "p835", "show_text": "text", **_ONE}, [GO, *[CHOOSE] * 3]),
    (
        {"paradigm": "rating", "scales": ["naturalness", "degradation"], "slider": True, **_ONE},
        [GO, _SLIDE, _SLIDE, GO],
    ),
    ({"paradigm": "same-different", "confidence": 7, **_PAIR}, [GO, CHOOSE, CHOOSE]),
    (
        {"paradigm": "classification", **_LABELS, **_ONE},
        [GO, (".example:enabled", "Enter"), CHOOSE],
    ),
    (
        {"paradigm": "classification", "timing": {"deadline_ms": 100}, **_LABELS, **_ONE},
        [GO, GO],
    ),
    (
        {"paradigm": "tagging", "follow_up": _FOLLOW_UP, **_LABELS, **_ONE},
        [GO, *[("[aria-checked=false]:enabled", "Space")] * 2, GO, CHOOSE],
    ),
    ({"paradigm": "preference", "tie": True, **_PAIR}, [GO, CHOOSE]),
    ({"paradigm": "preference", "graded": True, **_PAIR}, [GO, CHOOSE]),
    ({"paradigm": "abx", **_PAIR}, [GO, CHOOSE]),
    (
        {
            "paradigm": "mushra",
            "design": {"type": "side-by-side", **_CROSSED},
            "reference": {"where": {"system": "a"}},
        },
        [GO, (".mushra:not(:has(.playing)) .loop", "Enter"), *_RATE_VERSION * 2, GO],
    ),
    (
        {"paradigm": "best-worst", "design": {"type": "side-by-side", **_CROSSED}},
        [GO, ("[data-key='1']:enabled", "Enter"), ("[data-key=S]", "Space"), GO],
    ),
    ({"paradigm": "word-marking", **_ONE}, [GO, (".words input", "Space"), GO]),
    ({"paradigm": "transcription", **_ONE}, [GO, ("[type=text]:enabled", "a"), GO]),
    (
        {"paradigm": "recording", **_ONE},
        [GO, GO, GO, GO, (".takes .clip + button", "Enter")],
    ),
    (
        {"paradigm": "headphone-check", "tests": "huggins", "attempts": 1},
        [GO, (".clip", "Enter"), GO, *[CHOOSE] * 6],
    ),
]
PARTS = [{"name": f"part-{number}"} | part for number, (part, _) in enumerate(STOPS)]

CONSENT = [("[type=checkbox]", "Space"), GO]
SOUND_CHECK = [(".clip", "Enter"), GO]
PAUSE = [("#pause", "Enter"), ("dialog .primary", "Enter")]


def operate(page, selector, key):
    control = page.locator(selector).first
    for _ in range(MOST_TABS):
        if control.evaluate("(control) => control === document.activeElement"):
            break
        page.keyboard.press("Tab")
    expect(control, f"Tab never reaches {selector}").to_be_focused()
    pressed = control.element_handle()
    skip_guard(page)
    page.keyboard.press(key)
    if (selector, key) == GO:
        page.wait_for_function("(go) => !go.isConnected || go.disabled", arg=pressed)


def tour(page, link):
    """Stops before every move, with the name of the place, for the caller to look at it."""
    page.add_init_script(BRIEF_SOUNDS)
    page.goto(link)
    stages = [("arrival", CONSENT + SOUND_CHECK + PAUSE)]
    stages += [(part["paradigm"], moves) for part, moves in STOPS]
    for name, moves in stages:
        for selector, key in moves:
            page.locator(selector).first.wait_for()
            yield name
            operate(page, selector, key)
    page.locator("#top").wait_for(state="hidden")
    yield "end"
