"""The sequential best-worst model (Marley and Louviere, 2005).

The best of a trial is chosen with a chance in proportion to its worth. The worst is then chosen
from the rest, in proportion to the inverse of its worth.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from earmark_analysis.statistics.arrays import Codes, FloatArray

MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class Choices:
    """A row for each clip on offer in each choice. A trial makes two choices."""

    clip: Codes
    choice: Codes
    system: Codes
    #: 1 in a choice of the best, and -1 in one of the worst.
    sign: FloatArray
    #: 1 for the clip that was chosen, and 0 for the others.
    chosen: FloatArray

    @classmethod
    def of(cls, trial: Codes, system: Codes, mark: FloatArray) -> Self:
        """From a row for each clip, whose `mark` is 1 for the best, -1 for the worst, or 0."""
        clip = np.r_[: len(mark), np.flatnonzero(mark < 1)]
        sign = np.where(np.arange(len(clip)) < len(mark), 1.0, -1.0)
        choice, chosen = 2 * trial[clip] + (sign < 0), 1.0 * (mark[clip] == sign)
        # Where some of a trial's clips are left out, the chosen one may be among them.
        kept = np.bincount(choice, chosen)[choice] > 0
        numbers = np.unique(choice[kept], return_inverse=True)[1]
        return cls(clip[kept], numbers, system[clip[kept]], sign[kept], chosen[kept])

    def chances(self, log_worths: FloatArray) -> FloatArray:
        weights = np.exp(self.sign * log_worths[self.system])
        return np.asarray(weights / np.bincount(self.choice, weights)[self.choice])

    def by_system(self, values: FloatArray, systems: int) -> coo_array:
        """Choices × systems."""
        return coo_array((values, (self.choice, self.system)), (len(self.choice), systems))


@dataclass(frozen=True, eq=False)
class BestWorstFit:
    choices: Choices
    #: They average 0 among the systems of each `island`.
    log_worths: FloatArray
    #: Systems that some chain of trials joins have the same number. Others cannot be compared.
    island: Codes
    #: Whether choices were added, to keep the ratios of the worths finite.
    smoothed: bool

    @cached_property
    def information(self) -> FloatArray:
        return _information(self.choices, self.log_worths)

    @cached_property
    def covariance(self) -> FloatArray:
        """Of the log worths, were all choices independent."""
        same = self.island[:, None] == self.island
        return np.asarray(np.linalg.inv(self.information + same) - same / same.sum(axis=0) ** 2)

    @cached_property
    def surprises(self) -> FloatArray:
        """For each row of `choices`, its pull on its system's log worth."""
        return self.choices.sign * (self.choices.chosen - self.choices.chances(self.log_worths))


def best_worst(trial: Codes, system: Codes, mark: FloatArray) -> BestWorstFit:
    """Maximum likelihood, from a row for each clip as in `Choices.of`.

    Where some systems never lost to the rest, the likelihood has no maximum. Only then, half a
    choice for each system is added, shared evenly among all the clips on offer.

    >>> marks = np.array([1, -1] * 3 + [-1, 1])
    >>> fit = best_worst(np.arange(8) // 2, np.arange(8) % 2, marks)
    >>> print(np.exp(fit.log_worths[0] - fit.log_worths[1]).round(6))
    3.0
    """
    choices, size = Choices.of(trial, system, mark), int(system.max()) + 1
    above = choices.chosen == (choices.sign > 0)
    beats = choices.by_system(1.0 * above, size).T @ choices.by_system(1.0 * ~above, size) > 0
    islands, island = connected_components(beats, connection="weak")
    smoothed = bool(connected_components(beats, connection="strong")[0] > islands)
    offered = np.bincount(choices.choice)
    added = smoothed * 0.5 * size / max(len(offered), 1)
    target = (choices.chosen + added / offered[choices.choice]) / (1 + added)
    log_worths, same = np.zeros(size), island[:, None] == island
    for _ in range(MOST_STEPS):
        pulls = choices.sign * (target - choices.chances(log_worths))
        # Newton's method. Adding `same` fixes each island's sum, which the likelihood leaves free.
        step = np.linalg.solve(
            _information(choices, log_worths) + same, np.bincount(choices.system, pulls, size)
        )
        log_worths += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return BestWorstFit(choices, log_worths, island, smoothed)


def _information(choices: Choices, log_worths: FloatArray) -> FloatArray:
    chances = choices.by_system(choices.chances(log_worths), len(log_worths)).tocsr()
    return np.asarray(np.diag(chances.sum(axis=0)) - (chances.T @ chances).toarray())
