"""Studies that stop at the first of four looks that settles their planned comparisons."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from benchmarks.calibration_cases import FALSE_ALARM, Case, Target, covered
from benchmarks.simulated_ratings import VARIANCES, complete, drawn, effects, latin_square, rate
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.reports.interim import look_at
from earmark_analysis.statistics.estimates import ALPHA

#: It holds at all four looks at once, and so more often at the one where a study stops.
COVERS_WHERE_STOPPED = Target("repeated 95% interval covers", 93, 100)


def ratings(random, design, better):
    """System 0 is better than all the others by this much. The last value is the true gap."""
    answers = rate(design, random)
    answers["answer"] += better * (answers["system"] == 0)
    return answers, "rating", {"scale": (-10, 20)}, better


def successes(random, design, ease, better):
    """Whether each answer succeeds, and how often it truly does with system 0 and with others."""
    felt = ease + better * (design["system"] == 0) + drawn(design, random, VARIANCES)
    spread = (1 + sum(effects(design).values())) ** 0.5
    return felt + random.normal(size=len(design)) > 0, ndtr(np.add(ease, [better, 0]) / spread)


def preferences(random, design, better):
    """System 0 against system 1, in both orders."""
    trials = design.query("system == 0")
    won, (share, _) = successes(random, trials, 0, better)
    first = (trials["listener"] + trials["sentence"]) % 2
    answer = np.where(won == (first == 0), "first", "second")
    answers = trials.drop(columns="system").assign(first=first, second=1 - first, answer=answer)
    return answers, "preference", {}, 2 * share - 1


def abx(random, design, better):
    right, (own, other) = successes(random, design, 0.8, better)
    answers = design.assign(answer=np.where(right, "correct", "incorrect"))
    return answers.rename(columns={"system": "condition"}), "abx", {}, 100 * (own - other)


def transcripts(random, design, better):
    right, (own, other) = successes(random, design, 0.3, better)
    answers = design.assign(truth="a b", answer=np.where(right, "a b", "a c"))
    return answers, "transcription", {}, (other - own) / 2


def stopped(simulate, design, random, planned="0 vs 1", better=0.0, margin=None):
    """Where system 0 is `better`, the margin is just its true lead."""
    answers, paradigm, options, gap = simulate(random, design, better)
    listeners, shares = answers["listener"].nunique(), ()
    options |= {"planned": planned, "margin": abs(gap) or margin}
    for done in (0.25, 0.5, 0.75, 1):
        part = load_part(answers[answers["listener"] < done * listeners], paradigm, None, options)
        share, rows = look_at(part, shares, done)
        shares = tuple(dict.fromkeys([*shares, share]))
        if rows["settled"].all():
            break
    # A difference that is shown may be said to lie within the margin as well.
    wrong = rows["p_margin" if gap else "p_adjusted"] < ALPHA
    return {
        (f"wrongly {'within the margin' if gap else 'different'}", FALSE_ALARM): wrong.any(),
        ("where it stopped", COVERS_WHERE_STOPPED): covered(gap, rows),
    }


SQUARE, BY_ALL = latin_square(32, systems=2), complete(32, 2, 20)
CASES = [
    Case("stopping early, Latin square", partial(stopped, ratings, SQUARE), quick=20),
    Case("stopping early, at the margin", partial(stopped, ratings, SQUARE, better=0.4)),
    Case("stopping early, 8 sentences heard by all", partial(stopped, ratings, complete(40, 2))),
    Case(
        "stopping early, three comparisons",
        partial(
            stopped, ratings, latin_square(32, 4, 40), planned="0 vs 1, 0 vs 2, 0 vs 3", margin=0.4
        ),
    ),
    Case("stopping early, preference", partial(stopped, preferences, BY_ALL)),
    Case(
        "stopping early, preference at the margin",
        partial(stopped, preferences, BY_ALL, better=0.35),
    ),
    Case("stopping early, ABX", partial(stopped, abx, BY_ALL)),
    Case(
        "stopping early, transcription at the margin",
        partial(stopped, transcripts, SQUARE, better=0.6),
    ),
]
