"""What share of a fixed test's listeners `stop_early` needs, at equal power.

    python -m benchmarks.stopping_replay vcc2020-naturalness.csv.gz square|real

A panel is a growing number of listeners who rate two equal systems. Its ratings are one of:

square  Simulated in a Latin square of 60 sentences, with the variances of the Voice Conversion
        Challenge 2020.
real    The real ratings of two of its systems, less their difference, from its 119 listeners in a
        random order. They have 5 sentences. The pool is small and the clips never change, so these
        vary less than new tests would.

Adding to one system's ratings moves the difference and nothing else. So each panel goes through
the report's analysis once at each size, and then serves every difference and both kinds of test.

1. For each size of fixed test, the margin is the difference that it finds 80% of the time.
2. The test that may stop gets the maximum at which it finds that difference as often. Both come
   from curves through the power at neighboring sizes. A maximum between two whole sets stands for
   a mix of the two.
3. Both are run on the differences of all the challenge's pairs of systems within a task.

Exits 1 if stopping needs over half the listeners at any size. benchmarks/calibration.py measures
false alarms.
"""

import argparse
import math
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial
from scipy.optimize import brentq
from scipy.special import ndtr, stdtrit

from benchmarks.simulated_ratings import drawn, latin_square
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.reports.interim import shrinking
from earmark_analysis.reports.planned import Planned
from earmark_analysis.scoring.shares import LOOKS, next_share
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.mixed_model.fit import fit_mixed_model
from earmark_analysis.statistics.spending import boundaries

#: The source speakers' own recordings. The target speakers' are `ref`, which is in neither task.
NATURAL = "team34"
FIXED_SIZES, POWER = (12, 16, 20, 30, 40), 0.8
#: The listeners of a balanced set, with two systems, and the most that a panel has.
SET, MOST = 2, 60
#: The curves of power go through the sizes between these multiples of the fixed test's.
NEIGHBORS = (0.8, 1.5)
#: Power at a difference is the mean at these multiples of it, which smooths a count of panels.
AROUND = np.linspace(0.85, 1.15, 7)
OPTIONS = {"planned": "0 vs 1", "scale": (-10, 20)}
#: The columns that each of the model's random effects belongs to.
EFFECTS = {
    "listener": ("listener",),
    "listener × system": ("listener", "system"),
    "sentence": ("sentence",),
    "sentence × system": ("sentence", "system"),
    "clip": ("sentence", "system"),
}


def pairs_of(answers):
    systems = dict(list(answers.groupby("system")))
    tasks = ([name for name in systems if name.endswith(task)] for task in ("_intra", "_cross"))
    return [(systems[a], systems[b]) for names in tasks for a, b in combinations(names, 2)]


def gap_of(a, b):
    return a["answer"].mean() - b["answer"].mean()


def real(answers, count, rng):
    pairs = pairs_of(answers)
    for a, b in (pairs[index] for index in rng.integers(len(pairs), size=count)):
        level = a.assign(system=0, answer=a["answer"] - gap_of(a, b))
        both = pd.concat([level, b.assign(system=1)], ignore_index=True)
        order = rng.permutation(both["listener"].unique())
        yield both.assign(listener=pd.Categorical(both["listener"], order).codes)


def square(answers, count, rng):
    # Each listener hears a sentence once, so the model's other variances act as residual ones.
    trials, variances, residual = latin_square(MOST, 2, 60), Counter(), 0
    for name, variance in fit_mixed_model(answers).variances.items():
        if name in EFFECTS:
            variances[EFFECTS[name]] += variance
        else:
            residual += variance
    for _ in range(count):
        noise = rng.normal(0, residual**0.5, len(trials))
        yield trials.assign(answer=drawn(trials, rng, variances) + noise)


def looks_up_to(most):
    return sorted({SET * math.ceil(most * look / LOOKS / SET) for look in range(1, LOOKS + 1)})


def analyzed(panel, most=MOST):
    """By the number of listeners: the difference, its se and df, and how much of it shrinks."""
    whole = load_part(panel, "rating", None, OPTIONS).whole
    arrival, found = whole.answers["listener"].astype(int), np.full((most + 1, 4), np.nan)
    for listeners in range(2 * SET, most + 1, SET):
        first = whole.on(whole.answers[arrival < listeners])
        found[listeners, :3] = Planned(first).tested()[["difference", "se", "df"]].iloc[0]
        # Only a look before the last needs it, and only if it can test anything.
        if listeners <= looks_up_to(most)[-2] and not np.isnan(found[listeners, 1]):
            found[listeners, 3] = shrinking([first])
    return found


def with_known_variances(fits):
    """As if no test had to estimate them."""
    known = fits.copy()
    known[..., 1], known[..., 2] = pd.DataFrame(fits[..., 1] ** 2).mean() ** 0.5, np.inf
    known[..., 3] = pd.DataFrame(fits[..., 3]).mean()
    return known


class Rule(NamedTuple):
    """A test's looks. The arrays are panels by looks."""

    listeners: list[int]
    error: np.ndarray
    #: How far a difference must lie from zero to be shown, and inside a margin to rule it out.
    to_show: np.ndarray
    to_rule_out: np.ndarray

    @classmethod
    def of(cls, fits, listeners):
        error, se, df, shrinks = np.moveaxis(fits[:, listeners], 2, 0)
        kinds, kind = np.unique(np.nan_to_num(shrinks, nan=1), axis=0, return_inverse=True)
        z = np.array([_boundaries(own, listeners) for own in kinds])[kind]
        return cls(listeners, error, *(-se * stdtrit(df, ndtr(-z[:, side])) for side in (0, 1)))

    def run(self, gaps, margin):
        """Panels by gaps: the listeners used, whether it was shown, and whether it was settled."""
        seen = np.abs(self.error[:, None] + gaps[:, None])
        shown = seen > self.to_show[:, None]
        settled = shown | (seen < margin - self.to_rule_out[:, None])
        last = np.where(settled.any(axis=2), settled.argmax(axis=2), len(self.listeners) - 1)
        shown = np.take_along_axis(shown, last[..., None], 2)[..., 0]
        return np.array([np.take(self.listeners, last), shown, settled.any(axis=2)])

    def power(self, margin, weights):
        return weights @ self.run(either_way(margin * AROUND), margin)[1].mean(axis=1)


def _boundaries(shrinks, listeners):
    shares = []
    for fraction, so_far in zip(shrinks, listeners, strict=True):
        shares.append(next_share(shares, fraction, so_far / listeners[-1]))
    distinct, look = np.unique(shares, return_inverse=True)
    # A margin's tests are one-sided.
    return [boundaries(distinct, alpha)[look] for alpha in (ALPHA, 2 * ALPHA)]


def either_way(gaps):
    return np.concatenate([gaps, -gaps])


class Comparison:
    """A fixed test of `size`, and the test that may stop and has its power."""

    def __init__(self, fits, size):
        low, high = (size * times for times in NEIGHBORS)
        self.size, self.sizes = size, [n for n in range(SET, MOST + 1, SET) if low <= n <= high]
        self.fixed = {n: Rule.of(fits, [n]) for n in self.sizes}
        self.stopping = {n: Rule.of(fits, looks_up_to(n)) for n in self.sizes}

    def _curve(self, rules, margin, weights):
        powers = [rule.power(margin, weights) for rule in rules.values()]
        curve = Polynomial.fit(np.log(self.sizes), powers, 2)
        return lambda listeners: curve(np.log(listeners)) - POWER

    def figures(self, gaps, weights):
        """`weights` say how much each panel counts."""
        margin = brentq(lambda m: self._curve(self.fixed, m, weights)(self.size), 0.1, 2, xtol=1e-4)
        fine = np.linspace(self.sizes[0], self.sizes[-1], 200)
        lacking = np.maximum.accumulate(self._curve(self.stopping, margin, weights)(fine))
        most = np.interp(0, lacking, fine, right=np.nan)
        mix = np.maximum(1 - np.abs(np.array(self.sizes) - most) / SET, 0)
        used, shown, settled = sum(
            part * weights @ rule.run(gaps, margin)
            for part, rule in zip(mix, self.stopping.values(), strict=True)
            if part
        )
        fixed = weights @ self.fixed[self.size].run(gaps, margin)
        share, apart = 100 * used / self.size, np.abs(gaps) / margin
        return {
            "margin": margin,
            "at most": most,
            "% of the listeners": share.mean(),
            "  pairs within the margin": share[apart < 1].mean(),
            "  up to twice as far apart": share[(apart >= 1) & (apart < 2)].mean(),
            "  further apart": share[apart >= 2].mean(),
            "% shown": 100 * shown.mean(),
            "  by the fixed test": 100 * fixed[1].mean(),
            "% settled": 100 * settled.mean(),
            "  by that test": 100 * fixed[2].mean(),
        }


def column(fits, size, gaps, resamples=40):
    panels, comparison = len(fits), Comparison(fits, size)
    alike, share = np.full(panels, 1 / panels), "% of the listeners"
    # Both sizes are found again each time, so the interval allows for their doubt too.
    again = np.random.default_rng(size).multinomial(panels, alike, resamples) / panels
    doubt = 1.96 * np.std([comparison.figures(gaps, own)[share] for own in again], ddof=1)
    known = Comparison(with_known_variances(fits), size).figures(gaps, alike)[share]
    first_df = np.nanmedian(fits[:, looks_up_to(size)[0], 2])
    more = {"95% interval, ±": doubt, "were variances known": known, "df at look 1": first_df}
    return comparison.figures(gaps, alike) | more


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("answers", type=Path, help="vcc2020-naturalness.csv.gz")
    parser.add_argument("ratings", choices=["square", "real"])
    parser.add_argument("--panels", type=int, default=150)
    asked = parser.parse_args()
    answers, rng = pd.read_csv(asked.answers), np.random.default_rng(0)
    answers = answers[~answers["system"].str.startswith(NATURAL)]
    gaps = np.array([gap_of(*pair) for pair in pairs_of(answers)])
    print(f"{len(gaps)} pairs, a median of {np.median(np.abs(gaps)):.2f} points apart", flush=True)
    make = square if asked.ratings == "square" else real
    fits = np.array([analyzed(panel) for panel in make(answers, asked.panels, rng)])
    table = pd.DataFrame({size: column(fits, size, either_way(gaps)) for size in FIXED_SIZES})
    print(table.rename_axis(columns="fixed test's listeners").round(2))
    sys.exit(not (table.loc["% of the listeners"] <= 50).all())


if __name__ == "__main__":
    main()
