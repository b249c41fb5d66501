"""The rating analysis against lme4, statsmodels' Tukey HSD and sureal, on simulated listeners.

Run: uv run --with sureal python benchmarks/rating_speed.py
Earmark's times run from a data frame to finished tables. Exits 1 if a target is missed.
"""

import contextlib
import io
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path
from time import process_time
from types import SimpleNamespace

import numpy as np
from simulated_ratings import complete, latin_square, rate
from statsmodels.stats.multicomp import pairwise_tukeyhsd
from sureal.dataset_reader import RawDatasetReader
from sureal.subjective_model import SubjectMLEModelProjectionSolver

from earmark_analysis import analyze

LME4 = """
suppressMessages(library(lme4))
arguments <- commandArgs(trailingOnly = TRUE)
ratings <- read.csv(arguments[1], colClasses = c(rep("factor", 3), "numeric"))
cat(min(replicate(2, sum(system.time(lmer(as.formula(arguments[2]), ratings))[1:2]))))
"""
INTERCEPTS = "answer ~ system + (1 | listener) + (1 | sentence)"
SAME_MODEL = INTERCEPTS + " + (1 | listener:system) + (1 | sentence:system)"


def seconds(work, repeats=2):
    """Processor time, which a busy machine disturbs less than it does the clock."""
    times = []
    for _ in range(repeats):
        start = process_time()
        work()
        times.append(process_time() - start)
    return min(times)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def tables(ratings, *names):
    report = analyze(ratings, paradigm="rating", keep="*")
    return [report.tables[name] for name in names]


def show(label, ours, theirs, target, unit="s"):
    ratio = theirs / ours
    print(f"  {label}: {theirs:.3f} {unit} against Earmark's {ours:.3f}, {ratio:.1f} times")
    return ratio >= target


def against_lme4(rng):
    ratings = rate(latin_square(500, systems=10, sentences=100), rng)
    print(f"Scores and comparisons, {len(ratings):,} ratings of 10 systems")
    ours = seconds(lambda: tables(ratings, "scores", "comparisons"))
    with tempfile.TemporaryDirectory() as folder:
        ratings.to_csv(file := Path(folder, "ratings.csv"), index=False)
        for label, formula in [("the same model", SAME_MODEL), ("intercepts only", INTERCEPTS)]:
            command = ["Rscript", "-e", LME4, file, formula]
            theirs = float(subprocess.run(command, check=True, capture_output=True).stdout)
            yield show(f"lme4, {label}", ours, theirs, 2)


def against_tukey(rng):
    ratings = rate(latin_square(120, systems=40, sentences=80), rng)
    print(f"All pairs of 40 systems, {len(ratings):,} ratings")
    ours = seconds(lambda: tables(ratings, "comparisons"))
    theirs = seconds(lambda: pairwise_tukeyhsd(ratings["answer"], ratings["system"]), 1)
    yield show("statsmodels' Tukey HSD", ours, theirs, 10)


def against_sureal(rng):
    ratings = rate(complete(500, systems=20, sentences=100).sample(100_000, random_state=0), rng)
    print(f"Bias and consistency, {len(ratings):,} ratings of 2,000 clips by 500 listeners")
    clips = [
        {"content_id": 0, "asset_id": index, "path": "", "os": clip.to_dict()}
        for index, (_, clip) in enumerate(
            ratings.set_index("listener").groupby(["system", "sentence"])["answer"]
        )
    ]
    source = {"content_id": 0, "content_name": "", "path": "source"}
    dataset = SimpleNamespace(ref_videos=[source], dis_videos=clips)

    def ours():
        return tables(ratings, "listener_bias")[0]

    def theirs():
        with contextlib.redirect_stdout(io.StringIO()):
            return SubjectMLEModelProjectionSolver(RawDatasetReader(dataset)).run_modeling()

    yield show("sureal's fast solver (projection)", seconds(ours, 5), seconds(theirs, 5), 10)
    yield show("its peak memory", peak_megabytes(ours), peak_megabytes(theirs), 5, "MB")
    rows, found = ours().astype({"listener": int}).sort_values("listener"), theirs()
    for name in ("bias", "inconsistency"):
        gap = np.abs(rows[name] - found[f"observer_{name}"]).max()
        print(f"  largest difference in {name}: {gap:.3f}")


def main():
    rng = np.random.default_rng(0)
    return int(not all([*against_lme4(rng), *against_tukey(rng), *against_sureal(rng)]))


if __name__ == "__main__":
    sys.exit(main())
