"""To the first of ten MUSHRA trials on a throttled line, against downloading every WAV first.

uv run python -m benchmarks.first_trial FOLDER [--reference ref] [--mbit 10] [--long]

FOLDER holds real audio, and a stimuli.csv with `file`, `system` and `sentence`. Each trial's clips
are a system's sentences, joined. webMUSHRA downloads every WAV of a test before its first page, so
the baseline is that download alone, from a static server through the same throttle.
"""

import argparse
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import soundfile
import soxr
import yaml
from playwright.sync_api import sync_playwright

from tests.support.installation import Installation, read_csv
from tests.support.player import begin
from tests.support.waiting import free_port, wait_for

TRIALS, SECONDS, LATENCY_MS = 10, 10, 50
LONG_SECONDS, LONG_RATE = 600, 48_000
#: Times the page itself, from the press on Start to the first trial's clip buttons.
WATCH = """
    addEventListener("click", ({ target }) => {
      if (target.textContent === "Start") window.started = performance.now();
    }, true);
    new MutationObserver(() => {
      if (document.querySelector(".rating, .choice")) window.waited ??= performance.now() - started;
    }).observe(document, { childList: true, subtree: true });
"""
DOWNLOAD = """async (urls) => {
    const start = performance.now();
    const files = await Promise.all(urls.map(async (url) => (await fetch(url)).arrayBuffer()));
    return [(performance.now() - start) / 1000, files.reduce((n, file) => n + file.byteLength, 0)];
}"""
FIRST_STEP = """() => performance.getEntriesByType("resource").map(({ name }) => name)
    .filter((url) => /\\/audio\\/[^/]+\\/1-/.test(url))"""


def speech_by_system(folder):
    rows = sorted(read_csv(folder / "stimuli.csv"), key=lambda row: row["sentence"])
    speech = {}
    for row in rows:
        samples, rate = soundfile.read(folder / row["file"], dtype="float32", always_2d=True)
        speech.setdefault(row["system"], []).append(samples)
    return {system: np.concatenate(clips) for system, clips in speech.items()}, rate


def stretch(samples, first, frames):
    return samples.take(np.arange(first, first + frames), axis=0, mode="wrap")


def write_study(folder, clips, rate, part):
    """Of 16-bit WAV files, to be levelled."""
    for name, samples in clips.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / name, samples, rate, "PCM_16")
    stimuli = {"folder": ".", "pattern": "{system}/{sentence}.wav"}
    keys = {"slug": folder.name, "stimuli": stimuli, "loudness": -26, "parts": [part]}
    (folder / "study.yaml").write_text(yaml.safe_dump(keys))
    return folder / "study.yaml"


def throttled_page(browser, mbit):
    page = browser.new_page()
    page.set_default_timeout(600_000)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    line = {"latency": LATENCY_MS, "downloadThroughput": mbit * 1e6 / 8, "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", {"offline": False, **line})
    return page


def seconds_to_first_trial(page, link):
    page.add_init_script(WATCH)
    begin(page, link)
    return page.wait_for_function("() => window.waited", polling=200).json_value() / 1000


def first_trial(browser, link, mbit):
    """The seconds to it, and the bytes of each of its clips."""
    with closing(throttled_page(browser, mbit)) as page:
        waited = seconds_to_first_trial(page, link)
        urls = page.evaluate(FIRST_STEP)
        # Away from the player, which would go on fetching.
        page.goto(link.split("/s/")[0] + "/healthz")
        own, size = page.evaluate(DOWNLOAD, urls)
    print(
        f"  The first trial came {waited:.1f} s after Start, sound check included. Its "
        f"{len(urls)} clip(s), {size / 1e6:.1f} MB, download in {own:.1f} s: "
        f"{waited / own:.2f} times"
    )
    return waited, size / len(urls)


def every_wav(installation, browser, folder, names, mbit):
    port = free_port()
    command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-p", "HTTP/1.1", str(port)]
    with installation.log.open("a") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    installation.processes.append(server)
    wait_for(lambda: is_listening(port))
    with closing(throttled_page(browser, mbit)) as page:
        page.goto(f"http://127.0.0.1:{port}/")
        return page.evaluate(DOWNLOAD, names)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def mushra(installation, browser, asked):
    speech, rate = speech_by_system(asked.folder)
    clips = {
        f"{system}/{trial}.wav": stretch(samples, trial * rate, SECONDS * rate)
        for system, samples in speech.items()
        for trial in range(TRIALS)
    }
    part = {
        "name": "quality",
        "paradigm": "mushra",
        "design": {"type": "side-by-side", "condition": "system", "item": "sentence"},
        "reference": {"where": {"system": asked.reference}},
        "anchors": [3.5],
    }
    folder = installation.folder / "mushra"
    installation.run("load", write_study(folder, clips, rate, part), "--open")
    print(f"{TRIALS} MUSHRA trials of {len(speech)} systems, in clips of {SECONDS} s")
    waited, clip_bytes = first_trial(browser, f"{installation.origin}/s/mushra/", asked.mbit)
    seconds, size = every_wav(installation, browser, folder, list(clips), asked.mbit)
    print(f"  A clip, with its padding, has {clip_bytes * len(clips) / size:.2f} of a WAV's bytes")
    print(
        f"  Every WAV, {size / 1e6:.0f} MB, downloads in {seconds:.1f} s: Earmark is "
        f"{seconds / waited:.1f} times as quick"
    )


def long_clip(installation, browser, asked):
    speech, rate = speech_by_system(asked.folder)
    mono = soxr.resample(speech[asked.reference][:, 0], rate, LONG_RATE)
    # Each ear gets other words, so that FLAC cannot store one channel for both.
    ears = stretch(np.column_stack([mono, np.roll(mono, LONG_RATE)]), 0, LONG_SECONDS * LONG_RATE)
    part = {"name": "mos", "paradigm": "rating"}
    study = write_study(installation.folder / "long", {"a/1.wav": ears}, LONG_RATE, part)
    installation.run("load", study, "--open")
    print("A stereo clip of ten minutes, at 48 kHz")
    first_trial(browser, f"{installation.origin}/s/long/", asked.mbit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reference", default="ref", help="the system that is the reference")
    parser.add_argument("--mbit", type=float, default=10, help="the line's speed, in Mbit/s")
    parser.add_argument("--long", action="store_true", help="one ten-minute clip instead")
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Installation(Path(folder))) as installation,
        sync_playwright() as playwright,
    ):
        installation.serve()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print(f"At {asked.mbit:g} Mbit/s, with {LATENCY_MS} ms of latency")
        (long_clip if asked.long else mushra)(installation, browser, asked)
