"""The word-marking analysis: its tables, with what the report says of them and their power."""

from collections.abc import Iterator

import pandas as pd

from earmark_analysis.document.blocks import Section
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.plannable import Plannable
from earmark_analysis.paradigms.systems.main_model import MainModel
from earmark_analysis.paradigms.systems.power import systems_forecast
from earmark_analysis.paradigms.systems.two_way import ModeledTwoWay
from earmark_analysis.paradigms.systems.voices import fit_for
from earmark_analysis.paradigms.two_way import Crosses, TwoWay, cell_numbers
from earmark_analysis.paradigms.word_marking import report
from earmark_analysis.paradigms.word_marking.marks import numbers_in
from earmark_analysis.paradigms.word_marking.tables import MARKED, WordMarkingTables
from earmark_analysis.statistics.power.forecast import LISTENER, SENTENCE, Forecast
from earmark_analysis.statistics.power.typical import RESIDUAL, Typical


class WordMarking(WordMarkingTables, Plannable, Crosses):
    typical = Typical(
        {LISTENER: 5, SENTENCE: 40, RESIDUAL: 100},
        "assumed, for sentences of ten words of which one or two are marked",
        seconds=12,
        designs={"latin-square": True, "every": False},
        in_percent=True,
    )

    def findings(self) -> Iterator[str]:
        return report.findings(self)

    def methods(self) -> Iterator[str]:
        return report.methods(self)

    def sections(self) -> Iterator[Section]:
        return report.sections(self)

    def headlines(self) -> Iterator[Headline]:
        rows = headline_rows(self.scores, "system", "mean")
        yield Headline(MARKED, rows, merit=self.contending_merits(), pairs=self.comparisons)

    def measures(self) -> dict[str, pd.DataFrame]:
        rows = self.scores.rename(columns={"system": "name", "mean": "estimate"})
        return {MARKED: rows[["name", "n", "estimate", "se", "df"]]}

    def describe(self, measure: str) -> Measure:
        return Measure("the share of marked words", "system", "of {}", averaged=True, whole=100)

    def observations(self) -> dict[str, pd.DataFrame]:
        """The values whose means are the measures, so that `compare` can pair them."""
        rows = self.shares(self.answers["system"])
        return {MARKED: rows.rename(columns={"system": "name", "answer": "value"})}

    def estimates(self) -> "pd.Series[float]":
        totals = self.counts.groupby(self.answers["system"]).sum()
        return (100 * totals["marked"] / totals["words"]).rename(MARKED)

    def main_model(self) -> MainModel:
        return MainModel(MARKED, self.model, self.modeled.drop(columns="answer"))

    def percent_right(self) -> "pd.Series[float] | None":
        """Of the words, those that were marked or left as the truth has them."""
        if not self.has("truth"):
            return None
        pairs = zip(self.marks, numbers_in(self.answers["truth"]), strict=True)
        wrong = pd.Series([len(given ^ true) for given, true in pairs], self.answers.index)
        return 100 * (1 - wrong / self.counts["words"])

    def two_way(self, values: "pd.Series[str]") -> TwoWay:
        rows = self.shares(cell_numbers(self.design.assign(value=values))).assign(value=values)
        return ModeledTwoWay.of(rows, self.speakers, MARKED, self.gap, self.scale)

    def forecast(self, difference: float) -> Forecast:
        # A forecast is for new sentences, of which a pilot with one passage tells nothing.
        model = fit_for(self.shares(self.answers["system"]), self.speakers)
        return systems_forecast(self, model, pd.Series(model.means.value))
