"""Differences in percent correct between conditions, or between groups."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.document.blocks import Block, TableBlock
from earmark_analysis.document.wording import count, joined, number, p_value
from earmark_analysis.paradigms.comparing import turned
from earmark_analysis.paradigms.same_different.effects import MOST_LEVELS
from earmark_analysis.paradigms.same_different.sample import Sample
from earmark_analysis.statistics.discrimination import correct_rates
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.looks import Looks, confidence
from earmark_analysis.statistics.pair_rates import PairRates


@dataclass(frozen=True)
class Comparisons:
    #: The column of the trials whose values are compared.
    factor: str
    sample: Sample

    @cached_property
    def rows(self) -> pd.DataFrame | None:
        levels = {*self.sample.trials.get(self.factor, pd.Series()).unique()} - {""}
        return self._test(self.sample) if 1 < len(levels) <= MOST_LEVELS else None

    def among(self, names: Collection[str]) -> pd.DataFrame:
        """At least the pairs of these, even where there are too many levels to test them all."""
        return self._test(self.sample, names) if self.rows is None else self.rows

    def _test(self, sample: Sample, only: Collection[str] = ()) -> pd.DataFrame:
        named = sample.trials[self.factor].isin(only) if only else sample.trials[self.factor] != ""
        cells, names = pd.factorize(sample.trials[self.factor][named], sort=True)
        rates = correct_rates(sample.modeled[named], cells, compared=True)
        return every_pair(rates, names, sample.looks)

    def findings(self) -> Iterator[str]:
        if (rows := self.rows) is None or rows["p"].isna().all():
            return
        kinds, whom = f"{self.factor}s", self.sample.whom
        clear = rows[rows["p_adjusted"] < ALPHA]
        if clear.empty:
            lead = f"There was no clear difference in accuracy between {kinds}{whom}"
        elif len(rows) == 1:
            lead = f"Accuracy depended on the {self.factor}{whom}"
        else:
            lead = (
                f"Of {len(rows):,} pairs of {kinds}, {len(clear):,} differed clearly in accuracy"
                f"{whom}: {_orders(clear)}"
            )
        yield f"{lead}. {_clearest(rows.dropna(subset='p'), several=len(rows) > 1)}"

        only = self.sample.only_for_these(rows, self._test)
        if len(only) and self.sample.random:
            pairs = count(len(only), "further pair" if len(clear) else "pair")
            yield (
                f"Accuracy differed{f' in {pairs}' * (len(rows) > 1)}"
                f"{replace(self.sample, random=False).whom}, but that is not shown for new voices: "
                f"{_orders(only)}. {_clearest(only, several=len(only) > 1)}"
            )
        elif len(only) == len(clear) > 0:
            yield "That is not shown for new voices."
        elif len(only):
            yield f"Some of those differences are not shown for new voices: {_orders(only)}."

    def methods(self) -> Iterator[str]:
        if self.rows is not None and self.rows["p"].notna().any():
            correction = ", with Holm’s correction" * (len(self.rows) > 1)
            yield (
                f"Percent correct was compared between {self.factor}s by two-sided t-tests on "
                f"the same kind of variance{correction}. In each comparison, both sides were "
                "weighted to the same mix of same and different pairs."
            )

    def blocks(self, name: str) -> Iterator[Block]:
        if self.rows is not None:
            caption = (
                f"Percent correct in the first {self.factor} minus that in the second, at the "
                "same mix of same and different pairs, with 95% intervals. "
                f"{self.sample.caption} The findings come from this table."
            )
            shown = self.rows.drop(columns=["se", "df"]).sort_values("p", kind="stable")
            yield TableBlock(shown, caption, name, most_rows=30)


def every_pair(rates: PairRates, names: "pd.Index[str]", looks: Looks) -> pd.DataFrame:
    """`names` are those of the cells of `rates`."""
    first, second = np.triu_indices(len(names), 1)
    gaps = rates.differences(first, second)
    low, high = np.clip(gaps.interval(confidence(looks)), -100, 100)
    pairs = {"first": names[first], "second": names[second], "difference": gaps.value}
    tests = p_columns(gaps.p, looks)
    errors = {"se": gaps.standard_error, "df": gaps.df}
    return pd.DataFrame({**pairs, "ci_low": low, "ci_high": high, **tests, **errors})


def _higher_first(rows: pd.DataFrame) -> pd.DataFrame:
    """Clearest first, and each pair turned so that its difference is positive."""
    upward = rows["difference"] >= 0
    return pd.concat([rows[upward], turned(rows[~upward])]).sort_values("p", kind="stable")


def _orders(rows: pd.DataFrame) -> str:
    pairs = _higher_first(rows)
    return joined(pairs["first"] + " above " + pairs["second"], most=4)


def _clearest(rows: pd.DataFrame, *, several: bool) -> str:
    pair = _higher_first(rows).iloc[0]
    gap, low, high = (number(pair[name], 1) for name in ("difference", "ci_low", "ci_high"))
    test = f"(95% interval {low} to {high}, adjusted {p_value(pair['p_adjusted'])})"
    if gap == "0.0":
        return f"Listeners did as well in {pair['first']} as in {pair['second']} {test}."
    lead = "Where the evidence was strongest, listeners" if several else "Listeners"
    return (
        f"{lead} did {gap} percentage points better in {pair['first']} than in {pair['second']} "
        f"{test}."
    )
