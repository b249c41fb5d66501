"""The best-worst analysis: its tables, with what the report says of them and their power."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import softmax

from earmark_analysis.document.blocks import Section
from earmark_analysis.paradigms.best_worst import power, report
from earmark_analysis.paradigms.best_worst.tables import BestWorstTables
from earmark_analysis.paradigms.best_worst.trials import of_whole_trials
from earmark_analysis.paradigms.best_worst.two_way import BestWorstTwoWay
from earmark_analysis.paradigms.comparing import turned
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.plannable import Plannable
from earmark_analysis.paradigms.two_way import Crosses, TwoWay, cell_numbers
from earmark_analysis.paradigms.voices import Voices
from earmark_analysis.statistics.power.forecast import Forecast

WORTH, LEAD = "Worth (%)", "Lead in log worth"


class BestWorst(BestWorstTables, Plannable, Crosses):
    typical = power.TYPICAL

    def findings(self) -> Iterator[str]:
        return report.findings(self)

    def methods(self) -> Iterator[str]:
        return report.methods(self)

    def sections(self) -> Iterator[Section]:
        return report.sections(self)

    def headlines(self) -> Iterator[Headline]:
        if self.model.joined:
            rows = headline_rows(self.worths, "system", "worth", times=100)
            yield Headline(WORTH, rows, merit=self.contending_merits(), pairs=self.comparisons)

    def measures(self) -> dict[str, pd.DataFrame]:
        """A worth depends on the rivals, so only a pair's ratio is the same in two evaluations."""
        rows = pd.concat([self.comparisons, turned(self.comparisons)])
        rows = rows[rows["first"] < rows["second"]].sort_values(["first", "second"])
        heard = self.answers["system"].value_counts()
        rows = rows.assign(
            name=rows["first"] + " against " + rows["second"],
            n=np.minimum(rows["first"].map(heard), rows["second"].map(heard)),
            estimate=rows["difference"],
        )
        return {LEAD: rows[["name", "n", "estimate", "se", "df"]].reset_index(drop=True)}

    def describe(self, measure: str) -> Measure:
        return Measure(f"the {LEAD.lower()}", "pair", "of {}", unit="units")

    def estimates(self) -> "pd.Series[float]":
        worths = 100 * softmax(self.model.fit.log_worths) if self.model.joined else np.nan
        return pd.Series(worths, pd.Index(self.names), name=WORTH)

    def two_way(self, values: "pd.Series[str]") -> TwoWay | None:
        rows = self.clips.assign(value=of_whole_trials(values, self.clips["trial"]))
        if not rows["mark"].any():
            return None
        voices = Voices.of(rows, cell_numbers(rows), self.speakers)
        return BestWorstTwoWay("Log worth", self.gap, rows, voices)

    def forecast(self, difference: float) -> Forecast:
        return power.best_worst_forecast(self.model)
