"""Answers as ordered categories, and the thresholds between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import logit

from earmark_analysis.statistics.arrays import Codes, FloatArray

#: Each threshold is a parameter. Beyond this many categories, more tell next to nothing.
MOST_CATEGORIES = 21


@dataclass(frozen=True)
class Categories:
    """A point of the scale that nobody used is no category: its two thresholds would coincide."""

    #: Each answer's category, from 0 up.
    codes: Codes
    #: Thresholds by parameters.
    thresholds: FloatArray
    #: Whether neighboring answers were put together, as for a slider.
    merged: bool

    @classmethod
    def of(cls, answers: FloatArray) -> Self:
        """
        >>> Categories.of(np.array([5.0, 1, 2, 5])).codes
        array([2, 0, 1, 2])
        """
        codes = _coded(answers, MOST_CATEGORIES)
        return cls(codes, np.eye(codes.max()), codes.max() + 1 < len(np.unique(answers)))

    @classmethod
    def symmetric(cls, grades: FloatArray) -> Self:
        """For grades around 0, where "much better" is as far from a tie as "much worse".

        >>> Categories.symmetric(np.array([-3.0, 1, 1])).thresholds.ravel()
        array([-1.,  0.,  1.])
        """
        sided = grades != 0
        sizes = _coded(np.abs(grades[sided]), MOST_CATEGORIES // 2)
        steps, ties = int(sizes.max(initial=-1)) + 1, int(not sided.all())
        codes = np.full(len(grades), steps)
        codes[sided] = np.where(grades[sided] > 0, steps + ties + sizes, steps - 1 - sizes)
        upper = np.eye(steps + ties - 1)
        thresholds = np.vstack([-upper[::-1], np.zeros((1 - ties, len(upper))), upper])
        return cls(codes, thresholds, steps < len(np.unique(np.abs(grades[sided]))))

    @property
    def count(self) -> int:
        return len(self.thresholds) + 1

    def start(self) -> FloatArray:
        """The parameters that fit the answers' shares, were there no effects at all."""
        counts = np.bincount(self.codes, minlength=self.count) + 0.5
        limits = logit(counts.cumsum()[:-1] / counts.sum())
        return np.asarray(limits @ self.thresholds / (self.thresholds**2).sum(axis=0))


def _coded(values: FloatArray, most: int) -> Codes:
    """More than `most` different values are cut into that many runs of about equal size."""
    if len(np.unique(values)) > most:
        values = np.floor((pd.Series(values).rank().to_numpy() - 0.5) * most / len(values))
    return np.unique(values, return_inverse=True)[1]
