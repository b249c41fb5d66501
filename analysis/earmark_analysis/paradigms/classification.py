"""Classification: each answer is one label."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated

import pandas as pd
from pydantic import Field

from earmark_analysis.answers.label_codings import Labels
from earmark_analysis.answers.roles import Role
from earmark_analysis.document.blocks import Section
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.headline import Headline
from earmark_analysis.paradigms.labels import continuum
from earmark_analysis.paradigms.labels.analysis import label_roles
from earmark_analysis.paradigms.labels.annotation import OneLabel
from earmark_analysis.paradigms.labels.guessing import Guessing
from earmark_analysis.paradigms.labels.systems import SystemAccuracy, SystemLabelOptions
from earmark_analysis.paradigms.measure import OVERALL, Measure
from earmark_analysis.paradigms.systems.limits import MOST_SYSTEMS

BOUNDARY = "Boundary"


class ClassificationOptions(SystemLabelOptions):
    #: Along which column should identification curves be drawn? It must be numeric, such as voice
    #: onset time.
    continuum: str | None = None
    #: Among how many labels did listeners choose? Scores are then corrected for guessing. A study
    #: knows this by itself.
    choices: Annotated[int, Field(ge=2)] | None = None


class Classification(SystemAccuracy):
    roles = (*label_roles(may_be_empty=False), Role("system", optional=True, blank=True))
    coding = Labels()
    options_type = ClassificationOptions
    options: ClassificationOptions
    annotation_type = OneLabel

    def check(self) -> None:
        super().check()
        if self._along is not None and self._along["answer"].nunique() > continuum.MOST_LABELS:
            raise InputError(
                f"{self.origin.name}: a continuum may have {continuum.MOST_LABELS} labels at most. "
                "Merge some, or leave out the option 'continuum'."
            )

    @cached_property
    def _guessing(self) -> Guessing | None:
        """Only where it is known how many labels were on offer."""
        choices = self.offered.map(len) if self.has("offered") else self.options.choices
        if choices is None or not len(self.correct):
            return None
        rows = self.model_roles.assign(choices=choices).loc[self.correct.index]
        rows["right"] = self.correct
        rows["system"] = rows.get("system", OVERALL)
        rows = rows[(rows["choices"] > 1) & (rows["system"] != "")]
        if not 0 < rows["system"].nunique() <= MOST_SYSTEMS:
            return None
        named = {name: self.column(name) for name in self.options.by}
        by = {name: values[rows.index] for name, values in named.items() if values.name != "system"}
        return Guessing(rows, by, self.options.speakers)

    def topics(self) -> list[Topic]:
        return [self._guessing] if self._guessing else []

    def headlines(self) -> Iterator[Headline]:
        yield from super().headlines()
        if self._guessing and self.labels_vary:
            yield self._guessing.headline()

    def condition_column(self) -> str | None:
        if not (name := self.options.continuum):
            return super().condition_column()
        # An export renames an attribute whose name it needs for itself, such as position.
        return f"stimulus_{name}" if self.has(f"stimulus_{name}") else str(self.column(name).name)

    def clip_facts(self) -> pd.DataFrame:
        clips, column = super().clip_facts(), str(self.condition_column())
        if self._along is not None and self.describes(column, self.annotation.stimuli):
            return clips.assign(step=self.answers[column].iloc[self.annotation.stimuli.first_rows])
        return clips

    @cached_property
    def _along(self) -> pd.DataFrame | None:
        """The answers about clips that have a step. Fillers have none."""
        if not self.options.continuum:
            return None
        steps = self.numbers(str(self.condition_column()))
        rows = (
            self.answers[["listener", "answer"]].assign(step=steps, row=range(len(steps))).dropna()
        )
        return rows if len(rows) else None

    @table
    def identification(self) -> pd.DataFrame | None:
        return None if self._along is None else continuum.identification(self._along, self.sampling)

    @table
    def boundaries(self) -> pd.DataFrame | None:
        return None if self._along is None else continuum.boundaries(self._along)

    @table
    def mean_boundaries(self) -> pd.DataFrame | None:
        if self._along is None or self.boundaries is None:
            return None
        return continuum.mean_boundaries(self._along, self.boundaries, self.sampling)

    def findings(self) -> Iterator[str]:
        if self.mean_boundaries is not None:
            yield from continuum.findings(
                self.mean_boundaries, str(self.options.continuum), self.sampling
            )
        yield from super().findings()

    def methods(self) -> Iterator[str]:
        if self._along is not None:
            yield continuum.METHODS
        yield from super().methods()

    def sections(self) -> Iterator[Section]:
        curves, fits, means = self.identification, self.boundaries, self.mean_boundaries
        if curves is not None and fits is not None and means is not None:
            yield continuum.section(curves, fits, means, str(self.options.continuum))
        yield from super().sections()

    def measures(self) -> dict[str, pd.DataFrame]:
        if (means := self.mean_boundaries) is None or means.empty:
            return super().measures()
        boundary = means.rename(columns={"listeners": "n", "boundary": "estimate"}).assign(
            name=means["first"] + " / " + means["second"]
        )
        return super().measures() | {BOUNDARY: boundary}

    def describe(self, measure: str) -> Measure:
        if measure == BOUNDARY:
            return Measure("the category boundary", "pair")
        return super().describe(measure)


ANALYSIS = Classification
