"""Simulated marks. A word is marked when its salience, with the listener's noise, passes 0."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import multivariate_normal, norm

from benchmarks.calibration_cases import COVERS, COVERS_AT_LEAST, FALSE_ALARM, Case, covered
from benchmarks.calibration_cases.ratings import pair_checks
from benchmarks.simulated_ratings import drawn, effects, latin_square, ragged, within_speakers
from earmark_analysis import analyze

OF_CLIPS = {
    ("sentence",): 0.05,
    ("speaker",): 0.05,
    ("sentence", "system"): 0.05,
    ("speaker", "system"): 0.02,
}
OF_LISTENERS = {("listener",): 0.15, ("listener", "system"): 0.03}
#: The variances of a word's salience: in every clip of its sentence, and in one clip.
OF_WORDS = 0.4, 0.5
LONGEST = 14


def marked(random, trials, centers):
    sentence = trials["sentence"].to_numpy()
    clip = trials.groupby([*trials.filter(["system", "sentence", "speaker"])]).ngroup().to_numpy()
    lengths = random.integers(6, LONGEST + 1, sentence.max() + 1)[sentence]
    whole = np.take(centers, trials["system"]) + drawn(trials, random, OF_CLIPS | OF_LISTENERS)
    salience = np.asarray(whole)[:, None] + random.normal(size=(len(trials), LONGEST))
    for codes, variance in zip((sentence, clip), OF_WORDS, strict=True):
        salience += random.normal(0, variance**0.5, (codes.max() + 1, LONGEST))[codes]
    marks = (np.flatnonzero(own[:n] > 0) + 1 for own, n in zip(salience, lengths, strict=True))
    return trials.assign(
        stimulus=clip,
        text=[" ".join("abcdefghijklmn"[:n]) for n in lengths],
        answer=["|".join(map(str, own)) for own in marks],
    )


def truths(trials, centers):
    """For each system: the chance that a listener marks a word, and that two both do."""
    shared = sum(effects(trials, OF_CLIPS).values()) + sum(OF_WORDS)
    total = shared + sum(OF_LISTENERS.values()) + 1
    two = multivariate_normal(cov=[[total, shared], [shared, total]], seed=0)
    once = norm.cdf(centers, scale=total**0.5)
    both = [two.cdf([center, center]) for center in centers]
    return pd.DataFrame({"once": once, "both": both}).rename(str)


def study(trials, centers, random, covers=COVERS, by=""):
    answers, true = marked(random, trials, centers), truths(trials, centers)
    if by:
        answers["half"] = answers[by] % 2
    tables = analyze(answers, "word-marking", by="half" * bool(by)).tables
    scores, agreement, rates = tables["scores"], tables["agreement"], 100 * true["once"]
    true.loc["overall"] = true.mean()
    kappas = (true["both"] - true["once"] ** 2) / (true["once"] * (1 - true["once"]))
    kappas = agreement["system"].map(kappas)
    checks = {
        ("rates", covers): covered(scores["system"].map(rates), scores),
        ("kappa", covers): covered(kappas, agreement, "fleiss_low", "fleiss_high"),
        ("alpha", covers): covered(kappas, agreement, "alpha_low", "alpha_high"),
    }
    if by:
        checks["an interaction", FALSE_ALARM] = tables["interactions"]["p"] < 0.05
    return checks | pair_checks(tables["comparisons"], rates, covers)


def passage(trials, centers, random):
    """The truth is that of the passage drawn, which every system reads in one clip."""
    salience = random.normal(0, sum(OF_WORDS) ** 0.5, (len(centers), LONGEST))
    salience += np.array(centers)[:, None]
    heard = salience[trials["system"]] + np.asarray(drawn(trials, random, OF_LISTENERS))[:, None]
    marks = (np.flatnonzero(own > 0) + 1 for own in heard + random.normal(size=heard.shape))
    answers = trials.assign(
        stimulus=trials["system"],
        text=" ".join("a" * LONGEST),
        answer=["|".join(map(str, own)) for own in marks],
    )
    tables = analyze(answers, "word-marking").tables
    scores, overall = tables["scores"], tables["agreement"].iloc[:1]
    chances = norm.cdf(salience, scale=(1 + sum(OF_LISTENERS.values())) ** 0.5)
    rates = pd.Series(100 * chances.mean(axis=1)).rename(str)
    kappa = chances.var() / (chances.mean() * (1 - chances.mean()))
    checks = {
        ("rates", COVERS): covered(scores["system"].map(rates), scores),
        ("kappa", COVERS): covered(kappa, overall, "fleiss_low", "fleiss_high"),
        ("alpha", COVERS): covered(kappa, overall, "alpha_low", "alpha_high"),
    }
    if len(pairs := tables["comparisons"]):
        gaps = pairs["first"].map(rates) - pairs["second"].map(rates)
        checks["differences", COVERS] = covered(gaps, pairs)
    return checks


def all_hear_all(listeners, systems):
    cells = [range(listeners), range(systems)]
    return pd.MultiIndex.from_product(cells, names=["listener", "system"]).to_frame(index=False)


CASES = [
    Case("three systems", partial(study, latin_square(24, 3, 24), (-1.8, -1.8, -1.2)), quick=20),
    Case("by sentence", partial(study, latin_square(24, 4, 24), (-1.0,) * 4, by="sentence")),
    Case(
        "9 listeners, few marks",
        partial(study, latin_square(9, 3, 18), (-2.6, -2.6, -2), covers=COVERS_AT_LEAST),
    ),
    Case("six voices", partial(study, within_speakers(20, 3), (-1.5, -1.5, -1))),
    Case("ragged", partial(study, ragged(24, 3, 20), (-2, -1, -1))),
    Case("one passage", partial(passage, all_hear_all(15, 1), (-0.8,))),
    Case("one passage, three systems", partial(passage, all_hear_all(12, 3), (-1.5, -1, -1))),
    Case("one passage, heard once", partial(passage, latin_square(30, 3, 1), (-1.5, -1, -1))),
]
