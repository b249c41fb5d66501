"""Boundaries for a test that is looked at as it grows, by Lan and DeMets's (1983) alpha spending.

`shares` are the shares of the whole test's information at each look so far. They rise by 0.01
or more, up to 1. Tests are two-sided, and each side spends by O'Brien and Fleming's function.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, ndtri_exp

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.estimates import ALPHA

#: Paths further from zero than this many standard deviations are too rare to count.
_REACH = 10
#: The critical z of the levels that are tabulated: from a level of 1, through `ALPHA`, to 1e-15.
_TABULATED = -ndtri(ALPHA / 2) * np.arange(58) / 14


def boundaries(shares: Sequence[float], alpha: float = ALPHA) -> FloatArray:
    """The z that a difference must exceed at each look.

    >>> boundaries([0.25, 0.5, 0.75, 1]).round(3)
    array([4.333, 2.963, 2.359, 2.014])
    """
    return np.concatenate(list(_boundaries(shares, np.array([alpha]))))


def repeated_p(p: FloatArray, shares: tuple[float, ...]) -> FloatArray:
    """The least level at which each two-sided p would cross the boundary of the last look.

    Unlike other p-values for such tests, it holds whatever the reason for stopping there.

    >>> repeated_p(np.array([0.003]), (0.25, 0.5)).round(3)
    array([0.05])
    """
    z, needed = -ndtri(p / 2), _last_boundaries(shares)
    beyond = _TABULATED[-1] * z / needed[-1]
    critical = np.where(z > needed[-1], beyond, np.interp(z, needed, _TABULATED))
    return np.asarray(np.maximum(2 * ndtr(-critical), p))


@lru_cache(256)
def nominal_level(shares: tuple[float, ...], alpha: float = ALPHA) -> float:
    """What an ordinary p must be under, at the last look."""
    return float(2 * ndtr(-boundaries(shares, alpha)[-1]))


def chances_of_going_on(shares: Sequence[float], limits: FloatArray) -> FloatArray:
    """For each look, the chance that a z without drift has not yet risen above its limit.

    >>> chances_of_going_on([0.5, 1], np.zeros(2)).round(3)
    array([0.5  , 0.375])
    """
    paths, mass, chances = np.zeros((1, 1)), np.ones((1, 1)), []
    for share, added, limit in zip(shares, np.diff([0, *shares]), limits, strict=True):
        low, high = share**0.5 * np.clip([[[-_REACH]], [[limit]]], -_REACH, _REACH)
        chances.append((mass * ndtr((high - paths) / added**0.5)).sum())
        paths, mass = _stepped(paths, mass, added**0.5, low, high)
    return np.asarray(np.clip(chances, 0, 1))


@lru_cache(256)
def _last_boundaries(shares: tuple[float, ...]) -> FloatArray:
    return list(_boundaries(shares, 2 * ndtr(-_TABULATED)))[-1]


@cache
def _nodes() -> tuple[FloatArray, FloatArray]:
    return np.polynomial.legendre.leggauss(96)


def _stepped(
    paths: FloatArray, mass: FloatArray, step: float, low: FloatArray, high: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The paths that lie between `low` and `high` after one more normal step, and their mass."""
    (nodes, weights), half = _nodes(), (high - low) / 2
    reached = (high + low) / 2 + half * nodes
    moves = (reached[:, :, None] - paths[:, None, :]) / step
    density = np.einsum("ank,ak->an", np.exp(-(moves**2) / 2), mass) / (2 * np.pi) ** 0.5 / step
    return reached, half * weights * density


def _boundaries(shares: Sequence[float], alphas: FloatArray) -> Iterator[FloatArray]:
    """Follows the paths that have not crossed yet, with a row for each level.

    A path is z times the root of the share, which grows by independent normal steps.
    """
    paths, mass = np.zeros((len(alphas), 1)), np.ones((len(alphas), 1))
    before, log_before = 0.0, np.full(len(alphas), -np.inf)
    for share in shares:
        root, step = share**0.5, (share - before) ** 0.5
        # On one side, and as logarithms, since an early look may spend less than a float can hold.
        log_spent = np.log(2) + log_ndtr(ndtri(alphas / 4) / root)
        log_new = log_spent + np.log1p(-np.exp(log_before - log_spent))
        # As if every earlier crossing would cross now too, and as if none would.
        low, high = -ndtri_exp(log_spent), -ndtri_exp(log_new)
        while (high - low).max() > 1e-7:
            middle = (low + high) / 2
            crossing = (mass * ndtr((paths - root * middle[:, None]) / step)).sum(axis=1)
            too_low = (crossing > np.exp(log_new)) | (middle > _REACH - 1)
            low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
        yield high
        edge = root * np.minimum(high, _REACH)[:, None]
        paths, mass = _stepped(paths, mass, step, -edge, edge)
        before, log_before = share, log_spent
