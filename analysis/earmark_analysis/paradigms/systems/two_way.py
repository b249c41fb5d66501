"""Systems × an attribute, for ratings or any other response that the mixed model takes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from earmark_analysis.paradigms.comparing import Gap
from earmark_analysis.paradigms.speakers import Speakers
from earmark_analysis.paradigms.systems.tables import ordinary_comparisons, scores
from earmark_analysis.paradigms.two_way import CELL_COLUMNS, PAIR_COLUMNS, TwoWay, cell_numbers
from earmark_analysis.paradigms.voices import Voices
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.two_factors import TwoFactorModel
from earmark_analysis.statistics.two_way import FTest

ITEMS = {"sentence": "sentence", "stimulus": "clip"}


@dataclass(frozen=True, eq=False)
class ModeledTwoWay(TwoWay):
    scale: Scale

    @classmethod
    def of(
        cls, rows: pd.DataFrame, speakers: Speakers | None, label: str, gap: Gap, scale: Scale
    ) -> Self:
        """`rows` has listener, system, value and answer, and perhaps the other roles."""
        return cls(label, gap, rows, Voices.of(rows, cell_numbers(rows), speakers), scale)

    @cached_property
    def _held(self) -> list[str]:
        """The roles of which each cell has just one, which is then a part of that cell."""
        items = self.rows.filter(list(ITEMS)).groupby(cell_numbers(self.rows))
        return [role for role in ITEMS if role in self.rows and items[role].nunique().max() == 1]

    @cached_property
    def model(self) -> TwoFactorModel:
        table = self.rows.filter(["system", "value", "answer", "stimulus"]).join(self.voices.sample)
        return TwoFactorModel(table.drop(columns=self._held), not self.voices.random)

    @cached_property
    def cells(self) -> pd.DataFrame:
        found = {value: scores(own, scale=self.scale) for value, own in self.model.apart.items()}
        return pd.concat(found, names=["value"]).reset_index(0)[CELL_COLUMNS]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        found = {
            value: ordinary_comparisons(own, scale=self.scale, level=self.level)
            for value, own in self.compared().items()
        }
        return pd.concat(found, names=["value"]).reset_index(0)[PAIR_COLUMNS]

    def compared(self) -> Mapping[str, MixedModel]:
        """For each value, the model that its pairs come from."""
        return self.model.apart

    def test(self, contrasts: FloatArray) -> FTest:
        return self.model.test(contrasts)

    def cautions(self, attribute: str) -> Iterator[str]:
        for role in self._held[:1]:
            yield (
                f"Each {self.kind} has just one {ITEMS[role]} for each value of {attribute}, "
                f"so these results hold only for those {ITEMS[role]}s."
            )

    def methods(self) -> Iterator[str]:
        yield (
            f"The F tests come from a linear mixed model with a mean for each {self.kind} at "
            "each value."
        )
        effects = self.voices.effects(cell_numbers(self.rows))
        yield f"Its random effects of {effects} interact with both factors."
        yield (
            "The tests have Satterthwaite’s degrees of freedom, and allow for unequal variances "
            "after Welch and Box."
        )
        yield ("Intervals and comparisons within a value rest on its answers alone.")
