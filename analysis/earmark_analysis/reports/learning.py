"""The learning curve, for trials of any paradigm that ended with feedback."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from earmark_analysis.answers.selection import YES
from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, Section, TableBlock
from earmark_analysis.document.wording import corrected_p, number
from earmark_analysis.paradigms.base import Analysis, Topic, table
from earmark_analysis.paradigms.comparing import accuracy_gap, as_named
from earmark_analysis.paradigms.systems import tables
from earmark_analysis.paradigms.systems.accuracy import PERCENT
from earmark_analysis.paradigms.systems.voices import fit_for, whom
from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.mixed_model.fit import MixedModel

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_BLOCKS = 8
FEWEST_IN_A_BLOCK = 10
ROLES = ["listener", "sentence", "speaker", "stimulus"]


def learning_topics(analysis: Analysis[Any]) -> list[Topic]:
    answers = analysis.answers
    if not analysis.has("with_feedback") or (scores := analysis.percent_right()) is None:
        return []
    trained = answers["with_feedback"].str.casefold().isin(YES)
    places = analysis.numbers("position") if analysis.has("position") else answers.index
    rows = answers.filter(ROLES).assign(answer=scores, place=places)[trained].dropna()
    rows["trial"] = rows.groupby("listener")["place"].rank(method="first").astype(int)
    return [Learning(analysis, rows)] if rows["trial"].max() > 1 else []


class Learning(Topic):
    def __init__(self, analysis: Analysis[Any], rows: pd.DataFrame) -> None:
        """`rows` have each listener's `trial`, counted from 1, and its `answer` from 0 to 100."""
        self.options = analysis.options
        longest = int(rows["trial"].max())
        self.blocks = int(np.clip(longest // FEWEST_IN_A_BLOCK, 2, MOST_BLOCKS))
        self.rows = rows.assign(block=(rows["trial"] - 1) * self.blocks // longest + 1)

    @cached_property
    def _model(self) -> MixedModel:
        return fit_for(self.rows, self.options.speakers, by="block")

    @table
    def learning(self) -> pd.DataFrame:
        spans = self.rows.groupby("block").agg(
            from_trial=("trial", "min"),
            to_trial=("trial", "max"),
            listeners=("listener", "nunique"),
        )
        scores = tables.scores(self._model, scale=PERCENT).set_index("block")
        return spans.join(scores[["n", "mean", "ci_low", "ci_high"]]).reset_index()

    @table
    def learning_gain(self) -> pd.DataFrame:
        """The last block less the first. It is the only pair that is tested."""
        pairs = tables.comparisons(self._model, scale=PERCENT).astype({"first": str, "second": str})
        row = as_named(pairs, [(str(self.blocks), "1")]).drop(columns=["first", "second"])
        return row.assign(p_adjusted=holm(row["p"].to_numpy(), self.options.looks))

    def findings(self) -> Iterator[str]:
        first, *_, last = self.learning.to_dict("records")
        (gain,) = self.learning_gain.to_dict("records")
        told = (
            f"With feedback, accuracy went from {number(first['mean'], 1)}% in trials "
            f"{_span(first)} to {number(last['mean'], 1)}% in trials {_span(last)}."
        )
        if not np.isnan(gain["p"]):
            limits = gain["difference"], gain["ci_low"], gain["ci_high"]
            change = accuracy_gap("block").told("the last block", "the first", *limits)
            p = corrected_p(gain["p_adjusted"], 1, self.options.looks)
            told += f" {change}{whom(self._model)}, {p}."
        yield told

    def methods(self) -> Iterator[str]:
        yield (
            "For the learning curve, each listener's answers were taken in order, in "
            f"{self.blocks} blocks. The last was compared with the first in a linear mixed model, "
            "which allows for who answered each block, and on which items."
        )

    def sections(self) -> Iterator[Section]:
        caption = "Percent correct as the trials went on, with 95% intervals."
        curve = Figure("learning", caption, self._draw, 2.8)
        yield Section("Learning curve", [curve, TableBlock(self.learning, caption, "learning")])

    def _draw(self, canvas: "Canvas") -> None:
        axes, rows = canvas.subplots(), self.learning
        middle = (rows["from_trial"] + rows["to_trial"]) / 2
        axes.vlines(middle, rows["ci_low"], rows["ci_high"], color=charts.ACCENT, lw=1.4)
        axes.plot(middle, rows["mean"], "o-", color=charts.ACCENT, markersize=5)
        axes.set(xlabel="Trial", ylabel="Percent correct", xlim=(0, rows["to_trial"].max() + 1))
        axes.locator_params(axis="x", integer=True)
        axes.grid(axis="y")


def _span(block: dict[Any, Any]) -> str:
    return f"{block['from_trial']:,}–{block['to_trial']:,}"
