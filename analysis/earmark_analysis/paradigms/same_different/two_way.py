"""Conditions × an attribute, in trials whose two clips each have a speaker and a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.comparing import Gap
from earmark_analysis.paradigms.same_different.sample import Sample
from earmark_analysis.paradigms.two_way import CELL_COLUMNS, TwoWay, cell_numbers
from earmark_analysis.paradigms.voices import Voices
from earmark_analysis.statistics.arrays import BoolArray, FloatArray
from earmark_analysis.statistics.pair_rates import PairRates
from earmark_analysis.statistics.two_way import FTest


@dataclass(frozen=True, eq=False)
class RatesTwoWay(TwoWay):
    sample: Sample

    @classmethod
    def of(cls, rows: pd.DataFrame, sample: Sample, label: str, gap: Gap) -> Self:
        """`rows` has system, value and an answer of 0 or 100, on the index of their trials."""
        voices = Voices(sample.voices, sample.voices > 1, sample.random, sample.modeled)
        return cls(label, gap, rows, voices, sample)

    @cached_property
    def _rates(self) -> PairRates:
        trials = self.sample.modeled.loc[self.rows.index]
        return PairRates(trials, self.rows["answer"] > 0, cell_numbers(self.rows), compared=True)

    @cached_property
    def cells(self) -> pd.DataFrame:
        percents = self._rates.percents().rename(columns={"estimate": "mean"})
        return self.grid.join(percents.drop(columns="n"))[CELL_COLUMNS]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        value, system = self.grid["value"].to_numpy(), self.grid["system"].to_numpy()
        first, second = np.nonzero(np.triu(value[:, None] == value, 1))
        gaps = self._rates.differences(first, second)
        low, high = np.clip(gaps.interval(self.level), -100, 100)
        names = {"value": value[first], "first": system[first], "second": system[second]}
        tests = {"difference": gaps.value, "ci_low": low, "ci_high": high, "p": gaps.p}
        return pd.DataFrame(names | tests)

    @property
    def testable(self) -> BoolArray:
        return self._rates.comparable

    def test(self, contrasts: FloatArray) -> FTest:
        return self._rates.test(contrasts)

    def cautions(self, attribute: str) -> Iterator[str]:
        if left_out := int((~self.testable).sum()):
            yield (
                f"The F tests of {attribute} leave out {left_out:,} of {len(self.grid):,} cells, "
                "which had just one listener, or only one of the two kinds of pairs."
            )

    def methods(self) -> Iterator[str]:
        yield self.sample.method("These intervals and tests")
        yield "Each F sets its contrasts’ summed squares against their summed variances."
        if "is_same" in self.sample.modeled:
            yield "The cells were weighted to one mix of same and different pairs for the tests."
