"""What an analysis gives, so that the option `by` can cross its systems with an attribute."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.comparing import Gap
from earmark_analysis.paradigms.voices import Voices
from earmark_analysis.statistics import two_way
from earmark_analysis.statistics.arrays import BoolArray, Codes, FloatArray
from earmark_analysis.statistics.two_way import FTest

CELL_COLUMNS = ["value", "system", "n", "mean", "ci_low", "ci_high"]
PAIR_COLUMNS = ["value", "first", "second", "difference", "ci_low", "ci_high", "p"]


@dataclass(frozen=True, eq=False)
class TwoWay:
    """One measure, for each system at each value of an attribute. Nothing is fitted until asked."""

    #: For an axis, such as "Mean rating".
    label: str
    gap: Gap
    #: A row for each answer, with `value` and `system`.
    rows: pd.DataFrame
    voices: Voices
    #: That of the intervals of differences.
    level: float = field(default=0.95, kw_only=True)

    @property
    def kind(self) -> str:
        """What the column `system` holds."""
        return self.gap.kind

    @property
    def kinds(self) -> str:
        """What the differences are between."""
        return " or ".join(f"{kind}s" for kind in self.gap.kind.split(" or "))

    @cached_property
    def grid(self) -> pd.DataFrame:
        """The `value`, `system` and `n` of each cell that has answers, in sorted order."""
        return self.rows.groupby(["value", "system"]).size().reset_index(name="n")

    @cached_property
    def cells(self) -> pd.DataFrame:
        """`CELL_COLUMNS`."""
        raise NotImplementedError

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """`PAIR_COLUMNS`, for the pairs of systems within each value."""
        raise NotImplementedError

    def test(self, contrasts: FloatArray) -> FTest:
        """`contrasts` has a column for each row of `grid`."""
        raise NotImplementedError

    @property
    def testable(self) -> BoolArray:
        """Which rows of `grid` the tests can use."""
        return np.ones(len(self.grid), bool)

    def interaction(self, systems: Collection[str] | None = None) -> FTest:
        """Whether the differences between all systems, or these, depend on the value."""
        among = True if systems is None else self.grid["system"].isin(systems).to_numpy()
        return self._tested(two_way.interaction, self.testable & among)

    def main_effect(self) -> FTest | None:
        """Whether the values differ, over the systems. None where such an average means nothing."""
        return self._tested(two_way.main_effect, self.testable)

    def _tested(self, hypothesis: Callable[[Codes, Codes], FloatArray], used: BoolArray) -> FTest:
        if not used.any():
            return FTest(0)
        own = hypothesis(*(pd.factorize(self.grid[name][used])[0] for name in ("system", "value")))
        contrasts = np.zeros((len(own), len(used)))
        contrasts[:, used] = own
        return self.test(contrasts)

    def table(self) -> pd.DataFrame:
        """The cells, as the table of that name has them."""
        return self.cells

    def cautions(self, attribute: str) -> Iterator[str]:
        """Sentences on what the tests leave out, or do not hold for."""
        return iter(())

    def methods(self) -> Iterator[str]:
        raise NotImplementedError


class Crosses:
    """Among the bases of an analysis that `Compares`, it brings `cells` and `interactions`."""

    def two_way(self, values: "pd.Series[str]") -> TwoWay | None:
        """`values` has one for each answer. None where these answers compare nothing."""
        raise NotImplementedError


def cell_numbers(rows: pd.DataFrame) -> pd.Series:
    """For each row, the place of its `value` and `system` in `TwoWay.grid`."""
    return rows.groupby(["value", "system"]).ngroup()
