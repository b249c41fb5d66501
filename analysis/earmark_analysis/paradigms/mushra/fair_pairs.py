"""Comparisons with the hidden reference, by whose ratings the listeners were screened.

The rule keeps those who happened to rate the hidden reference high, so an identical system would
seem worse. A fair comparison also has the listeners whom the rule excluded, but who would have
passed had the other system been the reference. Neither of the two is then favored. For a clearly
worse system there are no such listeners, and nothing changes.

The anchor's rule gets no such treatment: by nearly any system, everyone would have passed it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np
import pandas as pd

from earmark_analysis.scoring.mushra_rules import HIDDEN_REFERENCE, missed_reference
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import IndexArray

Pair = frozenset[str]


def fair_answers(
    kept: pd.DataFrame, screened_out: pd.DataFrame, reference: str
) -> Iterator[tuple[Pair, pd.DataFrame]]:
    """Each pair with `reference` that gains listeners, and the ratings to compare the two on."""
    own = screened_out[screened_out["excluded_by"] == HIDDEN_REFERENCE]
    reasons = own.groupby(["system", "listener"])["answer"].agg(list).map(missed_reference)
    passing = reasons[reasons == ""].reset_index()
    for other, rows in passing.groupby("system"):
        pair = frozenset({reference, str(other)}).intersection(kept["system"].unique())
        if len(pair) == 2:
            added = own[own["listener"].isin(rows["listener"])]
            both = pd.concat([kept, added.reindex(columns=kept.columns, fill_value="")])
            yield pair, both[both["system"].isin(pair)]


@dataclass(frozen=True)
class WithFairPairs(MixedModel):
    """Takes some differences from models of their own."""

    pairs: Mapping[Pair, MixedModel] = field(default_factory=dict)

    @classmethod
    def of(cls, model: MixedModel, pairs: Mapping[Pair, MixedModel]) -> Self:
        return cls(**{one.name: getattr(model, one.name) for one in fields(model)}, pairs=pairs)

    def differences(self, first: IndexArray, second: IndexArray) -> Estimates:
        usual = super().differences(first, second)
        columns = np.array([usual.value, usual.standard_error, usual.df])
        for row, names in enumerate(zip(self.names[first], self.names[second], strict=True)):
            if model := self.pairs.get(frozenset(names)):
                ends = model.names.get_indexer(pd.Index(names))
                fair = replace(model, fixed_speakers=self.fixed_speakers).differences(
                    ends[:1], ends[1:]
                )
                columns[:, row] = np.ravel([fair.value, fair.standard_error, fair.df])
        return Estimates(*columns)
