"""How well listeners told same from different, overall and in each condition."""

from collections.abc import Collection, Iterator
from functools import cached_property, partial

import pandas as pd

from earmark_analysis.document.blocks import Block, Figure, Section, TableBlock
from earmark_analysis.document.charts import height_for
from earmark_analysis.document.wording import number
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.same_different import figures
from earmark_analysis.paradigms.same_different.accuracy import SHOWN, Accuracy
from earmark_analysis.paradigms.same_different.comparisons import Comparisons
from earmark_analysis.paradigms.same_different.effects import MOST_LEVELS, Effect
from earmark_analysis.paradigms.same_different.sample import (
    OVERALL,
    Sample,
    overall_first,
    with_overall,
)
from earmark_analysis.statistics.discrimination import per_listener
from earmark_analysis.statistics.roc import Roc

MEASURE = "Percent correct"
MOST_CURVES = 10


class Discrimination(Topic):
    def __init__(
        self, sample: Sample, without_truth: int, mirrors_merged: bool, *, planned: bool = False
    ) -> None:
        #: The trials that have a truth.
        self.sample = sample
        self.without_truth = without_truth
        self.mirrors_merged = mirrors_merged
        #: Whether planned comparisons take the place of the findings on every pair.
        self.planned = planned
        self._accuracy = Accuracy(sample)
        self._comparisons = Comparisons("condition", sample)

    @cached_property
    def _by_condition(self) -> pd.DataFrame:
        needed = ["listener", "condition", "confidence", "is_same", "said_same"]
        return with_overall(self.sample.trials.filter(needed))

    @table
    def discrimination(self) -> pd.DataFrame:
        return self._accuracy.rows

    @table
    def comparisons(self) -> pd.DataFrame | None:
        return self._comparisons.rows

    def compared_values(self) -> "pd.Series[float]":
        values = next(self.values())[1]
        return values[values["name"] != OVERALL].set_index("name")["value"]

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame:
        return self._comparisons.among(names)

    @table
    def listener_discrimination(self) -> pd.DataFrame:
        return overall_first(per_listener(self._by_condition, ["condition"]))

    @cached_property
    def _effect(self) -> Effect | None:
        rows = self.listener_discrimination
        rows = rows[rows["condition"] != OVERALL]
        scores = rows.pivot(index="listener", columns="condition", values="percent_correct")
        return Effect("condition", scores, self.sample.looks) if scores.shape[1] > 1 else None

    @table
    def anova(self) -> pd.DataFrame | None:
        return self._effect.anova if self._effect else None

    @table
    def tukey(self) -> pd.DataFrame | None:
        return self._effect.tukey if self._effect else None

    @table
    def roc(self) -> pd.DataFrame | None:
        """A point for each answer and confidence, from the surest "same" downward."""
        if "confidence" not in self.sample.trials:
            return None
        trials = self._by_condition.dropna(subset="confidence").reset_index(drop=True)
        # Ranks, since a confidence of 0 would make "same" and "different" one score.
        sureness = trials["confidence"].rank(method="dense")
        scores = sureness.where(trials["said_same"], -sureness)
        curves = []
        for name, rows in trials.assign(score=scores).groupby("condition"):
            if rows["is_same"].nunique() == 2:
                roc = Roc.of(rows["score"].to_numpy(), rows["is_same"].to_numpy())
                points = {"false_alarm_rate": roc.false_alarm_rates, "hit_rate": roc.hit_rates}
                curves.append(pd.DataFrame({"condition": name, **points, "auc": roc.area}))
        return overall_first(pd.concat(curves)) if curves else None

    def values(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """For each measure, the `name` and `value` that the trials give it, on their own index."""
        trials = self.sample.trials
        correct = trials.filter(["condition"]).assign(
            value=100.0 * (trials["is_same"] == trials["said_same"]),
            # With a mix each, a mere leaning to one answer would make two evaluations differ.
            stratum=trials["is_same"],
        )
        yield MEASURE, with_overall(correct).rename(columns={"condition": "name"})

    def measures(self) -> Iterator[tuple[str, pd.DataFrame]]:
        rows = self.discrimination.rename(
            columns={"condition": "name", "percent_correct": "estimate"}
        )
        yield MEASURE, rows[["name", "n", "estimate", "se", "df", "ci_low", "ci_high"]]

    def headlines(self) -> Iterator[Headline]:
        rows = headline_rows(self.discrimination, "condition", "percent_correct")
        if self.comparisons is None:
            yield Headline(MEASURE, rows, "condition", against="chance")
        else:
            merit = rows.set_index("name")["estimate"].drop(OVERALL)
            yield Headline(MEASURE, rows, "condition", merit=merit, pairs=self.comparisons)

    def findings(self) -> Iterator[str]:
        overall = self.discrimination.iloc[0]
        yield from self._accuracy.overall_findings(self.without_truth > 0)
        if abs(overall["criterion"]) >= 0.25:
            side = "same" if overall["criterion"] < 0 else "different"
            yield f"Answers leaned toward “{side}” (criterion {number(overall['criterion'])})."
        if not self.planned:
            yield from self._comparisons.findings()
        yield from self._accuracy.condition_findings()

    def methods(self) -> Iterator[str]:
        if self.without_truth:
            yield "Discrimination was measured only on pairs whose truth is known."
        if self.mirrors_merged:
            yield "Conditions that differ only in the order of their clips were merged."
        yield (
            "A hit is “same” said of a same pair. A′, Grier’s B″, d′ and the criterion follow "
            "Stanislaw and Todorov (1999); for the last two, rates of 0 and 1 were moved in by "
            "half a trial."
        )
        yield from self._accuracy.methods()
        yield from self._comparisons.methods()
        if self._effect:
            yield from self._effect.methods()

    def sections(self) -> Iterator[Section]:
        yield Section("Discrimination", list(self._blocks()))
        if self._effect:
            blocks = [*self._comparisons.blocks("comparisons"), *self._effect.blocks()]
            yield Section("Differences between conditions", blocks)

    def _blocks(self) -> Iterator[Block]:
        yield TableBlock(
            self.discrimination[["condition", *SHOWN]],
            "Discrimination, pooled over listeners. A negative B″ or criterion is a bias toward "
            f"“same”. {self.sample.caption}",
            "discrimination",
        )
        listeners, height = self.listener_discrimination, height_for(len(self.discrimination))
        if len(self.discrimination) > MOST_LEVELS + 1:
            listeners, height = listeners[listeners["condition"] == OVERALL], height_for(1)
        if listeners["listener"].nunique() > 1:
            draw = partial(figures.box_plots, listeners, "condition")
            caption = f"Each listener’s percent correct. {figures.BOXES}"
            yield Figure("percent-correct", caption, partial(draw, ["percent_correct"]), height)
            if listeners["a_prime"].notna().any():
                caption = "Each listener’s sensitivity (0.5 is chance) and bias (−1 is “same”)."
                both = partial(draw, ["a_prime", "b_double_prime"])
                yield Figure("sensitivity-and-bias", caption, both, height)
        if self.roc is not None:
            names = self.roc["condition"].unique()
            shown = (
                self.roc if len(names) <= MOST_CURVES else self.roc.query("condition == @OVERALL")
            )
            caption = "ROC from the listeners’ confidence, with the area under each curve."
            yield Figure("roc", caption, partial(figures.roc_curves, shown), 3.4)
