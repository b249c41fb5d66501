"""The trade between misses and false alarms, as a threshold on scores moves."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earmark_analysis.statistics.arrays import BoolArray, FloatArray

RESAMPLES = 2000
SEED = 0


@dataclass(frozen=True)
class Roc:
    """Rates when scores at or above each threshold are accepted. The first accepts nothing."""

    thresholds: FloatArray
    hit_rates: FloatArray
    false_alarm_rates: FloatArray

    @classmethod
    def of(cls, scores: FloatArray, is_target: BoolArray) -> Self:
        """Needs targets and nontargets. Equal scores are accepted together."""
        negated, rank = np.unique(-scores, return_inverse=True)
        hits, alarms = (
            np.bincount(rank[kind] + 1, minlength=len(negated) + 1).cumsum() / kind.sum()
            for kind in (is_target, ~is_target)
        )
        return cls(np.append(np.inf, 0 - negated), hits, alarms)

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.hit_rates, self.false_alarm_rates))

    @property
    def equal_error_rate(self) -> float:
        """Where the curve, joined by straight lines, has as many misses as false alarms.

        >>> Roc.of(np.array([1.0, 2, 3, 4]), np.array([False, False, True, True])).equal_error_rate
        0.0
        """
        return float(_crossings(self.hit_rates[None], self.false_alarm_rates[None])[0])

    @property
    def equal_error_threshold(self) -> float:
        return float(self.thresholds[np.argmax(self.hit_rates + self.false_alarm_rates >= 1)])


def _crossings(hit_rates: FloatArray, alarm_rates: FloatArray) -> FloatArray:
    """The equal error rate of each row's curve."""
    excess = hit_rates + alarm_rates - 1
    rows, after = np.arange(len(excess)), np.argmax(excess >= 0, axis=1)
    back = excess[rows, after] / (excess[rows, after] - excess[rows, after - 1])
    return np.asarray((1 - back) * alarm_rates[rows, after] + back * alarm_rates[rows, after - 1])


def eer_interval(
    scores: FloatArray, is_target: BoolArray, speakers: NDArray[np.intp] | None = None
) -> tuple[float, float]:
    """A 95% interval of the equal error rate, by the Bayesian bootstrap (Rubin, 1981).

    Half a trial is added beyond each end of the scores, as in Jeffreys' interval, so that a test
    without errors does not claim certainty. With `speakers` (numbered from 0), each one's trials
    are also reweighted together, and the wider limits are kept.
    """
    roc = Roc.of(scores, is_target)
    # Only thresholds near the crossing matter, so the others share bins. That bounds the cost.
    steps = np.geomspace(0.2 / len(scores), 1, 100)
    near = np.searchsorted(roc.hit_rates + roc.false_alarm_rates - 1, [*-steps, 0, *steps])
    edges = np.unique(roc.thresholds[np.append(near, near - 1).clip(0, len(roc.thresholds) - 1)])
    bins = len(edges) - np.searchsorted(edges, scores, side="right") + 1
    width = len(edges) + 3
    random = np.random.default_rng(SEED)
    kinds = (is_target, ~is_target)

    def limits(weights: list[FloatArray]) -> FloatArray:
        for drawn in weights:
            drawn[:, [1, -1]] += random.gamma(0.5, size=(RESAMPLES, 2))
        rates = [drawn.cumsum(axis=1) / drawn.sum(axis=1, keepdims=True) for drawn in weights]
        return np.quantile(_crossings(*rates), [0.025, 0.975])

    counts = [np.bincount(bins[kind], minlength=width) for kind in kinds]
    found = [limits([random.gamma(count, size=(RESAMPLES, width)) for count in counts])]
    if speakers is not None:
        size = speakers.max() + 1
        cells = speakers * width + bins
        tables = [np.bincount(cells[k], minlength=size * width).reshape(size, -1) for k in kinds]
        shares = random.exponential(size=(RESAMPLES, size))
        found.append(limits([shares @ table for table in tables]))
    ends = np.append(found, roc.equal_error_rate)
    return float(ends.min()), float(ends.max())
