"""Percent correct, compared between systems or conditions by the mixed model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from earmark_analysis.document.blocks import Place, Section, TableBlock
from earmark_analysis.document.wording import joined
from earmark_analysis.paradigms.systems.tables import MOST_ROWS, PAIR_COLUMNS, comparisons
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.looks import Looks
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import RESIDUAL

PERCENT = Scale(0, 100, 100)


@dataclass(frozen=True, eq=False)
class AccuracyPairs:
    #: Of answers that are 100 where they were right, and otherwise 0.
    model: MixedModel
    #: What its systems are: "system" or "condition".
    kind: str
    looks: Looks

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self.compared(self.model)

    def compared(self, model: MixedModel) -> pd.DataFrame:
        return comparisons(model, scale=PERCENT, looks=self.looks)

    def methods(self) -> Iterator[str]:
        if tests := int(self.rows["p"].count()):
            terms = filter(self.model.is_random, self.model.components.terms)
            names = [term.name.replace("system", self.kind) for term in terms]
            effects = [name for name in names if name != RESIDUAL] or ["listener"]
            correction = f", with Holm's correction for {tests:,} comparisons" * (tests > 1)
            yield (
                f"Percent correct was compared between {self.kind}s by two-sided t-tests in a "
                f"linear mixed model with random effects of {joined(effects, 12)}{correction}."
            )

    def section(self) -> Section:
        caption = (
            f"Percent correct for the first {self.kind} minus that for the second. Each interval "
            "is for its pair alone; p is corrected for the number of pairs."
        )
        rows = TableBlock(self.rows[PAIR_COLUMNS], caption, "comparisons", MOST_ROWS)
        return Section(f"Differences between {self.kind}s", [rows], Place.APPENDIX)
