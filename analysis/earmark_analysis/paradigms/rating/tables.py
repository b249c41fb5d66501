"""The roles, options and tables of ratings."""

from collections.abc import Collection
from contextlib import nullcontext, suppress
from functools import cached_property
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, PositiveFloat

from earmark_analysis.answers.codes import as_missing
from earmark_analysis.answers.codings import Numbers
from earmark_analysis.answers.matching import among
from earmark_analysis.answers.roles import Role
from earmark_analysis.errors import Cure, InputError, suggestion
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.comparing import Gap
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.options import Names
from earmark_analysis.paradigms.rating import descriptions, inference
from earmark_analysis.paradigms.rating.same_scale import Ratings, check_one_scale
from earmark_analysis.paradigms.rating.scales import (
    MOST_CODES,
    Ends,
    ScaleOption,
    doubtful_points,
    ends_on,
    scale_of,
    strays,
)
from earmark_analysis.paradigms.systems.contenders import RanksSystems, SystemOptions, significant
from earmark_analysis.paradigms.systems.limits import BASELINE_NAMES, LARGEST_RATING, MOST_SYSTEMS
from earmark_analysis.paradigms.systems.tables import merits
from earmark_analysis.paradigms.systems.voices import fit_for, for_new_voices
from earmark_analysis.scoring.best_end import Best, best_on, read_best
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.mixed_model.fit import MixedModel


class RatingOptions(SystemOptions):
    margin_stands_alone: ClassVar[bool] = True

    #: Which numeric columns should be correlated with the ratings? They may be objective metrics,
    #: for instance.
    correlate: Names = ()
    #: Which system should the others be as good as?
    baseline: str | None = None
    #: How large a difference does not matter? Give it in points of the scale. It serves the planned
    #: comparisons, and those with the system that the others should be as good as.
    margin: PositiveFloat | None = None
    #: Which end should the analysis take as better? By default, it is the scale's own in a study,
    #: and the highest in a file.
    #: `named`: It differs from scale to scale
    best: Annotated[Best | dict[str, Best] | None, BeforeValidator(read_best)] = None
    #: What were the lowest and highest possible ratings?
    #: `list`: The same on every scale
    #: `named`: They differ from scale to scale
    scale: ScaleOption = None
    #: Should an ordinal model be added? It does not take the scale's steps as equal, which some
    #: reviewers ask for.
    ordinal: bool = False


class RatingTables(Analysis[RatingOptions], RanksSystems):
    roles = (
        Role("listener"),
        Role("system"),
        Role("answer", number=True),
        *(Role(name, optional=True, blank=True) for name in ("sentence", "speaker", "stimulus")),
        Role("scale", optional=True),
    )
    coding = Numbers()
    options_type = RatingOptions
    label = "Mean rating"

    def check(self) -> None:
        answers, file = self.answers["answer"], self.origin.name
        if (huge := answers.abs() > LARGEST_RATING).any():
            raise self.origin.error(answers[huge].astype(str), "{} is no rating. Correct it.")
        for name in ("system", *self.options.by):
            if (values := self.column(name).nunique()) > MOST_SYSTEMS:
                raise InputError(
                    f"{file}: '{name}' has {values:,} values, and scores are given for at most "
                    f"{MOST_SYSTEMS}. Name a column that groups the clips."
                )
        _ = self.metrics
        systems = self.answers["system"].unique().tolist()
        if (baseline := self.options.baseline) is not None and baseline not in systems:
            raise InputError(
                f"{file}: no system is named '{baseline}'. {suggestion(baseline, systems)}"
            )
        self._check_scales()
        for ratings in self._by_scale().values() if self.options.margin else ():
            low, high, _ = scale_of(*ratings)
            self.check_margin(high - low)
        if self.options.margin and self.baseline is None and not self.options.planned:
            raise InputError(
                f"{file}: 'margin' needs the option 'baseline' or 'planned'. Name that system, or "
                "the comparisons."
            )

    def _check_scales(self) -> None:
        scales = [*self.answers.groupby("scale")] if self.has("scale") else [("", self.answers)]
        names = [str(name) for name, _ in scales if name]
        for option in (self.options.best, self.options.scale):
            for name in option if isinstance(option, dict) else ():
                if name not in names:
                    cure = suggestion(name, names)
                    raise InputError(f"{self.origin.name}: no scale is named '{name}'. {cure}")
        for scale, rows in scales:
            self._check_ends(rows, ends_on(self.options.scale, str(scale)))

    def _check_ends(self, rows: pd.DataFrame, ends: Ends | None) -> None:
        ratings = rows["answer"]
        if ends and (off := ~ratings.between(*ends)).any():
            cause = f"is off the scale of {ends[0]:g} to {ends[1]:g}. Correct it, or the option."
            raise self.off_scale(ratings[off], cause)
        if not (ends or self.stated_ends() or self.origin.exact):
            self._refuse_codes(rows)

    def _refuse_codes(self, rows: pd.DataFrame) -> None:
        ratings = rows["answer"]
        clip = [rows[name] for name in ("system", "sentence", "stimulus") if self.has(name)]
        if far := strays(np.asarray(ratings, float)):
            (low, high), apart = far
            cause = (
                f"lies far from the other ratings, which run from {low:g} to {high:g}. If it is a "
                "slip, correct it."
            )
        elif near := doubtful_points(ratings, [clip[:1], clip]):
            (low, high), apart = near[0], ratings.isin(near[1]).to_numpy()
            cause = f"is rare, and lies outside the other ratings' scale of {low:g} to {high:g}."
        else:
            return
        if among(ratings[apart].map("{:g}".format), self.origin.kept).all():
            return
        wider = f"scale={min(low, ratings.min()):g},{max(high, ratings.max()):g}"
        real = Cure("If it is a real rating, and these are the scale's ends", "option", (wider,))
        raise self.off_scale(ratings[apart], cause, real)

    def off_scale(self, ratings: "pd.Series[float]", cause: str, *cures: Cure) -> InputError:
        codes = ratings.unique().tolist()
        missing = [as_missing(codes)] * (len(codes) <= MOST_CODES)
        return self.origin.error(ratings.map("{:g}".format), "{} " + cause, *missing, *cures)

    def fit(self, answers: pd.DataFrame) -> MixedModel:
        return fit_for(answers, self.speakers)

    @cached_property
    def model(self) -> MixedModel:
        return self.fit(self.answers)

    def stated_ends(self) -> Ends | None:
        """The scale's ends, where they need not be guessed."""
        return ends_on(self.options.scale, self._scale_name)

    @cached_property
    def scale(self) -> Scale:
        return scale_of(self.answers["answer"].to_numpy(float), self.stated_ends())

    @property
    def _scale_name(self) -> str:
        return str(self.answers["scale"].iloc[0]) if self.has("scale") else ""

    @cached_property
    def best(self) -> Best:
        return best_on(self.options.best, self._scale_name)

    @cached_property
    def baseline(self) -> str | None:
        systems: list[str] = sorted(self.answers["system"].unique())
        if self.options.baseline is not None:
            return self.options.baseline if self.options.baseline in systems else None
        given = {name: self.part.as_given(name).casefold() for name in systems}
        usual = (name for wanted in BASELINE_NAMES for name in systems if given[name] == wanted)
        return next(usual, None)

    @table
    def scores(self) -> pd.DataFrame:
        return inference.scores(self.model, self.best, self.scale)

    @table
    def comparisons(self) -> pd.DataFrame:
        return self.compared(self.model)

    def compared(self, model: MixedModel) -> pd.DataFrame:
        return inference.comparisons(model, self.best, self.scale, self.options.looks)

    @property
    def gap(self) -> Gap:
        measure = self.label[0].lower() + self.label[1:]
        return Gap("{first} was rated {size} {way} than {second}", measure, "system", "points", 2)

    def compared_values(self) -> "pd.Series[float]":
        return self.answers["answer"].set_axis(self.answers["system"])

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame:
        return self.comparisons

    @property
    def holds_for_new_voices(self) -> bool:
        return for_new_voices(self.model)

    def merits(self) -> "pd.Series[float]":
        return merits(self.model, self.best)

    def wins(self) -> pd.DataFrame:
        pairs = self.comparisons
        return significant(pairs, pairs["difference"] * (1 if self.best == "highest" else -1))

    @table
    def significance(self) -> pd.DataFrame | None:
        if len(self.scores) < 2:
            return None
        return inference.significance(self.scores["system"], self.comparisons)

    @table
    def equivalence(self) -> pd.DataFrame | None:
        if self.baseline is None or len(self.scores) < 2:
            return None
        return self.against_baseline(self.model)

    def against_baseline(self, model: MixedModel) -> pd.DataFrame:
        margin, looks = self.options.margin, self.options.looks
        return inference.equivalence(model, str(self.baseline), margin, self.best, looks)

    @table
    def wilcoxon(self) -> pd.DataFrame | None:
        if self.comparisons.empty:
            return None
        return inference.wilcoxon_tests(self.answers, self.comparisons, self.options.looks)

    @table
    def scores_by_attribute(self) -> pd.DataFrame | None:
        tables = []
        for name in dict.fromkeys(self.options.by):
            if (cells := self._cells(name)).empty:
                continue
            answers, asked = self.answers.loc[cells.index], (self.best, self.scale, self.speakers)
            tables.append(inference.scores_over_systems(answers, cells, *asked))
            tables[-1].insert(0, "attribute", name)
        return pd.concat(tables, ignore_index=True) if tables else None

    @table
    def distribution(self) -> pd.DataFrame:
        groupings = {name: self._cells(name) for name in ("system", *self.options.by)}
        return descriptions.distribution(self.answers["answer"], groupings)

    @table
    def listener_bias(self) -> pd.DataFrame:
        return descriptions.listener_table(self.answers)

    @table
    def variances(self) -> pd.DataFrame | None:
        return inference.variances(self.model) if self.model.has_uncertainty else None

    @table
    def correlations(self) -> pd.DataFrame | None:
        if not self.metric_points:
            return None
        return descriptions.correlations(self.metric_points, ["system", *self.model.sampled])

    @cached_property
    def metrics(self) -> "dict[str, pd.Series[float]]":
        """A study's metric may come late, or spoilt, and that costs only its correlations."""
        metrics = {}
        for name in self.options.correlate:
            with suppress(InputError) if self.origin.exact else nullcontext():
                metrics[name] = self.numbers(name)
        return metrics

    @cached_property
    def metric_points(self) -> dict[tuple[str, str], pd.DataFrame]:
        """The points to correlate, by metric and level (clip or system)."""
        return {
            (name, level): points
            for name, values in self.metrics.items()
            for level, points in descriptions.metric_points(self.answers, values)
        }

    def measures(self) -> dict[str, pd.DataFrame]:
        model, means = self.model, self.model.means
        columns = {"estimate": means.value, "se": means.standard_error, "df": means.df}
        rows = pd.DataFrame({"name": model.names, "n": model.system.sizes.astype(int), **columns})
        return {self.label: rows.sort_values("estimate", ascending=False, ignore_index=True)}

    def describe(self, measure: str) -> Measure:
        subject = f"the {measure[0].lower()}{measure[1:]}"
        return Measure(subject, "system", "of {}", averaged=True, unit="points")

    def check_comparable(self, other: Self, names: tuple[str, str]) -> None:
        theirs = other._by_scale()
        for scale, own in self._by_scale().items():
            if scale in theirs:
                check_one_scale((own, theirs[scale]), names, scale)

    def _by_scale(self) -> dict[str, Ratings]:
        if not self.has("scale"):
            return {"": Ratings(self.answers["answer"].to_numpy(float), self.stated_ends())}
        scales = self.answers.groupby("scale")
        return {
            str(name): Ratings(rows["answer"].to_numpy(float), self.on(rows).stated_ends())
            for name, rows in scales
        }

    def observations(self) -> dict[str, pd.DataFrame]:
        """The values whose means are the measures, so that `compare` can pair them."""
        answers = self.answers
        return {self.label: answers.assign(name=answers["system"], value=answers["answer"])}

    def estimates(self) -> "pd.Series[float]":
        return self.answers.groupby("system")["answer"].mean().rename(self.label)

    def _cells(self, name: str) -> "pd.Series[str]":
        """Without those that are empty."""
        cells = self.column(name).astype(str)
        return cells[cells != ""]
