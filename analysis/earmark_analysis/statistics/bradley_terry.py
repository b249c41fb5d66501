"""Worths from paired comparisons (Bradley and Terry, 1952)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, softmax

from earmark_analysis.statistics.arrays import FloatArray

MOST_STEPS = 200


class Worths(NamedTuple):
    #: They sum to 1. All are NaN where no chain of comparisons joins all systems.
    values: FloatArray
    #: Whether wins were added, to keep the ratios of the worths finite.
    smoothed: bool


def bradley_terry(wins: FloatArray) -> Worths:
    """Maximum-likelihood worths w, such that i beats j with probability w[i] / (w[i] + w[j]).

    `wins[i, j]` is how often i beat j. Where some systems never lost to the rest, the likelihood
    has no maximum. Only then, the average system gets half a win and half a loss more, shared
    among the pairs that were compared.

    >>> bradley_terry(np.array([[0, 3], [1, 0]])).values
    array([0.75, 0.25])
    >>> bradley_terry(np.array([[0, 9], [0, 0]]))
    Worths(values=array([0.95, 0.05]), smoothed=True)
    """
    size = len(wins)
    met = wins + wins.T > 0
    if connected_components(met)[0] > 1:
        return Worths(np.full(size, np.nan), False)
    if smoothed := bool(connected_components(wins > 0, connection="strong")[0] > 1):
        wins = wins + met * (0.5 * size / met.sum())
    games, strengths = wins + wins.T, np.zeros(size)
    for _ in range(MOST_STEPS):
        chance = expit(strengths[:, None] - strengths)
        weights = games * chance * chance.T
        # Newton's method. Adding 1 fixes the strengths' sum, which the likelihood leaves free.
        curvature = np.diag(weights.sum(axis=1)) - weights + 1
        step = np.linalg.solve(curvature, (wins - games * chance).sum(axis=1))
        strengths += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-10:
            break
    return Worths(softmax(strengths), smoothed)
