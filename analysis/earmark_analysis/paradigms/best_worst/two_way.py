"""Systems × an attribute. Each value has worths of its own, which average 0 on the log scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.best_worst.worths import Worths
from earmark_analysis.paradigms.two_way import CELL_COLUMNS, PAIR_COLUMNS, TwoWay, cell_numbers
from earmark_analysis.statistics.arrays import BoolArray, FloatArray
from earmark_analysis.statistics.two_way import FTest


@dataclass(frozen=True, eq=False)
class BestWorstTwoWay(TwoWay):
    """Its rows have `trial` and `mark` too."""

    @cached_property
    def worths(self) -> Worths:
        return Worths(self.rows.assign(cell=cell_numbers(self.rows)), self.voices)

    @cached_property
    def _joined(self) -> BoolArray:
        islands = pd.Series(self.worths.fit.island).groupby(self.grid["value"])
        return np.asarray((islands.transform("nunique") == 1) & (islands.transform("size") > 1))

    @cached_property
    def cells(self) -> pd.DataFrame:
        each = np.arange(len(self.grid))
        found = self.worths.estimates(np.eye(len(each)), each[:, None])
        mean, low, high = np.where(self._joined, [found.value, *found.interval()], np.nan)
        return self.grid.assign(mean=mean, ci_low=low, ci_high=high)[CELL_COLUMNS]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        values = self.grid["value"].to_numpy()[self.worths.pairs()[:, 0]]
        rows = self.worths.differences(self.grid["system"], self.level)
        return rows.assign(value=values)[PAIR_COLUMNS]

    @property
    def testable(self) -> BoolArray:
        return np.asarray(self._joined & self.cells["ci_low"].notna())

    def main_effect(self) -> None:
        return None

    def test(self, contrasts: FloatArray) -> FTest:
        if not len(contrasts):
            return FTest(0)
        # Independent choices would leave these uncorrelated, each with a variance of 1.
        root = np.linalg.cholesky(contrasts @ self.worths.fit.covariance @ contrasts.T)
        used = np.flatnonzero(np.abs(contrasts).max(axis=0) > 1e-9)
        found = self.worths.estimates(np.linalg.solve(root, contrasts), used[None, :])
        f = (found.value**2).sum() / (found.standard_error**2).sum()
        return FTest(len(contrasts), len(contrasts) * float(found.df.min()), float(f), 1)

    def cautions(self, attribute: str) -> Iterator[str]:
        if not self._joined.all():
            yield (
                f"For some values of {attribute}, no chain of trials joins all the systems. Those "
                "have no worths, and are left out of the test."
            )

    def methods(self) -> Iterator[str]:
        yield "The best-worst model was fitted with a worth for each system at each value."
        yield (
            "Each F test is a Wald test, divided by the mean factor by which cluster-robust "
            "variances exceed the model's own, after Rao and Scott."
        )
