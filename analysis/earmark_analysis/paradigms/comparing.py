"""What an analysis declares if it compares systems or conditions two at a time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field, model_validator

from earmark_analysis.document.wording import number
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.options import Names, Options
from earmark_analysis.paradigms.speakers import LEAST_RANDOM, Speakers, count_voices, for_whom
from earmark_analysis.scoring.planned_pairs import Pair, check_margin, read_pair, well_written

#: What is known of each pair, in the units of the paradigm's own table `comparisons`.
TESTED = ["difference", "ci_low", "ci_high", "se", "df", "p"]


class ComparingOptions(Options):
    #: Which comparisons is the test for? The report opens with these, such as "proposed vs
    #: baseline". The fewer you name, the smaller the difference that can be shown.
    planned: Annotated[Names, AfterValidator(well_written)] = ()
    #: How large a difference does not matter? The report then says whether a larger one is ruled
    #: out. Give it in percentage points.
    margin: Annotated[float, Field(gt=0, lt=100)] | None = None
    #: By which attributes should results be given? The report then tests whether the differences
    #: depend on each. They may be the clips', the listeners' (as listener_NAME), or group.
    by: Names = ()

    #: Whether a margin means something without `planned`.
    margin_stands_alone: ClassVar[bool] = False

    @model_validator(mode="after")
    def _margin_has_a_use(self) -> Self:
        if self.margin and not (self.planned or self.margin_stands_alone):
            raise ValueError("a margin is for planned comparisons. Name them, or leave it out")
        return self


@dataclass(frozen=True)
class Gap:
    """How a difference is put in words."""

    #: With `first`, `second`, `size` (as "0.43 points") and `way` (as "higher") in braces.
    clause: str
    #: What the differences are of, to complete "the difference in ...".
    measure: str
    kind: str = "system"
    unit: str = "percentage points"
    decimals: int = 1
    #: What a table's figure is multiplied by, to be in that unit.
    times: float = 1
    ways: tuple[str, str] = ("higher", "lower")

    def size(self, value: float) -> str:
        return number(abs(value) * self.times, self.decimals)

    def told(self, first: str, second: str, difference: float, *limits: float) -> str:
        """A clause, with the interval if its two limits are given.

        >>> gap = Gap("{first} was rated {size} {way} than {second}", "", "system", "points", 2)
        >>> gap.told("SF", "SA", -0.43, -0.6, -0.26)
        'SF was rated 0.43 points lower than SA (95% interval 0.26 to 0.60)'
        >>> gap.told("SF", "SA", 0.05, -0.1, 0.2)
        'SF was rated 0.05 points higher than SA (95% interval 0.10 lower to 0.20 higher)'
        """
        size, way = f"{self.size(difference)} {self.unit}", self.ways[int(difference < -1e-9)]
        clause = self.clause.format(first=first, second=second, size=size, way=way)
        if not limits or np.isnan(limits).any():
            return clause
        low, high = limits
        if low < 0 < high:
            ends = f"{self.size(low)} {self.ways[1]} to {self.size(high)} {self.ways[0]}"
        else:
            ends = " to ".join(map(self.size, sorted(limits, key=abs)))
        return f"{clause} (95% interval {ends})"


def accuracy_gap(kind: str) -> Gap:
    clause = "Accuracy was {size} {way} for {first} than for {second}"
    return Gap(clause, "percent correct", kind)


class Compares:
    """Among an analysis's bases, it brings the table `planned`. Extend `ComparingOptions` too."""

    answers: pd.DataFrame
    options: Any
    #: What the effect size divides a difference by, to complete a sentence of the methods.
    standardizer: ClassVar[str] = "the pooled standard deviation of the two sides' single answers"

    @property
    def gap(self) -> Gap:
        raise NotImplementedError

    def compared_values(self) -> "pd.Series[float]":
        """What each answer counts as, by the name of its system or condition. Nothing is fitted."""
        raise NotImplementedError

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame | None:
        """`first`, `second` and `TESTED`, for at least the pairs of `names`, either way around."""
        raise NotImplementedError

    @property
    def holds_for_new_voices(self) -> bool:
        raise NotImplementedError

    def voices_of(self, names: Collection[str]) -> int:
        """How many voices the comparisons among these were heard in."""
        return count_voices(self.answers[self.answers[self.gap.kind].isin(names)])

    def for_whom(self, names: Collection[str]) -> str:
        """The voices that the tests among these hold for, to end a clause with. Empty for none."""
        voices = self.voices_of(names)
        return f" {for_whom(voices, random=self.holds_for_new_voices)}" if voices else ""

    def in_question(self, heard: set[str]) -> set[str]:
        """Those of `heard` that the findings set against each other."""
        named = heard & {name for text in self.options.planned for name in read_pair(text, heard)}
        return named if len(named) > 1 else heard

    def check_margin(self, widest: float) -> None:
        try:
            check_margin(self.options.margin, widest)
        except InputError as error:
            raise InputError(f"Option 'margin': {error}") from None

    @cached_property
    def speakers(self) -> Speakers | None:
        """The option. Its default goes by the voices in question, whatever a reference adds."""
        chosen: Speakers | None = self.options.speakers
        if chosen or count_voices(self.answers) < 2:
            return chosen
        names = self.in_question({*self.compared_values().index.unique()})
        return "fixed" if names and self.voices_of(names) < LEAST_RANDOM else None

    def tally(self, first: str, second: str) -> Iterator[str]:
        """A sentence with the plain counts, where a difference alone is hard to picture."""
        return iter(())

    def spreads(self, pairs: Sequence[Pair]) -> list[float]:
        """For each pair, the standard deviation that `standardizer` describes."""
        variances = self.compared_values().groupby(level=0).var()
        return [float(variances.reindex(pair).mean(skipna=False)) ** 0.5 for pair in pairs]


def as_named(rows: pd.DataFrame | None, pairs: Sequence[Pair]) -> pd.DataFrame:
    """`TESTED` for each of `pairs`, as its first minus its second. NaN where `rows` lack it."""
    named = pd.DataFrame(pairs, columns=["first", "second"])
    if rows is None or rows.empty:
        return named.reindex(columns=[*named.columns, *TESTED])
    rows = rows[[*named.columns, *TESTED]]
    return named.merge(pd.concat([rows, turned(rows)]), how="left")


def turned(rows: pd.DataFrame) -> pd.DataFrame:
    """The same differences, from the other side."""
    return rows.assign(
        first=rows["second"],
        second=rows["first"],
        difference=0 - rows["difference"],
        ci_low=0 - rows["ci_high"],
        ci_high=0 - rows["ci_low"],
    )
