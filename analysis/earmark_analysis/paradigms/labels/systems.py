"""Where labels have a truth and clips a system: how often each system's clips were got right."""

from collections.abc import Collection, Iterator
from functools import cached_property, partial

import pandas as pd

from earmark_analysis.document.blocks import Figure, Section, TableBlock
from earmark_analysis.document.charts import height_for
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import table
from earmark_analysis.paradigms.comparing import Gap, accuracy_gap
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.labels.analysis import CORRECT
from earmark_analysis.paradigms.labels.options import LabelOptions
from earmark_analysis.paradigms.labels.own import OwnLabels
from earmark_analysis.paradigms.plannable import Plannable
from earmark_analysis.paradigms.speakers import count_voices
from earmark_analysis.paradigms.systems import tables
from earmark_analysis.paradigms.systems.accuracy import PERCENT, AccuracyPairs
from earmark_analysis.paradigms.systems.contenders import RanksSystems, SystemOptions, significant
from earmark_analysis.paradigms.systems.figures import draw_scores
from earmark_analysis.paradigms.systems.findings import Standings
from earmark_analysis.paradigms.systems.limits import MOST_SYSTEMS
from earmark_analysis.paradigms.systems.power import systems_forecast
from earmark_analysis.paradigms.systems.two_way import ModeledTwoWay
from earmark_analysis.paradigms.systems.voices import fit_for, for_new_voices
from earmark_analysis.paradigms.two_way import Crosses, TwoWay
from earmark_analysis.statistics.power.forecast import LISTENER, SENTENCE, Forecast
from earmark_analysis.statistics.power.typical import RESIDUAL, Typical

SHOWN = ["system", "n", "mean", "ci_low", "ci_high"]


class SystemLabelOptions(LabelOptions, SystemOptions):
    pass


class SystemAccuracy(OwnLabels, RanksSystems, Crosses, Plannable):
    options: SystemLabelOptions
    typical = Typical(
        {LISTENER: 25, SENTENCE: 150, RESIDUAL: 1100},
        "assumed, for answers of which 85% are right",
        seconds=3,
        designs={"every": False, "latin-square": True},
        in_percent=True,
    )

    @cached_property
    def model_roles(self) -> pd.DataFrame:
        """In a rhyme test that names no sentences, each word among its rhymes counts as one."""
        roles = self.answers.filter(["listener", "system", "sentence", "speaker", "stimulus"])
        if self.labels_vary and self.has("truth") and not self.has("sentence"):
            rhymes = self.offered.map(lambda labels: "|".join(sorted(labels)))
            return roles.assign(sentence=self.truth + " among " + rhymes)
        return roles

    @cached_property
    def _scored(self) -> pd.DataFrame:
        """The answers that have a truth and a system."""
        rows = self.model_roles.loc[self.correct.index].assign(answer=100.0 * self.correct)
        return rows[rows["system"] != ""] if self.has("system") else rows.assign(system="")[:0]

    @cached_property
    def _pairs(self) -> AccuracyPairs | None:
        if not 1 < self._scored["system"].nunique() <= MOST_SYSTEMS:
            return None
        return AccuracyPairs(fit_for(self._scored, self.speakers), "system", self.options.looks)

    @table
    def scores(self) -> pd.DataFrame | None:
        if self._pairs is None:
            return None
        return tables.scores(self._pairs.model, scale=PERCENT).drop(columns=["median", "sd"])

    @table
    def comparisons(self) -> pd.DataFrame | None:
        return self._pairs.rows if self._pairs else None

    @property
    def gap(self) -> Gap:
        return accuracy_gap("system")

    def compared_values(self) -> "pd.Series[float]":
        return self._scored.set_index("system")["answer"]

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame | None:
        return self.comparisons

    @property
    def holds_for_new_voices(self) -> bool:
        return self._pairs is not None and for_new_voices(self._pairs.model)

    def voices_of(self, names: Collection[str]) -> int:
        return count_voices(self._scored[self._scored["system"].isin(names)])

    def two_way(self, values: "pd.Series[str]") -> TwoWay | None:
        if self._scored.empty:
            return None
        rows = self._scored.assign(value=values)
        return ModeledTwoWay.of(rows, self.speakers, CORRECT, self.gap, PERCENT)

    def forecast(self, difference: float) -> Forecast:
        if self._pairs is None:
            raise InputError(
                "it compares no systems. That takes a `truth`, and a `system` with two values or "
                "more. Leave the pilot out to use typical variances."
            )
        return systems_forecast(self, self._pairs.model, pd.Series(self._pairs.model.means.value))

    def merits(self) -> "pd.Series[float]":
        return tables.merits(self._pairs.model) if self._pairs else pd.Series(dtype=float)

    def wins(self) -> pd.DataFrame:
        rows = pd.DataFrame(self.comparisons)
        return significant(rows, rows["difference"])

    def findings(self) -> Iterator[str]:
        if pairs := self._pairs:
            standings = Standings(pairs.model, self.contenders, "highest", self.options.looks)
            yield standings.extremes("accuracy", PERCENT, "{:.1f}%".format)
            if not self.options.planned:
                yield from standings.differences(pairs.compared, pairs.rows, self.gap)
        yield from super().findings()

    def methods(self) -> Iterator[str]:
        yield from super().methods()
        if self._pairs:
            yield from self._pairs.methods()
            yield from self.standing_methods()

    def headlines(self) -> Iterator[Headline]:
        if self.scores is None:
            yield from super().headlines()
        else:
            rows = headline_rows(self.scores, "system", "mean")
            yield Headline(CORRECT, rows, merit=self.contending_merits(), pairs=self.comparisons)

    def sections(self) -> Iterator[Section]:
        if self._pairs and (scores := self.scores) is not None:
            draw = partial(draw_scores, scores=scores.set_index("system"), label=CORRECT)
            caption = f"{CORRECT} by system, with 95% intervals."
            figure = Figure("scores", caption, draw, height_for(len(scores)))
            rows = TableBlock(self.with_ranks(scores[SHOWN]), caption, "scores")
            yield Section("Accuracy by system", [figure, rows])
            yield self._pairs.section()
        yield from super().sections()
