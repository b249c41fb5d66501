"""What the report says about ratings in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.rating.inference import ALPHA
from earmark_analysis.reports.wording import count, joined, number, p_value
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import RESIDUAL

if TYPE_CHECKING:
    from earmark_analysis.paradigms.rating.analysis import Rating

PLURALS = {
    "listener": "listeners",
    "sentence": "sentences",
    "speaker": "speakers",
    "stimulus": "stimuli",
}
FEW = 5


def findings(rating: "Rating") -> Iterator[str]:
    scores = rating.scores
    if len(scores) == 1:
        yield f"The mean rating of {scores['system'].iloc[0]} was {_score(scores, 0)}."
    elif scores["mean"].nunique() == 1:
        yield f"Every system had a mean rating of {number(scores['mean'].iloc[0])}."
    else:
        top, bottom = (
            joined(scores["system"][scores["mean"] == scores["mean"].iloc[end]], 3)
            for end in (0, -1)
        )
        yield (
            f"The highest mean rating went to {top}, with {_score(scores, 0)}, and the lowest to "
            f"{bottom}, with {_score(scores, -1)}."
        )
    yield from _differences(rating.comparisons.dropna(subset="p_adjusted"))
    if rating.equivalence is not None and (margin := rating.options.margin):
        passed = rating.equivalence["system"][rating.equivalence["equivalent"].fillna(False)]
        yield (
            f"Equivalence to {rating.baseline}, within {margin:g} points, was shown for "
            f"{joined(passed) or 'no system'}."
        )
    if rating.correlations is not None:
        for metric, rows in rating.correlations.dropna(subset="pearson_r").groupby("metric"):
            levels = zip(rows["pearson_r"], rows["level"], strict=True)
            found = joined(f"r = {number(r)} by {level}" for r, level in levels)
            yield f"The ratings' correlation with {metric} was {found}."
    yield from cautions(rating.model)


def cautions(model: MixedModel) -> Iterator[str]:
    """Say where the sample is too small to tell."""
    if lacking := model.unreplicated:
        yield (
            f"There are too few {joined(PLURALS[role] for role in lacking)} to tell how certain "
            "the means are: each system had only one. No intervals or tests are given."
        )
    elif not model.has_uncertainty:
        yield "There are too few ratings, or they vary too little, for intervals or tests."
    elif few := [
        count(term.levels, role, PLURALS[role])
        for role, term in model.sampled.items()
        if term.levels < FEW and not model.system.is_within(term)
    ]:
        yield _rough(few)


def few_sampled(answers: pd.DataFrame) -> Iterator[str]:
    """The same caution, for an analysis that has no one model."""
    levels = {role: answers[role].nunique() for role in ("listener", "sentence") if role in answers}
    if few := [count(n, role) for role, n in levels.items() if n < FEW]:
        yield _rough(few)


def _rough(few: list[str]) -> str:
    return (
        f"With only {joined(few)}, there are too few to tell well how others would differ. "
        "Treat the intervals and tests as rough."
    )


def methods(rating: "Rating") -> Iterator[str]:
    yield "Scores are the arithmetic means of the ratings."
    yield from model_methods(rating.model, rating.comparisons)
    if rating.equivalence is not None and (margin := rating.options.margin):
        yield (
            f"Equivalence to {rating.baseline} was tested by two one-sided tests with a margin of "
            f"±{margin:g} and Holm's correction."
        )
    if metrics := rating.options.correlate:
        yield f"Pearson's correlations with {joined(metrics)} were computed on mean ratings."


def model_methods(model: MixedModel, comparisons: pd.DataFrame) -> Iterator[str]:
    if model.has_uncertainty:
        effects = [name for name in model.variances if name != RESIDUAL] or ["listener"]
        yield (
            "Their 95% confidence intervals come from a linear mixed model with a fixed effect of "
            f"system and random effects of {joined(effects, len(effects))}. Variance components "
            "were estimated by the method of moments and moderated toward each estimate's own "
            "variance by empirical Bayes, with Satterthwaite's degrees of freedom."
        )
    if tests := int(comparisons["p"].count()):
        correction = f", with Holm's correction for {tests:,} comparisons" if tests > 1 else ""
        yield (
            "Systems were compared by two-sided t-tests on the model's adjusted means, at the 5% "
            f"level{correction}."
        )


def _score(scores: pd.DataFrame, row: int) -> str:
    mean, low, high = scores[["mean", "ci_low", "ci_high"]].iloc[row]
    interval = "" if np.isnan(low) else f" (95% interval {number(low)} to {number(high)})"
    return number(mean) + interval


def _differences(pairs: pd.DataFrame) -> Iterator[str]:
    differ = pairs["p_adjusted"] < ALPHA
    if len(pairs) == 1:
        pair = pairs.iloc[0]
        yield (
            f"{pair['first']} less {pair['second']} was {number(pair['difference'])}, which is "
            f"{'a' if differ.all() else 'no'} significant difference ({p_value(pair['p'])})."
        )
    elif len(pairs):
        yield (
            f"Of the {len(pairs):,} pairs of systems, {differ.sum():,} differed "
            "significantly, after correcting for their number."
        )
        leader = pairs["first"].iloc[0]
        if differ.any() and len(close := pairs["second"][(pairs["first"] == leader) & ~differ]):
            yield f"The test could not tell {leader} from {joined(close)}."
