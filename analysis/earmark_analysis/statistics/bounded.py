"""Intervals for means on a scale with ends."""

from typing import NamedTuple

import numpy as np

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.wilson import wilson


class Scale(NamedTuple):
    low: float
    high: float
    #: The least by which two answers can differ.
    step: float


def bounded_interval(
    means: Estimates, answers: FloatArray, scale: Scale, level: float = 0.95
) -> tuple[FloatArray, FloatArray]:
    """Limits inside the scale, for means of so many `answers`.

    Near an end, a sample that happens to lie nearer still also varies less, so a symmetric interval
    falls short on the side away from that end. There it is extended to Wilson's limit, for as many
    yes-or-no answers as would be equally precise. In the middle of the scale it is Student's.

    >>> means = Estimates(np.array([3, 4.9]), np.array([0.1, 0.06]), np.full(2, 19.0))
    >>> np.round(bounded_interval(means, np.full(2, 80.0), Scale(1, 5, 1)), 2).T
    array([[2.79, 3.21],
           [4.68, 5.  ]])
    """
    span = scale.high - scale.low
    share = ((means.value - scale.low) / span).clip(0, 1)
    # A mean at the very end is as uncertain as if one answer had been a step away from it.
    distance = np.maximum(
        np.minimum(share, 1 - share), np.minimum(scale.step / span / answers, 0.5)
    )
    at_an_end = np.isclose(share * (1 - share), 0, atol=1e-12)
    error = np.where(at_an_end, distance, np.minimum(means.standard_error / span, distance))
    skewed = wilson(share, distance * (1 - distance) / error**2, means.df, level)
    low, high = means.interval(level)
    return (
        np.minimum(low, scale.low + span * skewed[0]).clip(scale.low, scale.high),
        np.maximum(high, scale.low + span * skewed[1]).clip(scale.low, scale.high),
    )
