"""How large a t each of the analyses' tests asks for, after its correction."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr, stdtrit

from earmark_analysis.errors import InputError
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.power.forecast import Test

STEPS = 8


def all_pairs_test(means: FloatArray) -> Test:
    """One pair among all pairs of systems whose true scores are spread like `means`.

    >>> equal, spread = (all_pairs_test(np.arange(6.0) * gap) for gap in (0, 9))
    >>> round(equal.critical(0.01, 1, 1000), 2), round(spread.critical(9, 1, 1000), 2)
    (2.94, 1.96)
    """
    first, second = np.triu_indices(len(means), 1)
    means = np.sort(means)

    def critical(difference: float, error: float, df: float) -> float:
        # The pair is the one that is nearest to this difference already.
        pair = np.argmin(np.abs(means[second] - means[first] - difference))
        moved = means.copy()
        moved[second[pair]] = means[first[pair]] + difference
        return _holm_critical(np.delete(moved[second] - moved[first], pair) / error, df)

    among = f"two of {len(means)}" if len(means) > 2 else "two"
    return Test(f"points between {among} systems", _holm_name(len(first)), critical, unit="points")


def pairs_test(effects: FloatArray, *, graded: bool) -> Test:
    """One of several pairs that are each compared directly, and have these true `effects`."""

    def widening(difference: float) -> float:
        # A score test takes its standard error at 50%.
        return 1 if graded else variance_left(difference) ** -0.5

    def critical(difference: float, error: float, df: float) -> float:
        others = np.delete(effects, np.argmin(np.abs(np.abs(effects) - difference)))
        return widening(difference) * _holm_critical(others / error / widening(difference), df)

    unit = "points of mean grade" if graded else "percentage points from an even preference"
    among = f", in one of {len(effects):,} pairs," * (len(effects) > 1)
    return Test(unit + among, _holm_name(len(effects)), critical, not graded, unit, widening)


def planned_test(test: Test, planned: int) -> Test:
    """The same pair as one of so many planned. The others are taken as equal, the hardest case.

    >>> round(planned_test(all_pairs_test(np.zeros(6)), 1).critical(0.01, 1, 1000), 2)
    1.96
    """

    def critical(difference: float, error: float, df: float) -> float:
        return test.widening(difference) * _holm_critical(np.zeros(planned - 1), df)

    among = (
        f"one of the {planned:,} planned comparisons" if planned > 1 else "the planned comparison"
    )
    correction = ", with Holm's correction among those alone" * (planned > 1)
    name = f"the report's two-sided test of {among} at 5%{correction}"
    return replace(test, subject=f"{test.unit} in {among}", name=name, critical=critical)


def _holm_critical(others: FloatArray, df: float) -> float:
    """Holm's level is 5% over the pairs not yet found, so a pair gains from each that is clear.

    `others` are the other pairs' true differences, in standard errors.
    """
    left = float(len(others))
    for _ in range(STEPS):
        needed = -float(stdtrit(df, ALPHA / 2 / (1 + left)))
        left = float(ndtr(needed - np.abs(others)).sum())
    return needed


def _holm_name(pairs: int) -> str:
    correction = f", with Holm's correction for {pairs:,} pairs" * (pairs > 1)
    return f"the report's two-sided test of that pair at 5%{correction}"


def true_spread(effects: FloatArray, noise: float, *, lost: int) -> FloatArray:
    """A pilot's effects, drawn toward 0 by the share of their variance that is `noise`."""
    observed = max(float(effects @ effects) / (len(effects) - lost), noise)
    return np.asarray(effects * (1 - noise / observed) ** 0.5)


def variance_left(points: float) -> float:
    """The variance of choices that lie so many percentage points from even, as a share of even's.

    >>> round(variance_left(30), 2)
    0.64
    """
    if points >= 50:
        raise InputError("chance is 50%, so a difference from it must be under 50 points.")
    return 1 - (points / 50) ** 2


CHANCE_TEST = Test(
    "percentage points of correct answers above chance",
    "the report's two-sided test against chance at 5%",
    lambda difference, error, df: -float(stdtrit(df, ALPHA / 2)),
)
