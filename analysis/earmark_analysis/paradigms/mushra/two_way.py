"""Systems × an attribute, with the fair comparisons that `fair_pairs` explains."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from earmark_analysis.paradigms.mushra.fair_pairs import Pair, WithFairPairs
from earmark_analysis.paradigms.systems.two_way import ModeledTwoWay
from earmark_analysis.statistics.mixed_model.fit import MixedModel, fit_mixed_model


@dataclass(frozen=True, eq=False)
class FairTwoWay(ModeledTwoWay):
    #: The ratings to compare some pairs on, with their `value`.
    fair: Mapping[Pair, pd.DataFrame] = field(default_factory=dict)

    def compared(self) -> Mapping[str, MixedModel]:
        return {
            value: WithFairPairs.of(model, self._fair_models(value))
            for value, model in self.model.apart.items()
        }

    def _fair_models(self, value: str) -> dict[Pair, MixedModel]:
        roles = self.model.table.columns
        within = {pair: rows[roles][rows["value"] == value] for pair, rows in self.fair.items()}
        return {
            pair: fit_mixed_model(rows)
            for pair, rows in within.items()
            if rows["system"].nunique() == len(pair)
        }
