"""How well the comparison of groups aligns words, finds a changed word, and keeps quiet.

Run: uv run python -m benchmarks.group_comparison_accuracy FOLDER [SPLITS]
FOLDER has stimuli.csv, with 16 kHz recordings of one sentence, and their word times in words.csv.
"""

import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from earmark_analysis import compare_groups
from earmark_analysis.acoustics import comparison, recording
from earmark_analysis.tables.stimuli import read_stimuli
from tests.support.changed_speech import CHANGES, SLOWER, changed, grouped, onset_errors

WORDS = ("stella", "bring", "things")
#: Smoothing spreads an effect this far beyond its word, in seconds.
SPREAD = 0.2


def alignment(clips, words) -> bool:
    errors = 1000 * onset_errors(clips, words)
    print(
        f"Word onsets: median error {np.median(errors):.0f} ms, "
        f"{np.mean(errors > 100):.1%} over 100 ms ({len(errors)} onsets)"
    )
    return np.median(errors) <= 30


def detection(clips, words, folder, random) -> bool:
    found = []
    for parameter, (description, _, sign) in CHANGES.items():
        hits = strays = 0
        for word in WORDS * 2:
            spans = words[words["word"] == word].set_index("file")
            order = [clips[i] for i in random.permutation(len(clips))]
            half, rest = order[: len(clips) // 2], order[len(clips) // 2 :]
            half = [changed(clip, parameter, spans.loc[clip.file], folder) for clip in half]
            tables = compare_groups(grouped(half, rest), "group", ("a", "b")).tables
            (reference,) = tables["recordings"].query("reference").itertuples()
            start, end = spans.loc[reference.file, ["start_s", "end_s"]]
            if (parameter, reference.group) == ("tempo", "a"):
                end = start + SLOWER * (end - start)
            marked = tables["effects"].query("parameter == @parameter and p_adjusted < 0.05")
            inside = marked["time"].between(start, end)
            near = marked["time"].between(start - SPREAD, end + SPREAD)
            hits += (inside & (sign * marked["d"] > 0)).any()
            strays += not near.all()
        runs = 2 * len(WORDS)
        print(f"A word {description}: found in {hits} of {runs} runs; marks elsewhere in {strays}")
        found.append(hits / runs)
    return min(found) >= 0.8


def false_alarms(clips, first, second, splits, random) -> bool:
    alarms = 0
    for _ in range(splits):
        order = [clips[i] for i in random.permutation(len(clips))]
        stimuli = grouped(order[:first], order[first : first + second])
        alarms += len(compare_groups(stimuli, "group", ("a", "b")).tables["regions"]) > 0
    low, high = binomtest(alarms, splits).proportion_ci()
    print(
        f"Untouched, {first} against {second}: any mark in {alarms} of {splits} random splits "
        f"({alarms / splits:.1%}; 95% interval {low:.1%} to {high:.1%})",
        flush=True,
    )
    return low <= 0.05 <= high


def main() -> int:
    folder, splits = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 200
    clips, words = read_stimuli(folder / "stimuli.csv").clips, pd.read_csv(folder / "words.csv")
    random, half = np.random.default_rng(0), len(clips) // 2
    with TemporaryDirectory() as scratch:
        passed = [alignment(clips, words), detection(clips, words, Path(scratch), random)]
    # Every split is aligned and tested anew, but a file need only be measured once.
    measured = cache(lambda file, bandwidth: recording.measure(by_file[file], bandwidth))
    by_file = {clip.file: clip for clip in clips}
    with patch.object(comparison, "measure", lambda clip, band: measured(clip.file, band)):
        passed.append(false_alarms(clips, half, half, splits, random))
        passed.append(false_alarms(clips, 5, 20, splits // 2, random))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
