"""From an answer to the next trial's sound at 300 ms of latency, and memory over 500 trials.

uv run python -m benchmarks.next_trial
"""

import gzip
import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from tests.support.installation import Installation
from tests.support.player import begin
from tests.support.studies import RATING, grid, write_study

TRIALS = 500
# Answers the moment that each trial unlocks, which is harder on prefetching than any person.
LISTENER = """
    window.waits = [];
    window.clips = [];
    let answeredAt = 0;
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (...at) {
      start.apply(this, at);
      clips.push(new WeakRef(this.buffer));
      const since = answeredAt;
      if (since) requestAnimationFrame(() => waits.push(performance.now() - since));
    };
    setInterval(() => {
      const choice = document.querySelector(".choice:enabled");
      if (choice) answeredAt = performance.now();
      choice?.click();
    }, 5);
"""


def take(installation, browser):
    page = browser.new_page()
    page.set_default_timeout(300_000)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    slow = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", slow)
    files = []
    page.on("response", lambda r: r.url.endswith((".js", ".css")) and files.append(r))
    page.add_init_script(LISTENER)
    begin(page, f"{installation.origin}/s/study/")
    for trials in (50, TRIALS):
        page.wait_for_function(f"() => waits.length >= {trials}", polling=100)
        page.request_gc()
        heap = devtools.send("Runtime.getHeapUsage")["usedSize"] / 1e6
        kept = page.evaluate("clips.filter((clip) => clip.deref()).length")
        print(f"After {trials} trials: script heap {heap:.2f} MB, {kept} heard clip(s) in memory")
        if trials == 50:
            size = sum(len(gzip.compress(response.body(), 6)) for response in files)
    waits = page.evaluate("waits")
    print(
        f"To the next trial's sound and first frame: median {median(waits):.0f} ms, "
        f"p99 {quantiles(waits, n=100)[-1]:.0f} ms, worst {max(waits):.0f} ms"
    )
    print(f"Script and style: {size / 1000:.1f} KB gzipped")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Installation(Path(folder))) as installation,
        sync_playwright() as playwright,
    ):
        rows = grid(system=list("abcdefghij"), sentence=[str(n) for n in range(51)])
        study = write_study(Path(folder, "study"), rows=rows, seconds=0.2, parts=[RATING])
        installation.run("load", study, "--open")
        installation.serve()
        take(installation, playwright.chromium.launch(executable_path=shutil.which("chromium")))
