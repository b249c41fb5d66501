"""Simulated studies whose truth is known. Each module lists its own as `CASES`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Target(NamedTuple):
    """The range, in percent, within which the mean of some outcomes must lie."""

    name: str
    low: float
    high: float


COVERS = Target("95% interval covers", 93, 98)
#: For counts so small, or so near an end of the scale, that no interval can be held under 98%.
COVERS_AT_LEAST = Target("95% interval covers (discrete)", 93, 100)
FALSE_ALARM = Target("false alarms", 0, 7)
CLEAR_MISSED = Target("a clear result is missed", 0, 10)
#: Whether a pair is found when analyzed alone, less whether it is found among other systems.
POWER_LOST = Target("power lost to other systems", -100, 10)


@dataclass(frozen=True)
class Case:
    name: str
    #: Simulates and analyzes one study. By what is checked and its target, it gives one outcome
    #: or several, such as whether each system's interval holds its true mean.
    study: Callable[[np.random.Generator], Mapping[tuple[str, Target], object]]
    #: How many studies the test suite runs of it, if any.
    quick: int = 0


def covered(truth, rows, low="ci_low", high="ci_high"):
    """For each row. A missing interval covers nothing."""
    return np.asarray((rows[low] <= truth) & (truth <= rows[high]))
