"""Simulated best-worst choices, by listeners with tastes, of systems that vary by sentence."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import softmax

from benchmarks.calibration_cases import COVERS, FALSE_ALARM, Case, covered
from benchmarks.calibration_cases.ratings import pair_checks
from benchmarks.simulated_ratings import drawn, effects
from earmark_analysis import analyze
from earmark_analysis.statistics.best_worst import best_worst

VARIANCES = {("listener", "system"): 0.2, ("sentence", "system"): 0.3, ("speaker", "system"): 0.15}
MANY = 100_000


def sets(random, listeners, sentences, systems, size=4):
    """A row for each clip. Everyone hears each sentence once, in a set drawn at random."""
    chosen = random.random((listeners * sentences, systems)).argsort(axis=1)[:, :size]
    trial = np.arange(chosen.size) // size
    columns = {"listener": trial // sentences, "sentence": trial % sentences, "trial": trial}
    return pd.DataFrame(columns).assign(system=chosen.ravel())


def marks(random, appeal, size):
    """1 for the best clip of each trial, and -1 for the worst of the rest."""
    appeal = np.reshape(appeal, (-1, size))
    best = np.eye(size)[(appeal + random.gumbel(size=appeal.shape)).argmax(axis=1)]
    dislike = np.where(best, -np.inf, random.gumbel(size=appeal.shape) - appeal)
    return (best - np.eye(size)[dislike.argmax(axis=1)]).ravel()


def answered(random, clips, centers, size=4, variances=VARIANCES):
    appeal = np.take(centers, clips["system"]) + drawn(clips, random, variances)
    names = np.array(["", "best", "worst"])
    return clips.assign(answer=names[marks(random, appeal, size).astype(int)])


@cache
def true_log_worths(centers, size, variance):
    """Those of a whole population, which tastes draw together: a fit to very many new listeners."""
    random = np.random.default_rng(0)
    clips = sets(random, MANY, 1, len(centers), size)
    appeal = np.take(centers, clips["system"]) + random.normal(0, variance**0.5, len(clips))
    fit = best_worst(*clips[["trial", "system"]].to_numpy().T, marks(random, appeal, size))
    return pd.Series(fit.log_worths).groupby(list(centers)).transform("mean").rename(str)


def study(listeners, sentences, centers, random, size=4, speakers=0, by="", variances=VARIANCES):
    clips = sets(random, listeners, sentences, len(centers), size)
    if speakers:
        clips["speaker"] = clips["sentence"] % speakers
    truth = true_log_worths(centers, size, sum(effects(clips, variances).values()))
    answers = answered(random, clips, centers, size, variances)
    if by:
        answers["half"] = answers[by] % 2
    tables = analyze(answers, "best-worst", by="half" * bool(by)).tables
    worths, shares = tables["worths"], pd.Series(softmax(truth), truth.index)
    checks = {("worths", COVERS): covered(worths["system"].map(shares), worths)}
    if by:
        cells = tables["cells"]
        checks["cells", COVERS] = covered(cells["system"].map(truth), cells)
        checks["an interaction", FALSE_ALARM] = tables["interactions"]["p"] < 0.05
    return checks | pair_checks(tables["comparisons"], truth)


CASES = [
    Case("six equal systems, by sentence", partial(study, 20, 20, (0,) * 6, by="sentence"), 25),
    Case("spread out, by listener", partial(study, 24, 16, (1.5, 0.5, 0.5, 0, -1), by="listener")),
    Case("8 listeners, sets of three", partial(study, 8, 12, (0.8, 0, 0, 0), size=3)),
    Case("six voices", partial(study, 20, 24, (0.5, 0, 0, 0, 0), speakers=6)),
    Case("five sentences", partial(study, 20, 5, (1, 0, 0, 0, 0))),
    Case("no tastes", partial(study, 20, 20, (0.5, 0, 0, 0, -0.5), variances={})),
]
