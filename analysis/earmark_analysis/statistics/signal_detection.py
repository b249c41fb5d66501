"""Sensitivity and bias from hits and false alarms, after Stanislaw and Todorov (1999)."""

import numpy as np
from scipy.special import gammaln, ndtri

from earmark_analysis.statistics.arrays import FloatArray, ratio


def a_prime(hit_rate: FloatArray, false_alarm_rate: FloatArray) -> FloatArray:
    """Nonparametric sensitivity: 0.5 is chance, 1 is perfect, and below chance mirrors above.

    >>> a_prime(np.array([0.8, 0.2, 1.0]), np.array([0.2, 0.8, 1.0]))
    array([0.875, 0.125, 0.5  ])
    """
    gap = hit_rate - false_alarm_rate
    room = 4 * (np.maximum(hit_rate, false_alarm_rate) - hit_rate * false_alarm_rate)
    return np.where(gap == 0, 0.5, 0.5 + ratio(gap * (1 + np.abs(gap)), room))


def b_double_prime(hit_rate: FloatArray, false_alarm_rate: FloatArray) -> FloatArray:
    """Grier's bias, from −1 (always "yes") to 1. Undefined when both rates are 0 or 1.

    >>> b_double_prime(np.array([1.0, 1.0]), np.array([0.3, 0.0]))
    array([-1., nan])
    """
    hits, alarms = hit_rate * (1 - hit_rate), false_alarm_rate * (1 - false_alarm_rate)
    return ratio(
        np.where(hit_rate >= false_alarm_rate, hits - alarms, alarms - hits), hits + alarms
    )


def z_rate(count: FloatArray, trials: FloatArray) -> FloatArray:
    """The normal deviate of a rate. One of 0 or 1 is moved in by half a trial, to stay finite.

    d′ is z(hits) − z(false alarms), and the criterion is −(z(hits) + z(false alarms)) / 2.
    """
    return np.asarray(ndtri(ratio(np.clip(count, 0.5, trials - 0.5), trials)))


def exact_p(hits: int, signals: int, false_alarms: int, noises: int) -> float:
    """Fisher's exact test that hits and false alarms are equally likely: twice the smaller tail.

    >>> round(exact_p(4, 4, 0, 4), 4)
    0.0286
    """
    yeses = hits + false_alarms
    possible = np.arange(max(0, yeses - noises), min(signals, yeses) + 1)
    cells = [possible, signals - possible, yeses - possible, noises - yeses + possible]
    logs = -gammaln(np.array(cells) + 1).sum(axis=0)
    chances = np.exp(logs - logs.max())
    tail = min(chances[possible >= hits].sum(), chances[possible <= hits].sum())
    return float(min(1, 2 * tail / chances.sum()))
