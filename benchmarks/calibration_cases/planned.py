"""Planned comparisons in every paradigm that compares, and intervals for ranks."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.calibration_cases import COVERS, COVERS_AT_LEAST, FALSE_ALARM, Case, covered
from benchmarks.calibration_cases.ratings import Panel, true_means
from benchmarks.simulated_ratings import VARIANCES, complete, drawn, effects, latin_square
from earmark_analysis import analyze

#: Systems 0, 1 and 2 are equal, and 3 is better by just the margin.
PLAN = ["1 vs 0", "2 vs 0", "3 vs 0"]


def checks(answers, paradigm, gap, covers=COVERS, **options):
    rows = analyze(answers, paradigm, planned=PLAN, margin=abs(gap), **options).tables["planned"]
    return {
        ("planned differences", covers): covered(np.array([0, 0, gap]), rows),
        ("equal systems differ", FALSE_ALARM): (rows["verdict"][:2] == "shown").any(),
        ("a true margin is ruled out", FALSE_ALARM): rows["p_margin"].iloc[2] < 0.05,
    }


def ratings(random):
    answers, expected = Panel(latin_square(20), (3, 3, 3, 3.6, 2)).rate(random)
    truth = true_means(expected, answers.system)
    return checks(answers, "rating", truth["3"] - truth["0"])


def ranks(centers, random):
    answers, _ = Panel(latin_square(30), centers).rate(random)
    rows = analyze(answers, "rating").tables["ranks"]
    true = 1 + np.argsort(np.argsort(-np.array(centers)))[rows["system"].astype(int)]
    return {
        ("all ranks at once", COVERS_AT_LEAST): covered(true, rows, "rank_low", "rank_high").all()
    }


def successes(trials, ease, random):
    """Whether each answer succeeds, and by how much system 3 truly does so more often."""
    ease, spread = np.array([ease] * 3 + [ease + 0.6]), (1 + sum(effects(trials).values())) ** 0.5
    felt = ease[trials["system"]] + drawn(trials, random, VARIANCES)
    rates = ndtr(ease / spread)
    return felt + random.normal(size=len(trials)) > 0, rates[3] - rates[0]


def abx(ease, covers, random):
    trials = complete(16, 4, 12)
    right, gap = successes(trials, ease, random)
    answers = trials.assign(answer=np.where(right, "correct", "incorrect"))
    return checks(answers.rename(columns={"system": "condition"}), "abx", 100 * gap, covers)


def classification(random):
    trials = latin_square(24, 4, 40)
    right, gap = successes(trials, 0.8, random)
    words = np.array(["bat", "pat"])
    answers = trials.assign(
        stimulus=4 * trials["sentence"] + trials["system"],
        truth=words[trials["sentence"] % 2],
        answer=words[(trials["sentence"] + ~right) % 2],
    )
    scores = analyze(answers, "classification").tables["scores"].set_index("system")
    base = 100 * ndtr(0.8 / (1 + sum(effects(trials).values())) ** 0.5)
    true = base + 100 * gap * (scores.index == "3")
    return checks(answers, "classification", 100 * gap) | {
        ("scores", COVERS): covered(true, scores)
    }


def transcription(random):
    trials = latin_square(24, 4, 40)
    right, gap = successes(trials, 0.3, random)
    answers = trials.assign(truth="a b", answer=np.where(right, "a b", "a c"))
    return checks(answers, "transcription", -gap / 2)


def preference(random):
    """Each system against system 0, in both orders."""
    trials = complete(24, 4, 12).query("system > 0")
    won, gap = successes(trials, 0, random)
    leads = (trials["listener"] + trials["sentence"]) % 2 == 0
    sides = {"first": trials["system"] * leads, "second": trials["system"] * ~leads}
    answers = trials.assign(**sides, answer=np.where(won == leads, "first", "second"))
    return checks(answers.drop(columns="system"), "preference", 2 * gap)


def same_different(by_target, random):
    trials = complete(24, 4, 20)
    yes, gap = successes(trials, 0.2, random)
    kinds = np.array(["different", "same"])
    if by_target:
        columns = {"first": trials["system"], "second": "target", "answer": kinds[1 * yes]}
    else:
        same = trials["sentence"] % 2
        columns = {"first": "a", "second": "b", "condition": trials["system"]}
        columns |= {"truth": kinds[same], "answer": kinds[1 * (same == yes)]}
    answers = pd.DataFrame(columns).join(trials[["listener", "sentence"]])
    return checks(answers, "same-different", 100 * gap)


CASES = [
    Case("ratings", ratings, quick=30),
    Case("ranks of nearly equal systems", partial(ranks, (3, 3.001, 3.002, 3.003, 3.004))),
    Case("ranks of systems a little apart", partial(ranks, (3, 3.001, 3.3, 3.6, 3.601))),
    Case("ABX conditions", partial(abx, 0.4, COVERS), quick=30),
    Case("ABX conditions near the ceiling", partial(abx, 1.8, COVERS_AT_LEAST)),
    Case("classification by system", classification),
    Case("transcription", transcription),
    Case("preference", preference),
    Case("same-different conditions", partial(same_different, False)),
    Case("similarity to a target", partial(same_different, True)),
]
