"""Estimates with Student's t intervals and tests."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimates:
    """Arrays of equal length. Where the standard error is NaN, so is all that follows from it."""

    value: Floats
    standard_error: Floats
    df: Floats

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        half_width = stats.t.isf((1 - level) / 2, self.df) * self.standard_error
        return self.value - half_width, self.value + half_width

    @property
    def t(self) -> Floats:
        return self.value / self.standard_error

    @property
    def p(self) -> Floats:
        """Two-sided, against zero."""
        return np.asarray(2 * stats.t.sf(np.abs(self.t), self.df))

    def equivalence_p(self, margin: float) -> Floats:
        """Two one-sided tests (Schuirmann, 1987): small when the value is within ±`margin`."""
        return np.asarray(stats.t.sf((margin - np.abs(self.value)) / self.standard_error, self.df))
