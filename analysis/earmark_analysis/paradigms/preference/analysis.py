"""The preference analysis: its tables, with what the report says of them and their power."""

from collections.abc import Iterator
from typing import Self

import pandas as pd

from earmark_analysis.document.blocks import Section
from earmark_analysis.paradigms.base import Topic
from earmark_analysis.paradigms.headline import Headline
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.plannable import Plannable
from earmark_analysis.paradigms.preference import findings, measures, methods, power, report
from earmark_analysis.paradigms.preference.ordinal import OrdinalGrades
from earmark_analysis.paradigms.preference.tables import PreferenceTables
from earmark_analysis.paradigms.preference.two_way import two_way
from earmark_analysis.paradigms.ranked import RankedApart
from earmark_analysis.paradigms.two_way import Crosses, TwoWay
from earmark_analysis.statistics.power.forecast import Forecast


class Preference(PreferenceTables, Plannable, RankedApart, Crosses):
    typical = power.TYPICAL

    def findings(self) -> Iterator[str]:
        return findings.findings(self)

    def methods(self) -> Iterator[str]:
        return methods.methods(self)

    def sections(self) -> Iterator[Section]:
        return report.sections(self)

    def topics(self) -> Iterator[Topic]:
        if self.options.ordinal:
            yield OrdinalGrades(self)

    def headlines(self) -> Iterator[Headline]:
        return measures.headlines(self)

    def measures(self) -> dict[str, pd.DataFrame]:
        return measures.by_pair(self)

    def describe(self, measure: str) -> Measure:
        return measures.DESCRIBED[measure]

    def check_comparable(self, other: Self, names: tuple[str, str]) -> None:
        measures.check_grades(self, other, names)

    def observations(self) -> dict[str, pd.DataFrame]:
        """The values whose means are the measures, so that `compare` can pair them."""
        return measures.observations(self)

    def two_way(self, values: "pd.Series[str]") -> TwoWay | None:
        return two_way(self, values)

    def standings(self) -> dict[str, pd.DataFrame]:
        return measures.standings(self)

    def forecast(self, difference: float) -> Forecast:
        return power.preference_forecast(self, difference)

    def in_percent(self) -> bool:
        return not self.graded
