"""The ordinal model's log odds, and the means of single clips."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from benchmarks.calibration_cases import COVERS, COVERS_AT_LEAST, FALSE_ALARM, Case, covered
from benchmarks.ordinal import LATENT, THRESHOLDS, rate
from benchmarks.simulated_ratings import complete, drawn, latin_square, ragged, within_speakers
from earmark_analysis import analyze


def _checks(rows, truth):
    """Pairs whose odds have no limit get no interval, and the report says so."""
    rows = rows.dropna()
    gaps = np.take(truth, rows["first"].astype(int)) - np.take(truth, rows["second"].astype(int))
    gaps = np.asarray(gaps)
    checks = {("log odds", COVERS): covered(gaps, rows)}
    if len(set(truth)) < len(truth):
        checks["equal systems differ", FALSE_ALARM] = (rows["p_adjusted"][gaps == 0] < 0.05).any()
    return checks


def ratings(random, trials, truth=(0, 0, 0, 0, 0), thresholds=THRESHOLDS):
    answers = rate(trials, random, truth, thresholds)
    return _checks(analyze(answers, "rating", ordinal=True).tables["ordinal"], truth)


def two_voices(random):
    """The truth is each system's average over the two voices tested, which suit it unequally."""
    trials, suits = within_speakers(20, sentences=20, speakers=2), random.normal(0, 0.8, (5, 2))
    cells = trials.assign(system=2 * trials["system"] + trials["speaker"]).drop(columns="speaker")
    answers = trials.assign(answer=rate(cells, random, suits.ravel())["answer"].to_numpy())
    rows = analyze(answers, "rating", ordinal=True).tables["ordinal"]
    return _checks(rows, suits.mean(axis=1))


def grades(random):
    """Three systems meet a baseline, and listeners lean to the clip that they heard second."""
    trials, truth = latin_square(18, 3, 18), (0, 0, 1.5, 0)
    second = random.random(len(trials)) < 0.7
    lead = np.take(truth, trials["system"]) + drawn(trials, random, LATENT) / 2
    opinion = np.where(second, lead, -lead) + 0.5 + random.logistic(size=len(trials))
    answers = trials.assign(
        first=np.where(second, 3, trials["system"]),
        second=np.where(second, trials["system"], 3),
        answer=np.searchsorted([-4, -2.5, -0.7, 0.7, 2.5, 4], opinion) - 3,
    )
    tables = analyze(answers.drop(columns="system"), "preference", ordinal=True).tables
    return _checks(tables["ordinal"], truth)


def clips(random, listeners):
    trials = complete(listeners, 4, 10)
    quality = random.uniform(1, 5.3, (4, 10))
    opinion = quality[trials["system"], trials["sentence"]] + random.normal(0, 0.6, len(trials))
    opinion += drawn(trials, random, {("listener",): 0.2})
    rows = analyze(trials.assign(answer=opinion.round().clip(1, 5)), "rating").tables["clip_scores"]
    own = quality[rows["system"].astype(int), rows["sentence"].astype(int)]
    truth = 1 + ndtr((own - np.arange(1.5, 5)[:, None]) / 0.56**0.5).sum(axis=0)
    return {("a clip's mean", COVERS_AT_LEAST): covered(truth, rows)}


SPREAD = (-2, 0, 0, 1, 4)
CASES = [
    Case("Latin square, 10 listeners", partial(ratings, trials=latin_square(10))),
    Case("complete, 12 listeners", partial(ratings, trials=complete(12, 5, 6)), quick=15),
    Case("two systems, 6 sentences", partial(ratings, trials=complete(12, 2, 6), truth=(0, 0))),
    Case("one near the ceiling", partial(ratings, trials=latin_square(30), truth=SPREAD)),
    Case("ragged, 40 listeners", partial(ratings, trials=ragged(40), truth=SPREAD)),
    Case("six voices, for new ones", partial(ratings, trials=within_speakers(20))),
    Case("two voices, for those two", two_voices),
    Case(
        "a slider",
        partial(ratings, trials=complete(15), truth=SPREAD, thresholds=np.linspace(-6, 6, 99)),
    ),
    Case("grades, with a leaning to one side", grades),
    Case("clips, 4 listeners", partial(clips, listeners=4), quick=30),
    Case("clips, 20 listeners", partial(clips, listeners=20)),
]
