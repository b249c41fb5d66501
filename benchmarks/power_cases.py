"""Simulated tests of each paradigm, with one true difference, and how Earmark's analysis fares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri

from earmark_analysis import analyze


def crossed(**counts):
    grid = pd.MultiIndex.from_product(map(range, counts.values()), names=list(counts))
    return grid.to_frame(index=False)


def noise(trials, rng, variances):
    """A random effect for each combination of the columns that a key names."""
    total = np.zeros(len(trials))
    for columns, variance in variances.items():
        level = trials.groupby(columns.split()).ngroup().to_numpy()
        total += rng.normal(0, variance**0.5, level.max() + 1)[level]
    return total


def ratings(means, latin, rng, listeners, sentences):
    trials = crossed(listener=listeners, system=len(means), sentence=sentences)
    if latin:
        trials = trials[(trials.listener + trials.sentence) % len(means) == trials.system]
    variances = {"listener": 0.2, "sentence": 0.05, "listener system": 0.06, "sentence system": 0.1}
    opinion = np.take(means, trials.system) + noise(trials, rng, variances)
    return trials.assign(answer=(opinion + rng.normal(0, 0.6, len(trials))).round())


def mushra(difference, rng, listeners, sentences):
    """Four systems, an anchor, and a hidden reference that everyone finds."""
    names = np.array(["0", "1", "2", "3", "anchor", "reference"])
    means = np.array([55, 55 + difference, 45, 70, 20, 100])
    trials = crossed(listener=listeners, system=6, sentence=sentences)
    variances = {"listener": 80, "listener system": 30, "sentence system": 50}
    departure = noise(trials, rng, variances) + rng.normal(0, 12, len(trials))
    answer = means[trials.system] + departure * np.where(trials.system == 5, 0.1, 1)
    return trials.assign(system=names[trials.system], answer=answer.clip(0, 100).round())


def preferences(difference, graded, others, rng, listeners, sentences):
    """Each other system against the baseline 0, of which only system 1 is better."""
    trials = crossed(listener=listeners, sentence=sentences)
    trials = trials.assign(first=0, second=1 + (trials.listener + trials.sentence) % others)
    lead = noise(trials, rng, {"listener second": 0.1, "sentence second": 0.1})
    lead += rng.normal(0, 0.8**0.5, len(trials))
    lead += (trials.second == 1) * (difference if graded else ndtri(0.5 + difference / 100))
    turned = rng.random(len(trials)) < 0.5
    trials = trials.assign(first=trials.second * turned, second=trials.second * ~turned)
    lead = lead.mask(turned, -lead)
    return trials.assign(answer=lead.round() if graded else np.where(lead > 0, "second", "first"))


def same_different(percents, rng, listeners, trials_each):
    trials = crossed(listener=listeners, condition=len(percents), trial=trials_each)
    skill = noise(trials, rng, {"listener": 0.08, "listener condition": 0.04})
    skill += rng.normal(0, 0.88**0.5, len(trials)) + ndtri(
        np.take(percents, trials.condition) / 100
    )
    is_same = trials.trial % 2 == 0
    words = partial(np.take, ["different", "same"])
    return trials.assign(
        first="a",
        second=np.where(is_same, "a", "b"),
        truth=words(is_same.to_numpy(int)),
        answer=words((is_same == (skill > 0)).to_numpy(int)),
    )


@dataclass(frozen=True)
class Case:
    paradigm: str
    difference: float
    #: Given a generator, listeners and sentences.
    simulate: Callable[..., pd.DataFrame]
    pilot: tuple[int, int]
    sizes: list[tuple[int, int]]
    table: str = "comparisons"

    def finds(self, answers):
        """Whether the report tells 0 from 1, or finds listeners better than chance."""
        rows = analyze(answers, self.paradigm, keep="*").tables[self.table]
        if self.table == "discrimination":
            return rows["p_chance"].iloc[0] < 0.05
        pair = rows["first"].isin(["0", "1"]) & rows["second"].isin(["0", "1"])
        return rows["p_adjusted"][pair].item() < 0.05


CASES = {
    "rating, 2 systems, complete": Case(
        "rating", 0.3, partial(ratings, [3, 3.3], False), (30, 20), [(10, 10), (60, 10), (20, 40)]
    ),
    "rating, 5 near systems, Latin": Case(
        "rating", 0.4, partial(ratings, [3, 3.4, 3, 3, 3], True), (30, 20), [(15, 20), (20, 40)]
    ),
    "rating, 8 spread systems, Latin": Case(
        "rating",
        0.4,
        partial(ratings, [3, 3.4, 1.4, 2, 2.5, 3.9, 4.4, 4.9], True),
        (24, 24),
        [(16, 16), (32, 32)],
    ),
    "mushra": Case("mushra", 8, partial(mushra, 8), (20, 12), [(12, 8), (30, 20)]),
    "preference, one pair": Case(
        "preference", 12, partial(preferences, 12, False, 1), (30, 20), [(12, 12), (30, 30)]
    ),
    "preference, three pairs": Case(
        "preference", 15, partial(preferences, 15, False, 3), (30, 24), [(18, 18), (36, 36)]
    ),
    "preference, graded": Case(
        "preference", 0.35, partial(preferences, 0.35, True, 2), (30, 20), [(16, 16), (30, 30)]
    ),
    "same-different, conditions": Case(
        "same-different",
        8,
        partial(same_different, [72, 80, 76]),
        (30, 40),
        [(12, 40), (40, 20)],
    ),
    "same-different, chance": Case(
        "same-different",
        7,
        partial(same_different, [57]),
        (30, 40),
        [(12, 40), (40, 20)],
        "discrimination",
    ),
}
