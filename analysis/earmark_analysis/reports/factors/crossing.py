"""One attribute crossed with the systems: its rows of each table, with their corrections."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from earmark_analysis.paradigms.base import Analysis
from earmark_analysis.paradigms.systems.contenders import RanksSystems
from earmark_analysis.paradigms.two_way import Crosses, TwoWay
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.looks import confidence
from earmark_analysis.statistics.two_way import FTest
from earmark_analysis.tables.ordering import numeric_order

#: Each value has a model of its own, and the tests cost the cube of the cells.
MOST_VALUES, MOST_CELLS = 200, 1000


class Crossing:
    def __init__(self, name: str, analysis: Analysis[Any], values: "pd.Series[str]") -> None:
        """Answers whose value is "" are left out."""
        self.name, self.is_system = name, values.name == "system"
        values = values[analysis.answers.index]
        self.values = values[values != ""]
        self.without_value = len(values) - len(self.values)
        self.analysis = analysis
        if self.without_value and len(self.values):
            self.analysis = analysis.on(analysis.answers.loc[self.values.index])
            self.analysis.screened_out = analysis.screened_out

    @cached_property
    def whole(self) -> TwoWay | None:
        """However large it is. None where there is nothing to cross."""
        if self.values.empty or self.is_system or not isinstance(self.analysis, Crosses):
            return None
        found = self.analysis.two_way(self.values)
        return found and replace(found, level=confidence(self.analysis.options.looks))

    @cached_property
    def fits(self) -> bool:
        if self.whole is None:
            return False
        return len(self.whole.grid) <= MOST_CELLS and self.values.nunique() <= MOST_VALUES

    @property
    def two_way(self) -> TwoWay:
        assert self.whole is not None
        return self.whole

    @cached_property
    def interaction(self) -> FTest:
        return self.two_way.interaction()

    @cached_property
    def main_effect(self) -> FTest | None:
        return self.two_way.main_effect()

    @cached_property
    def contenders(self) -> list[str] | None:
        """None where all are."""
        if isinstance(self.analysis, RanksSystems) and self.analysis.contenders.aside:
            return self.analysis.contenders.names
        return None

    @cached_property
    def among_contenders(self) -> FTest:
        """The interaction without the others, if there are any."""
        return self.two_way.interaction(self.contenders) if self.contenders else FTest(0)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return self.in_order(self.two_way.cells, "value", "system")

    @cached_property
    def pairs(self) -> pd.DataFrame:
        rows = self.in_order(self.two_way.pairs, "value")
        return rows.assign(**p_columns(rows["p"], self.analysis.options.looks))

    @cached_property
    def for_other_voices(self) -> "Crossing":
        """With speakers fixed if they are random here, and random if they are fixed."""
        other = self.analysis.with_options(speakers=self.two_way.voices.other_option)
        return Crossing(self.name, other, self.values)

    def in_order(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """As the option `names` lists them, and otherwise with 2 before 10."""

        def places(names: "pd.Series[str]") -> "pd.Series[int]":
            order = [*self.analysis.part.given_names, *sorted(names.unique(), key=numeric_order)]
            return names.map({name: place for place, name in enumerate(dict.fromkeys(order))})

        return rows.sort_values(list(columns), key=places, kind="stable", ignore_index=True)
