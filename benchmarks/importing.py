"""Importing 1,000 clips: `earmark load` against a plain script of soundfile and pyloudnorm.

uv run python -m benchmarks.importing
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speech import write_speech
from benchmarks.timing import timed
from tests.support.installation import Installation

CLIPS, RATE, SECONDS = 1000, 48_000, 4
PLAIN = """
import pathlib, sys, pyloudnorm, soundfile
for number, path in enumerate(sorted(pathlib.Path(sys.argv[1]).glob("*/*.wav"))):
    samples, rate = soundfile.read(path)
    level = pyloudnorm.Meter(rate).integrated_loudness(samples)
    samples = pyloudnorm.normalize.loudness(samples, level, -30)
    soundfile.write(f"{sys.argv[2]}/{number}.flac", samples, rate, "PCM_24")
"""
STUDY = """
slug: study
stimuli: {folder: audio, pattern: "{system}/{sentence}.wav"}
loudness: -30
parts: [{name: mos, paradigm: rating}]
"""


def write_clips(folder):
    rng = np.random.default_rng(1)
    for number in range(CLIPS):
        write_speech(folder / f"system{number % 20}" / f"{number // 20}.wav", SECONDS, RATE, rng)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_clips(folder / "audio")
        (folder / "study.yaml").write_text(STUDY)
        installation = Installation(folder, DATABASE_URL="")
        # Sets the home up, which happens once in its life.
        installation.run("close", "nothing", status=2)
        script = [sys.executable, "-c", PLAIN, folder / "audio", folder]
        plain = timed(lambda: subprocess.run(script, check=True))
        ours = timed(lambda: installation.run("load", folder / "study.yaml"))
        for kind, one, other in zip(("Wall", "CPU"), ours, plain, strict=True):
            print(f"{kind}: Earmark {one:.1f} s, the script {other:.1f} s: {other / one:.1f} times")
