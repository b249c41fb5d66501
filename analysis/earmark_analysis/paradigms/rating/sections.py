"""The sections of a rating report."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from earmark_analysis.document.blocks import (
    Block,
    Figure,
    Note,
    Paragraph,
    Place,
    Section,
    TableBlock,
)
from earmark_analysis.document.charts import height_for
from earmark_analysis.paradigms.rating import figures
from earmark_analysis.paradigms.rating.tables import RatingTables
from earmark_analysis.paradigms.systems.figures import draw_scores
from earmark_analysis.paradigms.systems.prose import cautions
from earmark_analysis.paradigms.systems.tables import MOST_ROWS, PAIR_COLUMNS

SCORE_COLUMNS = ["n", "mean", "ci_low", "ci_high", "median", "sd"]


def rating_sections(rating: RatingTables) -> Iterator[Section]:
    for title, blocks in [
        ("Scores", _scores),
        ("Differences between systems", _differences),
        (f"Equivalence to {rating.baseline}", _equivalence),
        ("Scores by attribute", _attributes),
        ("Correlations", _correlations),
        ("Sources of variation", _variation),
    ]:
        if found := list(blocks(rating)):
            aside = blocks in (_differences, _variation)
            yield Section(title, found, Place.APPENDIX if aside else Place.DETAILS)


def _scores(rating: RatingTables) -> Iterator[Block]:
    yield from map(Note, cautions(rating.model))
    yield from _score_figures(rating, "system", "")
    scores, columns = rating.scores, ["system", *SCORE_COLUMNS]
    caption = "Ratings by system."
    if not np.allclose(scores["mean"], scores["adjusted_mean"], rtol=0, atol=0.005):
        columns.append("adjusted_mean")
        caption += (
            " The design is not fully balanced, so ranks and differences go by the adjusted"
            " means, which allow for who heard each system, how often, and on what."
        )
    if rating.model.has_uncertainty and not rating.stated_ends():
        caption += (
            f" The scale was assumed to run from {rating.scale.low:g} to {rating.scale.high:g}."
            " If it did not, give its ends as the option scale."
        )
    yield TableBlock(rating.with_ranks(scores[columns]), caption, "scores")


def _score_figures(rating: RatingTables, attribute: str, suffix: str) -> Iterator[Figure]:
    scores = rating.scores.set_index("system")
    if suffix and (by := rating.scores_by_attribute) is not None:
        scores = by[by["attribute"] == attribute].set_index("value")
    height = height_for(len(scores))
    draw = partial(draw_scores, scores=scores, label=rating.label)
    intervals = ", with 95% intervals" if scores["ci_low"].notna().any() else ""
    caption = f"{rating.label} by {attribute}{intervals}."
    yield Figure(f"scores{suffix}", caption, draw, height)

    counts = rating.distribution[rating.distribution["attribute"] == attribute]
    shares = counts.pivot(index="value", columns="answer", values="percent")
    shares = shares.loc[scores.index, counts["answer"].unique()]
    shares.columns = [f"{point} {rating.part.choices.get(point, '')}" for point in shares.columns]
    yield Figure(
        f"distribution{suffix}",
        f"How the ratings were distributed, by {attribute}.",
        partial(figures.distribution, shares=shares),
        max(height, 0.5 + 0.19 * shares.shape[1]),
    )


def _differences(rating: RatingTables) -> Iterator[Block]:
    if rating.significance is None or rating.wilcoxon is None:
        return
    if rating.comparisons["p"].notna().any():
        yield Figure(
            "significance",
            "Whether each row's system was rated higher or lower than each column's, at the 5% "
            "level after Holm's correction.",
            partial(figures.significance, matrix=rating.significance),
            min(7, 1.3 + 0.25 * len(rating.significance)),
        )
    yield TableBlock(
        rating.comparisons[PAIR_COLUMNS],
        "The first system minus the second. Each interval is for its pair alone; p is corrected "
        "for the number of pairs. A pair that does not differ significantly is not thereby equal.",
        "comparisons",
        MOST_ROWS,
    )
    if rating.model.has_uncertainty:
        caption = (
            "Wilcoxon tests on each listener's mean ratings, for venues that ask for them. They "
            "hold only for the recordings tested, so they can find differences that other "
            "sentences would not show."
        )
        yield TableBlock(rating.wilcoxon, caption, "wilcoxon", MOST_ROWS)


def _equivalence(rating: RatingTables) -> Iterator[Block]:
    if rating.equivalence is None:
        return
    caption = (
        f"Each system minus {rating.baseline}. The smallest margin is the narrowest within which "
        "that system alone would be shown equivalent, by two one-sided tests at 5%."
    )
    yield TableBlock(rating.equivalence.drop(columns="baseline"), caption, "equivalence", MOST_ROWS)
    if rating.options.margin is None:
        yield Paragraph(
            "To test equivalence, set the option margin to the largest difference that would not "
            "matter. Choose it before looking at the results."
        )


def _attributes(rating: RatingTables) -> Iterator[Block]:
    if (scores := rating.scores_by_attribute) is None:
        return
    for index, attribute in enumerate(scores["attribute"].unique(), 1):
        yield from _score_figures(rating, attribute, f"_by_attribute_{index}")
    columns = ["attribute", "value", *SCORE_COLUMNS]
    yield TableBlock(
        scores[columns], "Ratings by attribute, over all systems.", "scores_by_attribute"
    )


def _correlations(rating: RatingTables) -> Iterator[Block]:
    if rating.correlations is None:
        return
    for index, metric in enumerate(rating.correlations["metric"].unique(), 1):
        points = {key[1]: rows for key, rows in rating.metric_points.items() if key[0] == metric}
        draw = partial(figures.scatter, points=points, metric=metric, label=rating.label)
        yield Figure(f"correlation_{index}", f"{rating.label} against {metric}.", draw)
    caption = "Correlations with the mean ratings. The interval is that of Pearson's r."
    yield TableBlock(rating.correlations, caption, "correlations")


def _variation(rating: RatingTables) -> Iterator[Block]:
    if rating.variances is not None:
        caption = (
            "What ratings of one system vary with. An interaction such as listener × system is "
            "taste: how far listeners disagree about which systems are better."
        )
        yield TableBlock(rating.variances, caption, "variances")
    listeners = rating.listener_bias.dropna()
    if len(listeners):
        caption = (
            "Each listener's bias (how far above the others they rate) and inconsistency (the "
            "standard deviation of what is left). The least consistent are named."
        )
        yield Figure("listener_bias", caption, partial(figures.listeners, rows=listeners))
