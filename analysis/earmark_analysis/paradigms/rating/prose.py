"""What the report says about ratings in words."""

from collections.abc import Iterator

import pandas as pd

from earmark_analysis.document.wording import joined, number
from earmark_analysis.paradigms.rating.tables import RatingTables
from earmark_analysis.paradigms.systems.findings import Standings
from earmark_analysis.paradigms.systems.prose import cautions, model_methods
from earmark_analysis.paradigms.systems.voices import both_views, whom
from earmark_analysis.statistics.mixed_model.fit import MixedModel


def findings(rating: RatingTables) -> Iterator[str]:
    options = rating.options
    standings = Standings(rating.model, rating.contenders, rating.best, options.looks)
    scores = standings.extremes("mean rating", rating.scale, number)
    yield scores + " On this scale, the lowest is the best." * (rating.best == "lowest")
    if not options.planned:
        yield from standings.differences(rating.compared, rating.comparisons, rating.gap)
    # A margin that is there for the planned comparisons asks nothing about a usual baseline.
    if (
        rating.equivalence is not None
        and options.margin
        and (options.baseline or not options.planned)
    ):
        yield from _equivalence(rating, rating.equivalence)
    if rating.correlations is not None:
        for metric, rows in rating.correlations.dropna(subset="pearson_r").groupby("metric"):
            levels = zip(rows["pearson_r"], rows["level"], strict=True)
            found = joined(f"r = {number(r)} by {level}" for r, level in levels)
            yield f"The ratings' correlation with {metric} was {found}."
    if lacking := [name for name in options.correlate if name not in rating.metrics]:
        yield (
            f"The ratings were not correlated with {joined(lacking)}. That needs a column of that "
            "name which holds only numbers."
        )
    yield from cautions(rating.model)


def methods(rating: RatingTables) -> Iterator[str]:
    yield "Scores are the arithmetic means of the ratings, and ranks go by the adjusted means."
    yield from model_methods(rating.model, rating.comparisons)
    yield from rating.standing_methods()
    if rating.model.has_uncertainty:
        low, high = (f"{end:g}".replace("-", "−") for end in rating.scale[:2])
        known = "ran" if rating.stated_ends() else "was not stated, and was assumed to run"
        yield (
            f"The scale {known} from {low} to {high}. Intervals were kept inside it, and near an "
            "end were extended away from that end by Wilson's method."
        )
    if rating.equivalence is not None and (margin := rating.options.margin):
        yield (
            f"Equivalence to {rating.baseline} was tested by two one-sided tests with a margin of "
            f"±{margin:g} and Holm's correction."
        )
    if metrics := rating.metrics:
        yield f"Pearson's correlations with {joined(metrics)} were computed on mean ratings."


def _equivalence(rating: RatingTables, rows: pd.DataFrame) -> Iterator[str]:
    def shown(model: MixedModel) -> "pd.Series[bool]":
        return rating.against_baseline(model)["equivalent"].fillna(False).astype(bool)

    for model, passed in [(rating.model, shown(rating.model)), *both_views(rating.model, shown)]:
        opening = f"{whom(model).strip().capitalize()}, equivalence" if whom(model) else ""
        yield (
            f"{opening or 'Equivalence'} to {rating.baseline}, within {rating.options.margin:g} "
            f"points, was shown for {joined(rows['system'][passed]) or 'no system'}."
        )
