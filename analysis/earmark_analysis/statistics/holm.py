"""Holm's (1979) correction for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.looks import Looks, allowing_for, runs


def holm(p: FloatArray, looks: Looks = 1, sides: int = 2) -> FloatArray:
    """Adjusted p-values, valid however the tests depend on one another. A NaN counts as no test.

    They also allow for the `looks` that a growing study has had, this one included.

    >>> holm(np.array([0.04, 0.01, np.nan, 0.03]))
    array([0.06, 0.03,  nan, 0.06])
    """
    p = allowing_for(p, looks, sides)
    tests = np.count_nonzero(~np.isnan(p))
    order = np.argsort(p)[:tests]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(tests, 0, -1)).clip(max=1)
    return np.asarray(np.minimum(runs(looks) ** 2 * adjusted, 1))


def p_columns(p: ArrayLike, looks: Looks, sides: int = 2, name: str = "p") -> dict[str, FloatArray]:
    """A table's p-values and its `p_adjusted`, from ordinary ones. Both allow for planned looks."""
    own = allowing_for(np.asarray(p, float), looks, sides)
    return {name: own, "p_adjusted": holm(own, runs(looks))}
