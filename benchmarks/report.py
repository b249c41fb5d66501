"""From closing a study to its whole report, against a script of lme4, sureal and matplotlib.

uv run --with sureal python -m benchmarks.report

The study has the size of the Voice Conversion Challenge 2020's, and simulated listeners. The
script is handed the exported answers, while Earmark reads and screens them from its database.
Last, a server that has written a report before closes the study again, to time the findings.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.stored import add_answers, write_rating_study
from benchmarks.timing import timed
from tests.support.installation import Installation
from tests.support.waiting import wait_for

SIZES = {"systems": 62, "sentences": 80, "per_listener": 224}
LISTENERS = 119
SCRIPT = Path(__file__).parent / "peers" / "report_script.py"
REPORT_TAB = "/admin/studies/study/report/"
INTERCEPTS = "answer ~ 0 + system + (1 | listener) + (1 | sentence)"
MODELS = {
    "with interactions": f"{INTERCEPTS} + (1 | listener:system) + (1 | stimulus)",
    "intercepts only": INTERCEPTS,
}


def main(installation):
    folder = installation.folder
    # With a list to spare, so that it can reopen.
    study = write_rating_study(folder, "study", listeners=LISTENERS + 1, **SIZES)
    installation.run("load", study, "--open")
    _, installation.http.cookies = add_answers(installation, "study", LISTENERS)

    def close_and_export():
        installation.run("close", "study")
        installation.run("export", "study", "--out", "ours")

    ours = timed(close_and_export)
    assert (folder / "ours" / "report.pdf").exists()
    print(f"{LISTENERS * SIZES['per_listener']:,} ratings of {SIZES['systems']} systems")
    print(f"  earmark close, then export: {ours[0]:.1f} s ({ours[1]:.1f} s of CPU)", flush=True)
    for name, formula in MODELS.items():
        command = [sys.executable, SCRIPT, folder / "ours/responses.csv", folder / name, formula]
        wall, cpu = timed(lambda c=command: subprocess.run(c, check=True, stdout=subprocess.PIPE))
        print(
            f"  the script, {name}: {wall:.1f} s ({cpu:.1f} s of CPU): Earmark "
            f"{wall / ours[0]:.1f} times ({cpu / ours[1]:.1f} by CPU; target 3)"
        )
    installation.serve()
    findings, whole = [in_the_admin(installation) for _ in range(2)][-1]
    print(f"  in the admin: findings in {findings:.1f} s, and the whole report in {whole:.1f} s")


def in_the_admin(installation):
    """Seconds from closing until the Report tab has a figure, and until it has the files."""
    installation.run("reopen", "study")
    installation.run("close", "study")
    start, seconds = time.perf_counter(), []
    for shown in ("<picture", "report.pdf"):
        wait_for(lambda shown=shown: shown in installation.http.get(REPORT_TAB).text, 300)
        seconds.append(time.perf_counter() - start)
    return seconds


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Installation(Path(folder), DATABASE_URL="", REDIS_URL="")) as installation,
    ):
        main(installation)
