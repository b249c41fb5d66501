"""What `compare` knows of one figure in two evaluations, and of the voices behind it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.speakers import count_voices
from earmark_analysis.reports.observations import Observations


class Gap(NamedTuple):
    """One figure on both sides, with the standard error and df of their difference."""

    measure: str
    name: str
    n_first: float
    n_second: float
    first: float
    second: float
    se: float
    df: float
    #: The roles that canceled. None where the error is not clustered, and comes from each side's.
    common: list[str] | None = None
    #: One voice against others cannot show how much of a difference is due to voices.
    lone_voice: bool = False
    #: How many rows it averages.
    averaged: int = 1

    @classmethod
    def of(cls, measure: str, name: str, rows: Observations) -> "Gap":
        """As yet without a test."""
        (n_first, n_second), (first, second) = rows.sizes, rows.means
        return cls(measure, name, n_first, n_second, first, second, np.nan, np.nan)


class VoiceCounts(NamedTuple):
    first: int
    second: int
    together: int

    @classmethod
    def of(cls, first: Iterable[str], second: Iterable[str]) -> "VoiceCounts":
        """From the cells of each side's column speaker, which may name two voices."""
        one, other = ([v for cell in side for v in cell.split(" + ")] for side in (first, second))
        tables = (pd.DataFrame({"speaker": own}) for own in (one, other, one + other))
        return cls(*map(count_voices, tables))

    @property
    def differ(self) -> bool:
        return 0 < min(self.first, self.second) < self.together
