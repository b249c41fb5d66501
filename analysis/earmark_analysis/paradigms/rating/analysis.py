"""The rating analysis: its tables, with what the report says of them and the power they promise."""

from collections.abc import Iterator

import pandas as pd

from earmark_analysis.document.blocks import Section
from earmark_analysis.paradigms.base import Topic
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.plannable import Plannable
from earmark_analysis.paradigms.rating import power, prose
from earmark_analysis.paradigms.rating.ordinal import OrdinalRatings
from earmark_analysis.paradigms.rating.reliability import Reliability
from earmark_analysis.paradigms.rating.sections import rating_sections
from earmark_analysis.paradigms.rating.tables import RatingTables
from earmark_analysis.paradigms.systems.main_model import MainModel
from earmark_analysis.paradigms.systems.two_way import ModeledTwoWay
from earmark_analysis.paradigms.two_way import Crosses, TwoWay
from earmark_analysis.statistics.power.forecast import Forecast


class Rating(RatingTables, Plannable, Crosses):
    typical = power.TYPICAL

    def findings(self) -> Iterator[str]:
        return prose.findings(self)

    def methods(self) -> Iterator[str]:
        return prose.methods(self)

    def sections(self) -> Iterator[Section]:
        return rating_sections(self)

    def topics(self) -> Iterator[Topic]:
        if self.options.ordinal:
            yield OrdinalRatings(self)
        yield Reliability(self)

    def main_model(self) -> MainModel:
        return MainModel(self.label, self.model, self.answers)

    def headlines(self) -> Iterator[Headline]:
        yield Headline(
            self.label,
            headline_rows(self.scores, "system", "mean"),
            decimals=1 if self.scale.high - self.scale.low > 20 else 2,
            merit=self.contending_merits(),
            pairs=self.comparisons,
        )

    def forecast(self, difference: float) -> Forecast:
        return power.rating_forecast(self, self.model)

    def two_way(self, values: "pd.Series[str]") -> TwoWay:
        rows = self.answers.assign(value=values)
        return ModeledTwoWay.of(rows, self.speakers, self.label, self.gap, self.scale)
