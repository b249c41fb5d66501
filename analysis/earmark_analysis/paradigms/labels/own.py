"""Where each clip has labels of its own, as in a rhyme test.

Kappa and the consensus take every label to be on offer for every clip, and would find near-perfect
agreement among listeners who guess. So these answers get accuracy and counts instead.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from earmark_analysis.answers.label_codings import SEPARATOR
from earmark_analysis.document.blocks import Section, TableBlock
from earmark_analysis.document.wording import count, number
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.labels import methods
from earmark_analysis.paradigms.labels.accuracy import of_answers
from earmark_analysis.paradigms.labels.analysis import CHOSEN, CORRECT, LabelAnalysis
from earmark_analysis.paradigms.labels.tables import LabelTables
from earmark_analysis.paradigms.measure import OVERALL, Measure, percent_correct

MOST_ROWS = 20


class OwnLabels(LabelAnalysis):
    """With the same labels for every clip, it changes nothing."""

    @cached_property
    def offered(self) -> "pd.Series[Any]":
        """For each answer, the labels in the order shown."""
        cells = self.answers["offered"]
        own = {cell: tuple(map(str.strip, cell.split(SEPARATOR))) for cell in cells.unique()}
        return cells.map(own.__getitem__)

    @cached_property
    def labels_vary(self) -> bool:
        return self.has("offered") and len(set(map(frozenset, self.offered.unique()))) > 1

    def check(self) -> None:
        split, named = self.annotation_type.split, self.answers.filter(["answer", "truth"])
        for _, cells in named.items() if self.has("offered") else ():
            pairs = zip(cells, self.offered, strict=True)
            if any(stray := [not set(split(cell)) <= set(own) for cell, own in pairs]):
                cause = "{} is not among the labels that were offered. Correct one of the two."
                raise self.origin.error(cells[stray], cause)
        super().check()

    def check_size(self) -> None:
        if not self.labels_vary:
            super().check_size()

    def tables(self) -> dict[str, Callable[[], pd.DataFrame | None]]:
        tables = super().tables()
        if not self.labels_vary:
            return tables
        return {name: make for name, make in tables.items() if name not in vars(LabelTables)} | {
            "accuracy": lambda: self._overall,
            "confusion": lambda: self._confusions,
            "clip_labels": lambda: self._clip_labels,
            "positions": lambda: self._positions,
        }

    @cached_property
    def _overall(self) -> pd.DataFrame | None:
        if not len(self.correct):
            return None
        row = of_answers(self.correct, self.scored_rows, self.sampling)
        row.insert(0, "method", "listeners")
        return row.rename(columns={"estimate": "percent_correct"})

    @cached_property
    def _offers(self) -> pd.DataFrame:
        """A row for each label that each answer could have named."""
        rows = self.answers.filter(["stimulus", "system", "truth", "answer"])
        rows = rows.assign(label=self.offered).explode("label")
        rows["position"] = rows.groupby(level=0).cumcount() + 1
        for flag, column in {"chosen": "answer", "right": "truth"}.items():
            if column in rows:
                named = {cell: {*self.annotation_type.split(cell)} for cell in {*rows[column]}}
                pairs = zip(rows["label"], rows[column], strict=True)
                rows[flag] = [label in named[cell] for label, cell in pairs]
        return rows

    def _counted(self, *keys: str) -> pd.DataFrame:
        rows = self._offers.groupby(list(keys)).agg(answers=("chosen", "size"), n=("chosen", "sum"))
        return rows.assign(percent=100 * rows["n"] / rows["answers"]).reset_index()

    @cached_property
    def _clip_labels(self) -> pd.DataFrame:
        return self._counted("stimulus", *filter(self.has, ("system", "truth")), "label")

    @cached_property
    def _confusions(self) -> pd.DataFrame | None:
        if not len(self.correct):
            return None
        rows = self._counted("truth", "label").rename(columns={"label": "answer"})
        return rows[rows["truth"] != ""].reset_index(drop=True)

    @cached_property
    def _positions(self) -> pd.DataFrame:
        rows = self._counted("position")
        if self.has("truth"):
            right = self._offers.groupby("position")["right"].mean()
            rows["percent_truth"] = 100 * right.to_numpy()
        return rows

    @cached_property
    def _mistakes(self) -> pd.DataFrame:
        if (rows := self._confusions) is None:
            return pd.DataFrame()
        pairs = zip(rows["answer"], rows["truth"], strict=True)
        wrong = [label not in self.annotation_type.split(truth) for label, truth in pairs]
        return rows[wrong].query("n > 0").sort_values("percent", ascending=False, kind="stable")

    def findings(self) -> Iterator[str]:
        if not self.labels_vary:
            yield from super().findings()
        elif self._overall is None:
            clips = self._clip_labels.groupby("stimulus")["percent"].max()
            yield (
                f"Each of the {count(len(clips), 'clip')} had its own labels. Its commonest one "
                f"was chosen in {clips.mean():.0f}% of its answers, on average."
            )
        else:
            (row,) = self._overall.to_dict("records")
            what = "the true label" if self.annotation_type.exclusive else "exactly the true tags"
            yield (
                f"Listeners chose {what} in {number(row['percent_correct'], 1)}% of answers"
                f"{self.sampling.interval(row['ci_low'], row['ci_high'], 1)}."
            )
            for worst in self._mistakes.head(1).to_dict("records"):
                yield (
                    f"The likeliest mistake was “{worst['answer']}” for “{worst['truth']}”, in "
                    f"{worst['n']:,} of {count(worst['answers'], 'answer')}."
                )

    def methods(self) -> Iterable[str]:
        if not self.labels_vary:
            return super().methods()
        return [
            *(methods.intervals(self) if len(self.correct) else ()),
            "The labels differed between clips, so no kappa or consensus was estimated.",
        ]

    def sections(self) -> Iterator[Section]:
        if not self.labels_vary:
            yield from super().sections()
            return
        if len(self._mistakes):
            caption = "The likeliest mistakes, among the answers that could have made each."
            yield Section("Confusions", [TableBlock(self._mistakes, caption, "confusion", 12)])
        caption = "How often each of a clip's own labels was chosen."
        clips = TableBlock(self._clip_labels, caption, "clip_labels", MOST_ROWS)
        caption = "How often the label in each position was chosen"
        caption += ", and how often it was the truth." if self.has("truth") else "."
        yield Section("Labels chosen", [clips, TableBlock(self._positions, caption, "positions")])

    def headlines(self) -> Iterator[Headline]:
        if not self.labels_vary:
            yield from super().headlines()
        elif self._overall is not None:
            names = self.scored_as.unique()
            row = self._overall.assign(name=names[0] if len(names) == 1 else OVERALL)
            yield Headline(CORRECT, headline_rows(row, "name", "percent_correct"))

    def measured(self) -> list[str]:
        if not self.labels_vary:
            return super().measured()
        return [CORRECT if len(self.correct) else CHOSEN]

    @property
    def scored_as(self) -> "pd.Series[str]":
        if not self.labels_vary:
            return super().scored_as
        systems = self.answers.get("system", pd.Series(OVERALL, self.answers.index))
        return systems[self.correct.index].replace("", "(empty)")

    def describe(self, measure: str) -> Measure:
        if self.labels_vary and measure == CORRECT:
            return percent_correct("system", "for {}")
        return super().describe(measure)
