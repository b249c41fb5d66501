"""What share of a fixed test's listeners `stop_early` needs, at equal power.

    python -m benchmarks.stopping_replay vcc2020-naturalness.csv.gz square|real

Each test draws two systems of one task of the Voice Conversion Challenge 2020, and goes through
the analysis that a study's looks use. Its ratings are one of:

square  Simulated in a Latin square of 60 sentences, with the pair's real difference and with the
        variances of the whole data set. The margin is 0.3.
real    The pair's real ratings, from the 119 listeners in a random order, each once. They have 5
        sentences, with which no number of listeners finds 0.3 reliably, so the margin is 0.5. The
        pool is small and the clips never change, so these vary less than new tests would.

1. The two systems are shifted to differ by the margin. The fixed test gets the fewest listeners
   that find this 80% of the time, and the test that may stop gets the least maximum that finds it
   at least as often.
2. Both are then run on the real differences. Exits 1 if stopping needs over half the listeners.

False alarms are measured by benchmarks/calibration.py.
"""

import argparse
import math
import sys
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.simulated_ratings import drawn, latin_square
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.reports.interim import look_at
from earmark_analysis.reports.planned import SHOWN, UNDECIDED
from earmark_analysis.statistics.mixed_model.fit import fit_mixed_model

#: The source speakers' own recordings. The target speakers' are `ref`, which is in neither task.
NATURAL = "team34"
POWER, LOOKS, POOL = 0.8, 4, 119
#: The listeners of a balanced set, with two systems.
SET = 2
#: The columns that each of the model's random effects belongs to.
EFFECTS = {
    "listener": ("listener",),
    "listener × system": ("listener", "system"),
    "sentence": ("sentence",),
    "sentence × system": ("sentence", "system"),
    "clip": ("sentence", "system"),
}


@dataclass(frozen=True)
class Test:
    """The ratings of the systems 0 and 1. Listeners are numbered in the order of their arrival."""

    ratings: pd.DataFrame
    gap: float
    margin: float

    def at_the_margin(self):
        shift = (self.ratings["system"] == 0) * (self.margin - self.gap)
        return replace(self, ratings=self.ratings.assign(answer=self.ratings["answer"] + shift))

    def _first(self, listeners):
        options = {"planned": "0 vs 1", "margin": self.margin, "scale": (-10, 20)}
        return load_part(self.ratings.query(f"listener < {listeners}"), "rating", None, options)

    def fixed(self, listeners):
        return self._first(listeners).tables()["planned"]()["verdict"].item()

    def stopping(self, most):
        """The listeners with whom it ends, and its verdict there."""
        shares = ()
        for look in range(1, LOOKS + 1):
            listeners = SET * math.ceil(most * look / LOOKS / SET)
            share, rows = look_at(self._first(listeners), shares, listeners / most)
            shares = tuple(dict.fromkeys([*shares, share]))
            if rows["settled"].item():
                break
        return listeners, rows["verdict"].item()


def pairs_of(answers, count, rng):
    """The ratings of two systems of one task, and the difference between their means."""
    systems = dict(list(answers.groupby("system")))
    tasks = ([name for name in systems if name.endswith(task)] for task in ("_intra", "_cross"))
    pairs = [pair for names in tasks for pair in combinations(names, 2)]
    for index in rng.choice(len(pairs), count, replace=count > len(pairs)):
        a, b = (systems[name] for name in pairs[index])
        both = pd.concat([a.assign(system=0), b.assign(system=1)], ignore_index=True)
        yield both, a["answer"].mean() - b["answer"].mean()


def real(answers, count, rng):
    for both, gap in pairs_of(answers, count, rng):
        order = rng.permutation(both["listener"].unique())
        yield Test(both.assign(listener=pd.Categorical(both["listener"], order).codes), gap, 0.5)


def square(answers, count, rng):
    # Each listener hears a sentence once, so the model's other variances act as residual ones.
    trials, variances, residual = latin_square(POOL, 2, 60), Counter(), 0
    for name, variance in fit_mixed_model(answers).variances.items():
        if name in EFFECTS:
            variances[EFFECTS[name]] += variance
        else:
            residual += variance
    for _, gap in pairs_of(answers, count, rng):
        noise = drawn(trials, rng, variances) + rng.normal(0, residual**0.5, len(trials))
        yield Test(trials.assign(answer=noise + gap * (trials["system"] == 0)), gap, 0.3)


def equal_power(tests, least, step):
    """The listeners of the fixed test, and the most of the test that may stop."""
    shifted = [test.at_the_margin() for test in tests]

    def fewest(name, start, wanted, verdict):
        for listeners in range(start, POOL + 1, step):
            power = np.mean([verdict(test, listeners) == SHOWN for test in shifted])
            print(f"  {name} {listeners}: {power:.1%}", flush=True)
            if power >= wanted:
                return listeners, power
        sys.exit("The pool has too few listeners for that power.")

    print(f"Power for a difference of {tests[0].margin}, by listeners")
    size, power = fewest("fixed,", least, POWER, Test.fixed)
    most, _ = fewest("stopping, at most", size, power, lambda test, n: test.stopping(n)[1])
    return size, most


def compare(tests, size, most):
    rows = pd.DataFrame([test.stopping(most) for test in tests], columns=["used", "verdict"])
    rows["fixed"] = [test.fixed(size) for test in tests]
    rows["share"] = rows["used"] / size
    margins = np.array([abs(test.gap) / test.margin for test in tests])
    print(f"Share of the fixed test's {size} listeners, with at most {most}")
    for name, own in {
        "all pairs": rows,
        "within the margin": rows[margins < 1],
        "up to twice the margin apart": rows[(margins >= 1) & (margins < 2)],
        "further apart": rows[margins >= 2],
    }.items():
        print(
            f"  {name} ({len(own)}): {own['share'].mean():.1%} ± {1.96 * own['share'].sem():.1%}. "
            f"Shown to differ: {(own['verdict'] == SHOWN).mean():.1%}, "
            f"fixed {(own['fixed'] == SHOWN).mean():.1%}. "
            f"Settled: {(own['verdict'] != UNDECIDED).mean():.1%}, "
            f"fixed {(own['fixed'] != UNDECIDED).mean():.1%}"
        )
    print("Tests by the listeners used:", rows["used"].value_counts().sort_index().to_dict())
    return rows["share"].mean()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("answers", type=Path, help="vcc2020-naturalness.csv.gz")
    parser.add_argument("ratings", choices=["square", "real"])
    parser.add_argument("--tests", type=int, default=200)
    parser.add_argument("--least", type=int, default=8, help="the first size that step 1 tries")
    parser.add_argument("--sizes", type=int, nargs=2, help="those that step 1 found, to skip it")
    asked = parser.parse_args()
    answers = pd.read_csv(asked.answers)
    answers = answers[~answers["system"].str.startswith(NATURAL)]
    make, step = (square, SET) if asked.ratings == "square" else (real, 2 * SET)
    tests = list(make(answers, asked.tests, np.random.default_rng(0)))
    print(f"Pairs are a median of {np.median([abs(test.gap) for test in tests]):.2f} points apart")
    size, most = asked.sizes or equal_power(tests, asked.least, step)
    sys.exit(bool(compare(tests, size, most) > 0.5))


if __name__ == "__main__":
    main()
