"""The main flow in Firefox and WebKit, and what their decoders make of the clips."""

import io

import numpy as np
import pytest
import soundfile
from selenium.webdriver import ActionChains, Keys

from earmark_experiments.protocol.sounds.disguise import (
    HEAD_BYTES,
    Copy,
    Lengthened,
    with_faint_noise,
)
from earmark_experiments.protocol.sounds.flac import encode
from earmark_experiments.protocol.sounds.padding import padded
from earmark_experiments.protocol.study.sources import LEAST_RATE, MOST_RATE
from tests.support import browsers
from tests.support.installation import read_csv
from tests.support.studies import RATING, grid
from tests.support.waiting import wait_for

# Selenium's WebKit driver calls its own deprecated interface.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")

ONE = {"where": {"system": "a"}}
CROSSED = {"condition": "system", "item": "sentence"}
PAIR = {"design": {"type": "all-pairs", "items": "same", "self_pairs": False, **CROSSED}}
PARTS = [
    RATING | ONE,
    {"name": "voices", "paradigm": "same-different", "confidence": 3} | PAIR,
    {"name": "accent", "paradigm": "classification", "labels": ["US", "UK"]} | ONE,
    {"name": "acts", "paradigm": "tagging", "labels": ["greeting", "thanks"]} | ONE,
    RATING | ONE | {"name": "fine", "slider": True},
]
DECODE = """
    const [bytes, sampleRate, done] = arguments;
    const context = new AudioContext({ sampleRate });
    context.decodeAudioData(new Uint8Array(bytes).buffer).then(
      (clip) => [...Array(clip.numberOfChannels).keys()].map((n) => [...clip.getChannelData(n)]),
      String,
    ).then(done).then(() => context.close());"""


@pytest.fixture(scope="module")
def link(publish):
    rows = grid(system=["a", "b"], sentence=["1"])
    return publish("engines", rows=rows, parts=PARTS, completion={"finished": "C1A2"})


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def driver(request):
    with getattr(browsers, request.param)() as driver:
        driver.set_script_timeout(90)
        yield driver


def test_four_paradigms_from_consent_to_thanks_through_a_pause_and_a_reload(driver, link, site):
    def find(xpath):
        ready = f"//main[not(contains(@class, 'guarded'))]{xpath}"
        return wait_for(lambda: driver.find_elements("xpath", ready))[0]

    def press(name):
        find(f"//button[not(@disabled)][.='{name}']").click()

    def keys(*keys):
        find("//fieldset[not(@disabled)]/button")
        ActionChains(driver).send_keys(*keys).perform()

    def check_sound():
        press("Play the chime")
        press("I hear it clearly")

    driver.get(f"{link}?participant={driver.name}")
    if driver.name == "firefox":
        assert (
            driver.execute_script("return navigator.getAutoplayPolicy('audiocontext')") != "allowed"
        )
    find("//input").click()
    press("Start")
    check_sound()
    keys("4")
    press("Continue")
    press("Pause")
    find("//dialog[@open]/button[.='Continue']").click()
    keys("2")
    keys("3")
    find("//h1[.='Next part']")
    driver.refresh()
    press("Continue")
    check_sound()
    find("//fieldset[not(@disabled)]/button[.='UK']").click()
    press("Continue")
    keys("1", "2", Keys.ENTER)
    press("Continue")
    track = find("//fieldset[not(@disabled)]/span[@class='track']")
    # Away from the hidden thumb, and past the end.
    drag = ActionChains(driver).move_to_element_with_offset(track, 60, 0).click_and_hold()
    drag.move_to_element_with_offset(track, track.size["width"] // 2 - 2, 0).release().perform()
    press("Next")
    assert find("//code").text == "C1A2"

    rows = read_csv(site.export("engines") / "responses.csv")
    assert [
        (row["answer"], row["confidence"]) for row in rows if row["participant"] == driver.name
    ] == [("4", ""), ("different", "3"), ("UK", ""), ("greeting|thanks", ""), ("5.0", "")]


@pytest.mark.parametrize(
    ("rate", "channels"), [(LEAST_RATE, 1), (22_050, 1), (44_100, 2), (MOST_RATE, 2)]
)
@pytest.mark.parametrize("bits", [16, 24])
def test_every_one_of_a_clips_bits_is_decoded(driver, link, rate, channels, bits):
    noise = np.random.default_rng(0).uniform(-1, 1, (3001, channels)).astype(np.float32)
    flac = encode(noise, rate, bits)
    stored, _ = soundfile.read(io.BytesIO(flac), always_2d=True)
    driver.get(link)
    longer = b"".join(padded(lambda start: iter([flac[start:]]), len(flac), len(flac) + 1000))
    for file in (flac, longer):
        decoded = np.transpose(driver.execute_async_script(DECODE, list(file), rate))
        assert decoded.shape == stored.shape, decoded
        assert np.abs(decoded - stored).max() < 2 ** (1 - bits)


@pytest.mark.parametrize(("rate", "channels", "bits"), [(11_025, 1, 16), (48_000, 2, 24)])
def test_the_silence_that_disguises_a_repeat_is_decoded(driver, link, rate, channels, bits):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (8000, channels)).astype(np.float32)
    short, long = (with_faint_noise(encode(one, rate, bits)) for one in (noise[:2000], noise))
    copies = [Copy(len(flac), flac[:HEAD_BYTES]) for flac in (short, long)]
    file = b"".join(Lengthened(copies[0], copies).chunks_from(lambda at: iter([short[at:]]), 0))
    driver.get(link)
    decoded = np.transpose(driver.execute_async_script(DECODE, list(file), rate))
    assert len(decoded) > len(noise), decoded
    noise[2000:] = 0
    assert np.abs(decoded[: len(noise)] - noise).max() < 2**-13
