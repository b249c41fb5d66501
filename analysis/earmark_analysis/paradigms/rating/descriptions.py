"""Tables that describe the ratings, the listeners who gave them, and metrics that follow them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from earmark_analysis.statistics.listener_bias import listener_bias
from earmark_analysis.statistics.metric_correlation import metric_correlation
from earmark_analysis.statistics.mixed_model.terms import Term, clip_term, column_term, crossed

MOST_POINTS = 11
BINS = 10


def distribution(
    ratings: "pd.Series[float]", groupings: Mapping[str, "pd.Series[str]"]
) -> pd.DataFrame:
    """How often each rating was given, for each value of each attribute."""
    points = _points(ratings)
    tables = []
    for name, values in groupings.items():
        by_value = points.loc[values.index].groupby(values.rename("value"))
        counts = by_value.value_counts(sort=False).sort_index()
        rows = counts.rename("n").reset_index().astype({"answer": str})
        rows.insert(0, "attribute", name)
        tables.append(rows.assign(percent=100 * rows.n / rows.groupby("value").n.transform("sum")))
    return pd.concat(tables, ignore_index=True)


def _points(ratings: "pd.Series[float]") -> "pd.Series[str]":
    """The ratings as ordered categories. A finer scale is cut into ranges, closed at the left."""
    starts = np.unique(ratings)
    labels = [np.format_float_positional(start, trim="-") for start in starts[:MOST_POINTS]]
    if len(starts) > MOST_POINTS:
        edges = np.unique(np.linspace(starts[0], starts[-1], BINS + 1))
        digits = max(0, 2 - int(np.floor(np.log10(edges[1] - edges[0]))))
        texts = [np.format_float_positional(edge, digits, trim="-") for edge in edges]
        starts, labels = edges[:-1], [f"{a} to {b}" for a, b in pairwise(texts)]
    codes = np.searchsorted(starts, ratings, side="right") - 1
    points = pd.Categorical.from_codes(codes, pd.Index(labels))
    return pd.Series(points, index=ratings.index, name="answer")


def listener_table(answers: pd.DataFrame) -> pd.DataFrame:
    """Listeners are set against others on the same clip, or the same system if few clips recur."""
    codes, names = pd.factorize(answers["listener"], sort=True)
    listener, item = Term("listener", codes), clip_term(answers)
    if item is None or crossed(listener, item).levels < 2 * item.levels:
        item = column_term(answers["system"])
    ratings = answers["answer"].to_numpy(float)
    return pd.DataFrame(
        {
            "listener": names,
            "n": listener.sizes.astype(int),
            "mean": listener.totals(ratings) / listener.sizes,
            **listener_bias(ratings, codes, item.codes)._asdict(),
        }
    )


def metric_points(
    answers: pd.DataFrame, metric: "pd.Series[float]"
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Mean metric and mean rating by clip and by system, over the answers that have the metric."""
    kept = [role for role in ("system", "sentence", "speaker", "answer") if role in answers]
    rows = answers[kept].assign(metric=metric)
    how = {name: "mean" if name in ("answer", "metric") else "first" for name in rows.columns}
    if (clip := clip_term(answers)) is not None:
        yield "clip", rows.assign(clip=clip.codes).dropna().groupby("clip").agg(how)
    yield "system", rows.dropna().groupby("system")[["answer", "metric"]].mean()


def correlations(
    points: Mapping[tuple[str, str], pd.DataFrame], roles: Sequence[str]
) -> pd.DataFrame:
    """Clips that share one of the `roles` are not taken as independent."""
    rows = []
    for (metric, level), means in points.items():
        clusters = [column_term(means[r]).codes for r in roles if r in means]
        found = metric_correlation(
            means["metric"].to_numpy(), means["answer"].to_numpy(), *clusters
        )
        rows.append({"metric": metric, "level": level, **found._asdict()})
    return pd.DataFrame(rows)
