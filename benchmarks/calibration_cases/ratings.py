"""Simulated ratings on scales with ends, and real ones split into halves that cannot differ."""

import os
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.calibration_cases import (
    COVERS,
    COVERS_AT_LEAST,
    FALSE_ALARM,
    POWER_LOST,
    Case,
    covered,
)
from benchmarks.simulated_ratings import (
    RESIDUAL_VARIANCE,
    VARIANCES,
    complete,
    drawn,
    effects,
    latin_square,
    ragged,
    within_speakers,
)
from earmark_analysis import analyze

OF_SPEAKERS = {roles: variance for roles, variance in VARIANCES.items() if "speaker" in roles}


@dataclass(frozen=True)
class Panel:
    """Opinions are normal. A rating is an opinion rounded, and stopped at the scale's ends."""

    trials: pd.DataFrame
    centers: tuple = (3, 3, 3, 3, 3)
    #: For each system, what its main effects, its interactions and its noise are multiplied by.
    mains: object = 1
    tastes: object = 1
    noise: object = 1
    ends: tuple = (1, 5)
    variances: dict = field(default_factory=lambda: VARIANCES)
    #: Whether the truth is that of the voices tested.
    fixed: bool = False

    def rate(self, random):
        """The answers, and each one's expected value."""
        trials, system = self.trials, self.trials["system"].to_numpy()
        center, mains, tastes, noise = (
            np.broadcast_to(each, len(self.centers))[system]
            for each in (self.centers, self.mains, self.tastes, self.noise)
        )
        variance = noise**2 * RESIDUAL_VARIANCE
        departure = random.normal(0, variance**0.5)
        for roles, own in effects(trials, self.variances).items():
            size = tastes if {"system", "stimulus"} & set(roles) else mains
            effect = size * drawn(trials, random, {roles: own})
            if self.fixed and roles in OF_SPEAKERS:
                center = center + effect
            else:
                departure, variance = departure + effect, variance + size**2 * own
        steps = np.arange(*self.ends)[:, None] + 0.5
        expected = self.ends[0] + ndtr((center - steps) / variance**0.5).sum(axis=0)
        answers = trials.assign(answer=(center + departure).round().clip(*self.ends))
        return answers, pd.Series(expected, trials.index)


def true_means(expected, names):
    return expected.groupby(names.astype(str)).mean()


def pair_checks(pairs, truth, covers=COVERS):
    gap = pairs["first"].map(truth) - pairs["second"].map(truth)
    checks = {("differences", covers): covered(gap, pairs)}
    if (equal := gap.abs() < 1e-9).any():
        checks["equal systems differ", FALSE_ALARM] = (pairs["p_adjusted"][equal] < 0.05).any()
    return checks


def first_pair(pairs):
    """The row of systems 0 and 1."""
    return pairs[pairs["first"].isin(["0", "1"]) & pairs["second"].isin(["0", "1"])].iloc[0]


def power_lost(answers, pairs, paradigm, **options):
    """Before any correction for the number of pairs, which other systems rightly raise."""
    alone = analyze(answers[answers["system"] < 2], paradigm, **options).tables["comparisons"]
    return int(first_pair(alone)["p"] < 0.05) - int(first_pair(pairs)["p"] < 0.05)


def scores_and_pairs(panel, random, covers=COVERS, lost=False, noisy=False, **options):
    answers, expected = panel.rate(random)
    options["scale"] = panel.ends
    tables, truth = (
        analyze(answers, "rating", **options).tables,
        true_means(expected, answers.system),
    )
    scores, pairs = tables["scores"], tables["comparisons"]
    checks = {("means", covers): covered(scores["system"].map(truth), scores)}
    checks |= pair_checks(pairs, truth, covers)
    if lost:
        checks["the steady pair", POWER_LOST] = power_lost(answers, pairs, "rating", **options)
        top = scores[scores["system"] == "0"]
        checks["the top mean", COVERS_AT_LEAST] = covered(truth["0"], top)
    if noisy:
        checks["the noisy pair differs", FALSE_ALARM] = first_pair(pairs)["p"] < 0.05
    return checks


def other_tables(random):
    """Sentences are of two kinds, and every system is exactly a margin below the baseline."""
    trials = latin_square(20)
    answers, expected = Panel(trials, (3.4, 3, 3, 3, 3)).rate(random)
    answers["kind"] = answers["sentence"] // 10
    truth = true_means(expected, answers.system)
    margin = truth["0"] - truth["1"]
    tables = analyze(answers, "rating", by="kind", baseline="0", margin=margin).tables
    by, equivalence = tables["scores_by_attribute"], tables["equivalence"]
    return {
        ("scores by attribute", COVERS): covered(expected.mean(), by),
        ("equivalent at the margin", FALSE_ALARM): equivalence["equivalent"].any(),
        ("smallest margin too small", FALSE_ALARM): equivalence["smallest_margin"].to_numpy()
        < margin,
    }


def one_answer_a_system(random):
    """Listeners have so few answers that their own effects take most of the freedom."""
    trials = complete(20, 3, 1).assign(sentence=random.integers(6, size=60))
    return scores_and_pairs(Panel(trials, (3, 3, 3)), random)


def wilcoxon(random):
    """It speaks of the recordings tested, on which the systems are here equal."""
    variances = {roles: v for roles, v in VARIANCES.items() if roles != ("sentence", "system")}
    answers, _ = Panel(complete(15), noise=(2, 1, 1, 1, 0.5), variances=variances).rate(random)
    rows = analyze(answers, "rating").tables["wilcoxon"]
    return {("equal systems differ", FALSE_ALARM): (rows["p_adjusted"] < 0.05).any()}


def correlations(random):
    """New systems and sentences. The metric and the ratings share a quality, and err apart."""
    listeners, sentences = 4, 10
    trials = complete(listeners, 12, sentences)
    effect = partial(drawn, trials, random)
    parts = {("system",): 0.3, ("sentence", "system"): 0.2}
    quality = effect(parts)
    answers = trials.assign(
        metric=quality + effect(parts), answer=quality + random.normal(0, 1, len(trials))
    )
    shared, noise = np.array([0.5, 0.3 + 0.2 / sentences]), 1 / listeners / np.array([1, sentences])
    rows = analyze(answers, "rating", correlate="metric").tables["correlations"]
    by_clip, by_system = covered(shared / np.sqrt(2 * shared * (shared + noise)), rows)
    return {("by clip", COVERS): by_clip, ("by system", COVERS): by_system}


@cache
def real(file):
    names = {"signal": "sentence", "condition": "system", "score": "answer"}
    path = Path(os.environ["EARMARK_REFERENCE_DATA"], "answers", file)
    return pd.read_csv(path).rename(columns=names)


def split_halves(file, halved, random):
    """Some real systems, each against itself with other listeners or other recordings."""
    answers = real(file)
    answers = answers[answers["system"].isin(random.permutation(answers["system"].unique())[:6])]
    units = pd.factorize(answers[halved])[0]
    half = np.array(["/a", "/b"])[random.permutation(units.max() + 1)[units] % 2]
    pairs = analyze(answers.assign(system=answers["system"] + half), "rating").tables["comparisons"]
    own = pairs[pairs["first"].str[:-2] == pairs["second"].str[:-2]]
    return {("a system differs from itself", FALSE_ALARM): own["p"].to_numpy() < 0.05}


def case(name, panel, quick=0, **asked):
    return Case(name, partial(scores_and_pairs, panel, **asked), quick)


STEADY, NOISY = (2, 3, 20, 20, 20, 20), (1.8, 1.8, 1, 1, 1)
MUSHRA = Panel(complete(20, 6, 10), (99.5, 98, 65, 50, 50, 20), STEADY, STEADY, STEADY, (0, 100))
TWO_VOICES = Panel(within_speakers(20, sentences=20, speakers=2), fixed=True)

CASES = [
    case("Latin square, 10 listeners", Panel(latin_square(10))),
    case("Latin square, 100 listeners", Panel(latin_square(100))),
    case("ragged, 40 listeners", Panel(ragged(40))),
    case("3 listeners, 4 sentences", Panel(complete(3, 3, 4), (2, 3, 4.5)), covers=COVERS_AT_LEAST),
    case("six voices, for new ones", Panel(within_speakers(20))),
    case("two voices, for those two", TWO_VOICES, quick=40),
    case("a steady codec under the reference", MUSHRA, quick=40, lost=True),
    case("ragged, ceiling and floor", Panel(ragged(40), (5.7, 5.1, 3, 3, 1)), lost=True),
    case("two noisy systems", Panel(complete(20), tastes=NOISY, noise=NOISY), 60, noisy=True),
    case("two systems that divide listeners", Panel(latin_square(20), tastes=NOISY), noisy=True),
    Case("one answer a system, 6 sentences", one_answer_a_system),
    Case("attributes and equivalence", other_tables),
    Case("Wilcoxon tests", wilcoxon),
    Case("correlations", correlations),
]
if "EARMARK_REFERENCE_DATA" in os.environ:
    CASES += [
        Case(f"real halves of {file}, by {halved}", partial(split_halves, file, halved))
        for file, halved in [
            ("vcc2020-naturalness.csv.gz", "listener"),
            ("codec-mushra.csv", "listener"),
            ("codec-mushra.csv", "sentence"),
        ]
    ]
