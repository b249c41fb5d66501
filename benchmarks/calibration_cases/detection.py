"""The equal error rate of scores that vary by speaker and by trial."""

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.calibration_cases import COVERS, COVERS_AT_LEAST, Case, covered
from benchmarks.calibration_cases.compare import crossing, effect
from earmark_analysis import analyze


def _own_rate(targets, nontargets, sd):
    """The equal error rate of just these speakers, from the means of their scores."""
    thresholds = np.linspace(nontargets.min() - 3, targets.max() + 3, 2000)[:, None]
    misses = ndtr((thresholds - targets) / sd).mean(axis=1)
    alarms = ndtr((nontargets - thresholds) / sd).mean(axis=1)
    return np.interp(0, misses - alarms, misses)


def scores(random, speakers, trials, rate, share=0.25, impostors=3, option=None, target=COVERS):
    """`share` of the scores' variance lies between speakers, each of whom has `trials` targets."""
    rows = crossing(speaker=speakers, kind=1 + impostors, trial=trials)
    rows["target"] = (rows["kind"] == 0).astype(int)
    means = -2 * ndtri(rate) * rows["target"]
    means += effect(random, rows, np.sqrt(share), "speaker", "target")
    sd = np.sqrt(1 - share)
    table = rows[["speaker"] if share else []].assign(
        score=random.normal(means, sd), truth=np.where(rows["target"], "target", "nontarget")
    )
    if share and (option or ("fixed" if speakers < 5 else "random")) == "fixed":
        own = means.groupby([rows["target"], rows["speaker"]]).first()
        rate = _own_rate(own[1].to_numpy(), own[0].to_numpy(), sd)
    found = analyze(table, "detection", speakers=option).tables["error_rates"]
    return {("equal error rate", target): covered(100 * rate, found)}


def _case(name, *size, quick=0, **design):
    return Case(name, lambda random: scores(random, *size, **design), quick)


CASES = [
    _case("no speakers, 30 targets", 1, 30, 0.2, share=0),
    _case("no speakers, 500 targets", 1, 500, 0.05, share=0),
    _case("no speakers, hardly an error", 1, 60, 0.01, share=0, target=COVERS_AT_LEAST),
    _case("3 speakers, fixed by default", 3, 60, 0.15, quick=40),
    _case("3 speakers, asked to be random", 3, 60, 0.15, option="random"),
    _case("6 speakers", 6, 40, 0.15),
    _case("6 speakers, few errors", 6, 40, 0.03),
    _case("12 speakers who differ widely", 12, 40, 0.1, share=0.5),
    _case("12 speakers who differ widely, fixed", 12, 40, 0.1, share=0.5, option="fixed"),
    _case("12 speakers who differ widely, few errors", 12, 100, 0.03, share=0.5),
    _case("40 speakers", 40, 10, 0.1),
]
