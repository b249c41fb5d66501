"""From closing a study to its whole report, against a script of lme4, sureal and matplotlib.

uv run --with sureal python -m benchmarks.report

The study has the size of the Voice Conversion Challenge 2020's, and simulated listeners. The
script is handed the exported answers, while Earmark reads and screens them from its database.
"""

import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.stored import add_answers, write_rating_study
from benchmarks.timing import timed
from tests.support.installation import Installation

SIZES = {"systems": 62, "sentences": 80, "per_listener": 224}
LISTENERS = 119
SCRIPT = Path(__file__).parent / "peers" / "report_script.py"
INTERCEPTS = "answer ~ 0 + system + (1 | listener) + (1 | sentence)"
MODELS = {
    "with interactions": f"{INTERCEPTS} + (1 | listener:system) + (1 | stimulus)",
    "intercepts only": INTERCEPTS,
}


def main(installation):
    folder = installation.folder
    study = write_rating_study(folder, "study", listeners=LISTENERS, **SIZES)
    installation.run("load", study, "--open")
    add_answers(installation, "study", LISTENERS)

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
            f"{wall / ours[0]:.1f} times ({cpu / ours[1]:.1f} by CPU; target 2)"
        )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Installation(Path(folder), DATABASE_URL="", REDIS_URL="")) as installation,
    ):
        main(installation)
