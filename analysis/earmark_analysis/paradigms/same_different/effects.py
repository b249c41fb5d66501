"""Whether listeners' percent correct depends on a factor: ANOVA and Tukey's test."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.document.blocks import Block, Note, TableBlock
from earmark_analysis.document.wording import count
from earmark_analysis.statistics.anova import Anova, between_anova, within_anova
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.looks import Looks, allowing_for, confidence
from earmark_analysis.statistics.tukey import tukey_between, tukey_within

MOST_LEVELS = 100
_HOLDS = "It allows for listeners alone, so it holds only for the recordings that were played."


@dataclass(frozen=True)
class Effect:
    """The design chooses the test: repeated measures wherever listeners heard several levels."""

    factor: str
    #: Percent correct, with a row for each listener and a column for each level of the factor.
    scores: pd.DataFrame
    looks: Looks

    @cached_property
    def within(self) -> bool:
        return bool(self.scores.count(axis=1).max() > 1)

    @property
    def _samples(self) -> dict[str, FloatArray]:
        return {str(name): column.dropna().to_numpy() for name, column in self.scores.items()}

    @cached_property
    def test(self) -> Anova | None:
        if self.scores.shape[1] > MOST_LEVELS:
            return None
        if self.within:
            complete = self.scores.dropna()
            return within_anova(complete.to_numpy()) if len(complete) > 1 else None
        enough = len(self.scores) > self.scores.shape[1]
        return between_anova(list(self._samples.values())) if enough else None

    @cached_property
    def anova(self) -> pd.DataFrame | None:
        if self.test is None:
            return None
        rows = pd.DataFrame([{"effect": self.factor, **asdict(self.test)}])
        tests = ["p", "p_uncorrected"]
        rows[tests] = allowing_for(rows[tests].to_numpy(), self.looks)
        return rows

    @cached_property
    def tukey(self) -> pd.DataFrame | None:
        if self.test is None:
            return None
        level = confidence(self.looks)
        if self.within:
            pairs = tukey_within(self.scores.dropna(), level)
        else:
            pairs = tukey_between(self._samples, level)
        pairs.insert(0, "effect", self.factor)
        # Tukey's test has allowed for the number of pairs, so each is a family of one.
        return pairs.assign(
            p_adjusted=[holm(np.array([p]), self.looks).item() for p in pairs["p_adjusted"]]
        )

    def methods(self) -> Iterator[str]:
        if self.test is None:
            return
        start = (
            f"For these recordings alone, listeners’ percent correct was also compared between "
            f"{self.factor}s by"
        )
        if not self.within:
            yield f"{start} one-way ANOVA and Tukey’s HSD."
            return
        yield (
            f"{start} repeated-measures ANOVA with the Greenhouse-Geisser correction, and by "
            "Tukey’s HSD with each pair’s own error term."
        )
        if lacking := len(self.scores) - self.test.listeners:
            yield f"These tests leave out {count(lacking, 'listener')} who lacked a {self.factor}."

    def blocks(self) -> Iterator[Block]:
        if self.anova is None or self.tukey is None:
            yield Note(
                f"There is no ANOVA of the {self.factor}s. It takes at most {MOST_LEVELS} of them, "
                "and two listeners who heard them all, or more listeners than there are "
                f"{self.factor}s if each heard one."
            )
            return
        shown = ["effect", "listeners", "df1", "df2", "f", "p", "partial_eta_squared"]
        caption = f"ANOVA of each listener’s percent correct. {_HOLDS}"
        if self.within:
            shown.insert(5, "epsilon")
            caption += " For p, both degrees of freedom are multiplied by epsilon."
        yield TableBlock(self.anova[shown], caption, "anova")
        yield TableBlock(
            self.tukey.drop(columns="effect").sort_values("p_adjusted", kind="stable"),
            "Tukey’s HSD: first minus second in percentage points, with simultaneous intervals. "
            + _HOLDS,
            "tukey",
            most_rows=30,
        )
