"""Rhyme tests' scores, corrected for guessing, and the learning curve of a training."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from benchmarks.calibration_cases import COVERS, COVERS_AT_LEAST, FALSE_ALARM, Case, covered
from benchmarks.calibration_cases.compare import crossing, effect
from earmark_analysis import analyze

#: On the probit scale of knowing the word. Whoever does not know it guesses.
SPREADS = {("listener",): 0.4, ("word",): 0.5, ("word", "system"): 0.4, ("listener", "system"): 0.2}


def _answered(random, rows, size, ease):
    knows = random.random(len(rows)) < ndtr(ease)
    rhyme = rows["word"] // size * size
    said = np.where(knows, rows["word"], rhyme + random.integers(0, size, len(rows)))
    return rows.assign(
        listener="L" + rows["listener"].astype(str),
        stimulus=rows["system"].astype(str) + "-" + rows["word"].astype(str),
        system="S" + rows["system"].astype(str),
        truth="w" + rows["word"].astype(str),
        answer=[f"w{word}" for word in said],
        offered=["|".join(f"w{first + place}" for place in range(size)) for first in rhyme],
    )


def rhyme_test(random, *, size, listeners, words):
    """Three systems that are equally intelligible."""
    rows = crossing(listener=listeners, system=3, word=words)
    ease = 0.8 + sum(effect(random, rows, sd, *columns) for columns, sd in SPREADS.items())
    known = 100 * ndtr(0.8 / np.sqrt(1 + sum(sd**2 for sd in SPREADS.values())))
    tables = analyze(_answered(random, rows, size, ease), "classification").tables
    return {
        ("corrected score", COVERS): covered(known, tables["corrected_scores"]),
        ("any pair", FALSE_ALARM): (tables["comparisons"]["p_adjusted"] < 0.05).any(),
    }


def training(random, *, shuffled=True, leavers=False):
    """Some listeners get better and some worse, and on average nothing is learned."""
    rows = crossing(listener=14, system=1, word=48)
    order = random.random(len(rows)) if shuffled else rows["word"]
    rows["position"] = rows.assign(order=order).groupby("listener")["order"].rank().astype(int)
    ability = effect(random, rows, 0.5, "listener")
    slope = effect(random, rows, 0.3, "listener") * (rows["position"] - 24.5) / 24
    ease = 0.2 + ability + slope + effect(random, rows, 0.5, "word")
    answers = _answered(random, rows, 2, ease).assign(with_feedback="true")
    if leavers:
        # The weaker ones give up halfway, which alone would make the curve rise.
        answers = answers[(ability > -0.3) | (rows["position"] <= 24)]
    tables = analyze(answers, "classification").tables
    checks = {("gain", FALSE_ALARM): tables["learning_gain"]["p"].item() < 0.05}
    if not leavers:
        right = 50 + 50 * ndtr(0.2 / np.sqrt(1.53))
        checks["block", COVERS_AT_LEAST] = covered(right, tables["learning"])
    return checks


CASES = [
    Case("two words, 8 listeners", partial(rhyme_test, size=2, listeners=8, words=48)),
    Case("six words, 12 listeners", partial(rhyme_test, size=6, listeners=12, words=24)),
    Case("training in random order", training),
    Case("training in one order", partial(training, shuffled=False)),
    Case("training that the weaker give up", partial(training, leavers=True)),
]
