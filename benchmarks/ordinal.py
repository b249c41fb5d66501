"""The ordinal model beside R's ordinal::clmm, with the same random effects, on 10,000 ratings.

    python -m benchmarks.ordinal [--ratings N] [--only TEXT]

Earmark's time runs from a data frame to the finished table, and R's is that of clmm() alone.
Exits 1 if log odds or standard errors differ by over 2%, or Earmark is not 10 times as fast.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.simulated_ratings import VARIANCES, complete, drawn, latin_square
from earmark_analysis import analyze

#: In squared log odds.
LATENT = {roles: 8 * variance for roles, variance in VARIANCES.items()}
#: The scale's steps are far from equal.
THRESHOLDS = (-3.5, -1.2, 0.2, 3)
CROSSED = "(1 | listener) + (1 | sentence) + (1 | listener:system) + (1 | sentence:system)"


def rate(trials, random, log_odds, thresholds=THRESHOLDS, variances=LATENT):
    """Ratings from 1 up that follow the model, with these `log_odds` for the systems."""
    opinion = np.take(log_odds, trials["system"]) + drawn(trials, random, variances)
    opinion += random.logistic(size=len(trials))
    return trials.assign(answer=1 + np.searchsorted(thresholds, opinion)).reset_index(drop=True)


def clmm(answers, formula, thresholds="flexible", rscript="Rscript"):
    with tempfile.TemporaryDirectory() as folder:
        answers.to_csv(file := Path(folder, "answers.csv"), index=False)
        command = [rscript, Path(__file__).with_name("clmm_fit.R"), file, formula, thresholds]
        fit = json.loads(subprocess.check_output(command, text=True))
    coefficients = np.array(fit["coefficients"])
    covariance = np.reshape(fit["covariance"], (len(coefficients), -1))
    return fit | {"coefficients": coefficients, "covariance": covariance}


def same_pairs(fit, pairs, systems):
    """clmm's log odds and standard errors for the rows of `pairs`, whose systems are numbers."""
    unit = np.eye(len(fit["coefficients"]))[-systems:]
    unit[0] = 0
    weights = unit[pairs["first"].astype(int)] - unit[pairs["second"].astype(int)]
    return weights @ fit["coefficients"], np.sqrt(np.diag(weights @ fit["covariance"] @ weights.T))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=10_000)
    parser.add_argument("--only", default="", help="the designs whose names hold this text")
    arguments = parser.parse_args()
    designs = {
        "complete, 5 systems, 20 sentences": complete(arguments.ratings // 100, 5, 20),
        "Latin square, 10 systems, 50 sentences": latin_square(arguments.ratings // 50, 10, 50),
    }
    missed = False
    for name, trials in designs.items():
        if arguments.only not in name:
            continue
        systems = trials["system"].nunique()
        ratings = rate(trials, np.random.default_rng(1), np.linspace(-2, 2, systems))
        start = process_time()
        ours = analyze(ratings, "rating", ordinal=True).tables["ordinal"]
        seconds = process_time() - start
        theirs = clmm(ratings, f"answer ~ system + {CROSSED}")
        log_odds, errors = same_pairs(theirs, ours, systems)
        gaps = [
            100 * np.abs(ours[c] / r - 1).max() for c, r in [("log_odds", log_odds), ("se", errors)]
        ]
        times = theirs["seconds"] / seconds
        print(
            f"{name}, {len(ratings):,} ratings: clmm {theirs['seconds']:.1f} s, Earmark "
            f"{seconds:.2f} s, {times:.0f} times as fast. Log odds differ by at most "
            f"{gaps[0]:.3f}%, and standard errors by {gaps[1]:.3f}%.",
            flush=True,
        )
        missed |= times < 10 or not max(gaps) <= 2
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
