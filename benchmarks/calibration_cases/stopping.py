"""Studies that stop at the first of four looks that settles their planned comparisons."""

from functools import partial

from benchmarks.calibration_cases import FALSE_ALARM, Case, Target, covered
from benchmarks.simulated_ratings import complete, latin_square, rate
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.reports.interim import look_at
from earmark_analysis.reports.planned import RULED_OUT, SHOWN

#: It holds at all four looks at once, and so more often at the one where a study stops.
COVERS_WHERE_STOPPED = Target("repeated 95% interval covers", 93, 100)


def stopped(random, design, planned, gap=0.0, margin=None):
    """System 0 is better than all the others by `gap`."""
    ratings = rate(design, random)
    ratings["answer"] += gap * (ratings["system"] == 0)
    listeners, shares = ratings["listener"].nunique(), ()
    options = {"planned": planned, "margin": margin, "scale": (-10, 20)}
    for done in (0.25, 0.5, 0.75, 1):
        part = load_part(ratings[ratings["listener"] < done * listeners], "rating", None, options)
        share, rows = look_at(part, shares, done)
        shares = tuple(dict.fromkeys([*shares, share]))
        if rows["settled"].all():
            break
    claim, wrong = ("within the margin", RULED_OUT) if gap else ("different", SHOWN)
    return {
        (f"wrongly {claim}", FALSE_ALARM): (rows["verdict"] == wrong).any(),
        ("where it stopped", COVERS_WHERE_STOPPED): covered(gap, rows),
    }


SQUARE = partial(stopped, design=latin_square(32, systems=2), planned="0 vs 1")
CASES = [
    Case("stopping early, Latin square", SQUARE, quick=20),
    Case("stopping early, at the margin", partial(SQUARE, gap=0.4, margin=0.4)),
    Case(
        "stopping early, 8 sentences heard by all",
        partial(stopped, design=complete(40, systems=2), planned="0 vs 1"),
    ),
    Case(
        "stopping early, three comparisons",
        partial(
            stopped, design=latin_square(32, 4, 40), planned="0 vs 1, 0 vs 2, 0 vs 3", margin=0.4
        ),
    ),
]
