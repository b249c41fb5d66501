"""Percent correct, less what guessing among the labels would have got right."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from earmark_analysis.document.blocks import Section, TableBlock
from earmark_analysis.document.wording import joined, number
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.measure import OVERALL
from earmark_analysis.paradigms.speakers import Speakers
from earmark_analysis.paradigms.systems import tables
from earmark_analysis.paradigms.systems.voices import fit_for
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.guessing import corrected_for_guessing

LABEL = "Corrected for guessing"
#: An attribute with more values than this is not broken down.
MOST_VALUES = 30
MOST_TOLD = 4


@dataclass(frozen=True, eq=False)
class Guessing(Topic):
    #: The mixed model's roles, with `right` and the number of `choices` for each answer.
    rows: pd.DataFrame
    #: Each answer's value of the attributes that `by` names.
    by: Mapping[str, "pd.Series[str]"]
    speakers: Speakers | None

    def _scores(self, rows: pd.DataFrame) -> pd.DataFrame:
        points = corrected_for_guessing(rows["right"].to_numpy(), rows["choices"].to_numpy())
        wrong = -100 / (rows["choices"].min() - 1)
        model = fit_for(rows.assign(answer=points), self.speakers)
        found = tables.scores(model, scale=Scale(wrong, 100, 100 - wrong))
        return found[["system", "n", "mean", "ci_low", "ci_high"]]

    @cached_property
    def _overall(self) -> pd.DataFrame:
        return self._scores(self.rows)

    @table
    def corrected_scores(self) -> pd.DataFrame:
        found = {(OVERALL, OVERALL): self._overall}
        for name, values in self.by.items():
            if values.nunique() <= MOST_VALUES:
                cells = self.rows.groupby(values[values != ""])
                found |= {(name, str(value)): self._scores(own) for value, own in cells}
        rows = pd.concat(found, names=["attribute", "value"])
        return rows.reset_index([0, 1]).reset_index(drop=True)

    def headline(self) -> Headline:
        return Headline(LABEL, headline_rows(self._overall, "system", "mean"))

    def findings(self) -> Iterator[str]:
        scores = self._overall.sort_values("mean", ascending=False).set_index("system")["mean"]
        told = [number(v, 1) + f" for {name}" * (len(scores) > 1) for name, v in scores.items()]
        span = f"ran from {told[-1]} to {told[0]}"
        yield (
            "Corrected for guessing, so that chance is 0 and perfect is 100, the score "
            f"{span if len(told) > MOST_TOLD else f'was {joined(told)}'}."
        )

    def methods(self) -> Iterator[str]:
        counts = self.rows["choices"].unique()
        k = f"k = {counts[0]} labels" if len(counts) == 1 else "the k labels of each trial"
        yield (
            "The score corrected for guessing is 100 (R − W / (k − 1)) / N, for R right and W "
            f"wrong answers of N, among {k}."
        )

    def sections(self) -> Iterator[Section]:
        rows = self.corrected_scores if len(self.corrected_scores) > len(self._overall) else None
        caption = "Scores corrected for guessing, with 95% intervals. Chance is 0."
        shown = self._overall if rows is None else rows
        yield Section(LABEL, [TableBlock(shown, caption, "corrected_scores")])
