"""What holds for the sentences tested, where they are too few to show it for new ones."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, cast

import pandas as pd

from earmark_analysis.document.wording import corrected_p, joined
from earmark_analysis.paradigms.base import Analysis, Topic
from earmark_analysis.paradigms.comparing import Compares
from earmark_analysis.reports.planned import Planned, is_planned
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.pair_rates import SENTENCES

#: From so many sentences on, their number alone hides no clear result.
ENOUGH = 10
SIDES = ["first", "second"]


class TheseSentences(Topic):
    def __init__(self, analysis: Analysis[Any]) -> None:
        self.analysis, self.compares = analysis, cast(Compares, analysis)
        self._columns = list(filter(analysis.has, ["sentence", *SENTENCES]))

    @cached_property
    def _count(self) -> int:
        cells = (self.analysis.answers[column].unique() for column in self._columns)
        # A trial with two sentences may name them as "a + b".
        return len({name for own in cells for cell in own for name in cell.split(" + ")} - {""})

    def _unshared(self, answers: pd.DataFrame) -> pd.DataFrame:
        """With a sentence of its own for each answer, none is a draw that several answers share."""
        return answers.assign(**dict.fromkeys(self._columns, answers.index.astype(str)))

    @cached_property
    def _only_for_these(self) -> pd.DataFrame:
        """The pairs that are shown to differ for these sentences, and not for new ones."""
        if not 1 < self._count < ENOUGH or (own := self._tests(self.analysis)).empty:
            return pd.DataFrame()
        if (unshown := own[~(own["p_adjusted"] < ALPHA)]).empty:
            return pd.DataFrame()
        fixed = self.analysis.on(self._unshared(self.analysis.answers))
        if len(self.analysis.screened_out):
            fixed.screened_out = self._unshared(self.analysis.screened_out)
        rows = self._tests(fixed)
        wanted = {*map(frozenset, unshown[SIDES].to_numpy())}
        chosen = [frozenset(pair) in wanted for pair in rows[SIDES].to_numpy()]
        return rows[chosen].query(f"p_adjusted < {ALPHA}").sort_values("p", kind="stable")

    def _tests(self, analysis: Analysis[Any]) -> pd.DataFrame:
        if is_planned(analysis):
            return Planned(analysis).planned
        rows: pd.DataFrame | None = analysis.tables().get("comparisons", pd.DataFrame)()
        if rows is None or rows.empty:
            return pd.DataFrame()
        names = self.compares.in_question({*self.compares.compared_values().index.unique()})
        inside = rows[SIDES].isin(list(names)).sum(axis=1)
        return rows[inside.eq(inside.max())]

    @property
    def _tested(self) -> int:
        planned = self.analysis.options.planned
        return len(planned or pd.DataFrame(self.analysis.tables()["comparisons"]()))

    def findings(self) -> Iterator[str]:
        if (rows := self._only_for_these).empty:
            return
        clearest, *others = rows.to_dict("records")
        pair = [clearest[side] for side in SIDES]
        told = self.compares.gap.told(*pair, clearest["difference"])
        told = told if told.startswith(pair[0]) else told[0].lower() + told[1:]
        yield (
            f"For these {self._count} sentences, a difference is shown"
            f"{self.compares.for_whom(pair).replace(' for', ' with', 1)}: {told} "
            f"({corrected_p(clearest['p_adjusted'], self._tested, self.analysis.options.looks)})."
        )
        if others:
            pairs = (f"{row['first']} against {row['second']}" for row in others)
            yield f"So is one for {joined(pairs, most=4)}."
        yield "With so few sentences, that is not shown for new ones."

    def methods(self) -> Iterator[str]:
        if not self._only_for_these.empty:
            yield (
                "For what holds for the sentences tested, the same tests were run again without "
                "the sentence as a random effect."
            )
