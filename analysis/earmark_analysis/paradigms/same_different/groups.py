"""Discrimination between groups of listeners, and in all of them together."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial

import pandas as pd

from earmark_analysis.document.blocks import Figure, Section, TableBlock
from earmark_analysis.document.charts import height_for
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.same_different import figures
from earmark_analysis.paradigms.same_different.accuracy import SHOWN, Accuracy
from earmark_analysis.paradigms.same_different.comparisons import Comparisons
from earmark_analysis.paradigms.same_different.discrimination import Discrimination
from earmark_analysis.paradigms.same_different.effects import MOST_LEVELS, Effect
from earmark_analysis.paradigms.same_different.sample import OVERALL, Sample


class Groups(Topic):
    def __init__(self, groups: Mapping[str, Discrimination]) -> None:
        self.groups = groups
        self._sample = Sample.together({name: one.sample for name, one in groups.items()})
        self._accuracy = Accuracy(self._sample)
        self._comparisons = Comparisons("group", self._sample)

    def _overall_rows(self, name: str) -> pd.DataFrame:
        rows: pd.DataFrame = pd.concat(
            getattr(one, name).assign(group=g) for g, one in self.groups.items()
        )
        return rows[rows["condition"] == OVERALL]

    @cached_property
    def _listeners(self) -> pd.DataFrame:
        return self._overall_rows("listener_discrimination")

    @cached_property
    def _effect(self) -> Effect:
        # A listener is in one group, so the same name in two groups is two people.
        rows = self._listeners.reset_index(drop=True)
        scores = rows.pivot(columns="group", values="percent_correct")
        return Effect("group", scores, self._sample.looks)

    @table
    def pooled_discrimination(self) -> pd.DataFrame:
        return self._accuracy.rows

    @table
    def group_comparisons(self) -> pd.DataFrame | None:
        return self._comparisons.rows

    @table
    def anova(self) -> pd.DataFrame | None:
        return self._effect.anova

    @table
    def tukey(self) -> pd.DataFrame | None:
        return self._effect.tukey

    def findings(self) -> Iterator[str]:
        some_unknown = any(one.without_truth for one in self.groups.values())
        yield from self._accuracy.overall_findings(some_unknown)
        yield from self._comparisons.findings()

    def methods(self) -> Iterator[str]:
        yield from self._comparisons.methods()
        yield from self._effect.methods()
        if self._listeners["listener"].duplicated().any():
            yield "Listeners of the same name in different groups were taken as different people."

    def sections(self) -> Iterator[Section]:
        by_group = self._overall_rows("discrimination")[["group", *SHOWN]]
        together = self.pooled_discrimination[["condition", *SHOWN]]
        boxes = Figure(
            "percent-correct",
            f"Each listener’s percent correct, by group. {figures.BOXES}",
            partial(figures.box_plots, self._listeners, "group", ["percent_correct"]),
            height_for(len(self.groups)),
        )
        blocks = [
            TableBlock(by_group, "Discrimination in each group.", "discrimination"),
            boxes,
            *self._comparisons.blocks("group_comparisons"),
            *self._effect.blocks(),
            TableBlock(
                together,
                f"Discrimination, pooled over the groups. {self._sample.caption}",
                "pooled_discrimination",
            ),
            *self._pooled_boxes(),
        ]
        yield Section("Discrimination", blocks)

    def _pooled_boxes(self) -> Iterator[Figure]:
        """Only where all groups heard the same conditions, since otherwise each has its own."""
        own = [one.listener_discrimination for one in self.groups.values()]
        conditions = {frozenset(rows["condition"]) for rows in own}
        if len(conditions) == 1 and 2 < (boxes := len(conditions.pop())) <= MOST_LEVELS + 1:
            caption = f"Each listener’s percent correct, in all groups together. {figures.BOXES}"
            draw = partial(figures.box_plots, pd.concat(own), "condition", ["percent_correct"])
            yield Figure("percent-correct-pooled", caption, draw, height_for(boxes))
