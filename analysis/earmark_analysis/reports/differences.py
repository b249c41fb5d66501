"""How the same measures differ between two evaluations."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Block, Figure, Section, TableBlock
from earmark_analysis.document.wording import joined, number
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.speakers import for_whom
from earmark_analysis.reports.difference_findings import Sentences, clearest
from earmark_analysis.reports.difference_methods import methods
from earmark_analysis.reports.pairing import Pairing, without_overall
from earmark_analysis.statistics.correlation import pearson
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.holm import holm

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

UNNAMED = ("the first", "the second")
MOST_LABELED = 30
#: How many rows of the headline measure get a sentence of their own.
MOST_TOLD = 3
FIGURES = [
    *("n_first", "n_second", "first", "second", "difference"),
    *("ci_low", "ci_high", "t", "df", "p", "p_adjusted"),
]


class Differences(Topic):
    def __init__(self, pairing: Pairing, names: tuple[str, str]) -> None:
        self.pairing = pairing
        self.names = names

    @table
    def overall(self) -> pd.DataFrame | None:
        """First minus second, over all that the two share."""
        rows = self._overall.rename(columns={"averaged": "conditions"})
        return rows[["measure", "name", "conditions", *FIGURES]] if len(rows) else None

    @cached_property
    def _overall(self) -> pd.DataFrame:
        return self._tested(self.pairing.overall)

    @table
    def differences(self) -> pd.DataFrame:
        """First minus second."""
        return self._tested(self.pairing.shared)[["measure", "name", *FIGURES]]

    def _tested(self, rows: pd.DataFrame) -> pd.DataFrame:
        first, second, se, df = rows[["first", "second", "se", "df"]].to_numpy(float).T
        gap = Estimates(first - second, se, df)
        describe = self.pairing.sides[0].describe
        most = np.array([100 if describe(own).whole == 100 else np.inf for own in rows["measure"]])
        low, high = np.clip(gap.interval(), -most, most)
        df = np.where(np.isfinite(df * se), df, np.nan)
        return self._adjusted(
            rows.assign(difference=gap.value, ci_low=low, ci_high=high, t=gap.t, df=df, p=gap.p)
        )

    @table
    def correlation(self) -> pd.DataFrame:
        summaries = []
        for measure, rows in self.differences.groupby("measure", sort=False):
            rows = without_overall(rows)
            link = asdict(pearson(rows["first"].to_numpy(), rows["second"].to_numpy()))
            gaps = rows["difference"]
            totals = {"mean_difference": gaps.mean(), "summed_difference": gaps.sum()}
            summaries.append({"measure": measure, **link, **totals})
        return self._adjusted(pd.DataFrame(summaries).rename(columns={"r": "pearson_r"}))

    def _adjusted(self, rows: pd.DataFrame) -> pd.DataFrame:
        by_measure, looks = rows.groupby("measure")["p"], self.pairing.looks
        return rows.assign(p_adjusted=by_measure.transform(lambda p: holm(p.to_numpy(), looks)))

    def _each_measure(self) -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
        for _, summary in self.correlation.iterrows():
            yield summary["measure"], _of(self.differences, summary["measure"]), summary

    def findings(self) -> Iterator[str]:
        for place, (measure, rows, summary) in enumerate(self._each_measure()):
            say, parts = self._sentences(measure), without_overall(rows)
            for _, row in _of(self._overall, measure).iterrows():
                yield say.overall(row, len(parts))
            if len(parts) > 1:
                yield from say.one_by_one(parts, most=1 if place else MOST_TOLD)
            if place == 0:
                yield from self._not_for_new_voices(measure)
                if pd.notna(summary["pearson_r"]):
                    yield say.correlation(summary)
        shared = self.pairing.shared
        if lone := shared["name"][shared["lone_voice"]].unique().tolist():
            yield (
                f"There is no test of {joined(lone)}: one voice cannot show how much of a "
                "difference is due to the choice of voices. The option speakers=fixed tests just "
                "these voices."
            )

    def _sentences(self, measure: str) -> Sentences:
        voices, random = self.pairing.voices.together, self.pairing.holds_for_new_voices(measure)
        whom = f" {for_whom(voices, random=random)}" if voices else ""
        return Sentences(self.pairing.sides[0].describe(measure), in_sentences(self.names), whom)

    def _not_for_new_voices(self, measure: str) -> Iterator[str]:
        pairing, own = self.pairing, self._claims(measure)
        # With other voices on each side, what holds only for those tested may be just the voices.
        if pairing.voices.together < 2 or pairing.voices.differ:
            return
        random = pairing.random_speakers
        if len(clearest(own)) == (len(own) if random else 0):
            return
        other = Differences(pairing.taking("fixed" if random else "random"), self.names)
        these, new = (other, self) if random else (self, other)
        clear = clearest(these._claims(measure))
        unshown = clear[~clear["name"].isin(clearest(new._claims(measure))["name"])]
        if len(unshown):
            say = these._sentences(measure)
            yield say.only_for_these(unshown) if random else say.not_for_new(unshown)

    def _claims(self, measure: str) -> pd.DataFrame:
        """The tests that the findings tell of."""
        parts = without_overall(_of(self.differences, measure))
        return pd.concat([_of(self._overall, measure), parts if len(parts) > 1 else parts[:0]])

    def methods(self) -> Iterator[str]:
        return methods(self.pairing, self.names)

    def sections(self) -> Iterator[Section]:
        shown = ["first", "second", "difference", "ci_low", "ci_high", "p_adjusted"]
        sides = f"{self.names[0]} (first) minus {self.names[1]} (second)"
        if self.overall is not None:
            caption = f"Over all that both evaluations had: {sides}."
            overall = self.overall[["measure", "name", *shown]]
            yield Section("Overall", [TableBlock(overall, caption, "overall")])
        caption = "Agreement between the two evaluations, with the interval and test of r."
        yield Section("Correlation", [TableBlock(self.correlation, caption, "correlation")])
        for measure, rows, summary in self._each_measure():
            blocks: list[Block] = []
            if len(points := without_overall(rows)) > 1:
                r = f" Pearson’s r is {number(summary['pearson_r'])}."
                caption = f"{measure} in both evaluations. On the dotted line they are equal.{r}"
                draw = partial(_scatter, points, self.names)
                blocks.append(Figure(f"scatter {measure.lower()}", caption, draw, 4.6))
            blocks.append(TableBlock(rows[["name", *shown]], f"{measure}: {sides}.", "differences"))
            yield Section(measure, blocks)


def in_sentences(names: tuple[str, str]) -> tuple[str, str]:
    """Without quotation marks, "lower in before than in after" is no sentence."""
    one, other = (f"“{name}”" for name in names)
    return (f"{UNNAMED[0]} evaluation", UNNAMED[1]) if names == UNNAMED else (one, other)


def _of(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    return rows[rows["measure"] == measure]


def _scatter(rows: pd.DataFrame, names: tuple[str, str], canvas: "Canvas") -> None:
    axes = canvas.subplots()
    values = rows[["first", "second"]].to_numpy()
    margin = 0.1 * np.ptp(values) or 1
    limits = (values.min() - margin, values.max() + margin)
    axes.plot(limits, limits, color=charts.MUTED, linewidth=0.7, linestyle=":")
    axes.plot(rows["first"], rows["second"], "o", color=charts.ACCENT, markersize=4)
    axes.set(xlim=limits, ylim=limits, aspect=1)
    axes.set(xlabel=charts.short(names[0]), ylabel=charts.short(names[1]))
    moved_most = rows["difference"].abs().rank(ascending=False, method="first") <= 8
    labels = rows["name"].where(moved_most | (len(rows) <= MOST_LABELED), "")
    charts.label_points(axes, labels, rows["first"], rows["second"])
