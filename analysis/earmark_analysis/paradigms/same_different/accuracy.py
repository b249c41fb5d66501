"""Accuracy pooled over listeners, and whether it is above chance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from earmark_analysis.document.wording import count, joined, number, p_value
from earmark_analysis.paradigms.same_different.sample import (
    OVERALL,
    Sample,
    overall_first,
    with_overall,
)
from earmark_analysis.statistics.discrimination import pooled
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.looks import Looks, allowing_for

SHOWN = [
    *("n", "percent_correct", "ci_low", "ci_high"),
    *("a_prime", "b_double_prime", "d_prime", "criterion", "p_adjusted"),
]


def tested(trials: pd.DataFrame, by: list[str], looks: Looks) -> pd.DataFrame:
    """Pooled measures with `p_adjusted`. The `overall` rows are a family of their own."""
    rows = overall_first(pooled(trials.reset_index(drop=True), by))
    families = rows.groupby(rows["condition"] == OVERALL)["p_chance"]
    return rows.assign(
        p_chance=allowing_for(rows["p_chance"].to_numpy(), looks),
        p_adjusted=families.transform(lambda p: holm(p.to_numpy(), looks)),
    )


def _overall(sample: Sample) -> pd.DataFrame:
    return tested(sample.modeled.assign(condition=OVERALL), ["condition"], sample.looks)


@dataclass(frozen=True)
class Accuracy:
    sample: Sample

    @cached_property
    def rows(self) -> pd.DataFrame:
        return tested(with_overall(self.sample.modeled), ["condition"], self.sample.looks)

    def overall_findings(self, some_unknown: bool) -> Iterator[str]:
        overall = self.rows.iloc[0]
        trials = count(overall["n"], "trial") + " with a known truth" * some_unknown
        text = f"Listeners were right in {overall['percent_correct']:.1f}% of {trials}"
        if pd.notna(overall["ci_low"]):
            text += f" (95% interval {overall['ci_low']:.1f} to {overall['ci_high']:.1f})"
        if pd.isna(p := overall["p_adjusted"]):
            yield f"{text}. No one heard both same and different pairs, so that may be bias alone."
            return
        side = "better" if overall["hit_rate"] > overall["false_alarm_rate"] else "worse"
        verdict = f"{side} than chance" if p < ALPHA else "not clearly different from chance"
        sensitivity = f"d′ = {number(overall['d_prime'])}, A′ = {number(overall['a_prime'])}"
        text += f", which is {verdict}{self.sample.whom} ({sensitivity}, adjusted {p_value(p)})."
        for p in self.sample.only_for_these(self.rows.iloc[:1], _overall)["p_adjusted"]:
            if self.sample.random:
                these = replace(self.sample, random=False).whom
                text += f" It is {side} than chance{these} (adjusted {p_value(p)})."
            text += " That is not shown for new voices."
        yield text

    def condition_findings(self) -> Iterator[str]:
        conditions = self.rows.iloc[1:]
        unclear = conditions["condition"][conditions["p_adjusted"] >= ALPHA]
        if len(conditions) > 1 and len(unclear) and self.rows["p_adjusted"].iloc[0] < ALPHA:
            yield f"In {joined(unclear)}, accuracy was not clearly above chance{self.sample.whom}."

    def methods(self) -> Iterator[str]:
        correction = ", with Holm’s correction for the number of conditions" * (len(self.rows) > 2)
        yield (
            "Hit rates were tested against false-alarm rates by a two-sided t-test, bounded by a "
            f"test against guessing (Fisher’s exact test for a single listener){correction}."
        )
        yield self.sample.method("Intervals and tests of discrimination")
