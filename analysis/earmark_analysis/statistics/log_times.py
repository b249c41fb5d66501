"""Geometric means of reaction times, and their ratios, where a deadline cuts off the slowest."""

import numpy as np
import pandas as pd

from earmark_analysis.statistics.censored_normal import pseudo_values
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.looks import Looks, confidence
from earmark_analysis.statistics.mixed_model.fit import MixedModel

#: With more missed than this percentage, too little is seen of a condition to give it a mean.
MOST_MISSED = 75


def log_times(trials: pd.DataFrame) -> pd.DataFrame:
    """A table for the mixed model, whose `answer` averages to each `condition`'s mean log time.

    `trials` has `rt_ms`, which is NaN where the deadline was missed.
    """
    logs = np.log(trials["rt_ms"].clip(lower=1).to_numpy(float))
    # A table does not state its deadline, but the slowest answer comes just before it.
    limit = np.nanmax(logs, initial=0)
    for rows in trials.groupby("condition").indices.values():
        late = np.isnan(logs[rows])
        if 100 * late.mean() > MOST_MISSED:
            logs[rows] = np.nan
        else:
            seen = logs[rows[~late]]
            logs[rows[~late]], logs[rows[late]] = pseudo_values(seen, late.sum(), limit)
    trials = trials.assign(answer=logs).dropna(subset="answer").reset_index(drop=True)
    # A condition that is a single clip, as a continuum's step is, is no sample of clips.
    items = trials.filter(["sentence", "stimulus"]).groupby(trials["condition"]).nunique()
    return trials.drop(columns=items.columns[items.max() == 1])


def geometric_means(model: MixedModel | None) -> pd.DataFrame:
    if model is None:
        return pd.DataFrame(columns=["mean_ms", "ci_low", "ci_high"], dtype=float)
    low, high = model.means.interval()
    columns = {"mean_ms": model.means.value, "ci_low": low, "ci_high": high}
    return pd.DataFrame({name: np.exp(logged) for name, logged in columns.items()}, model.names)


def ratios(model: MixedModel, looks: Looks) -> pd.DataFrame:
    """Each pair of conditions, with the slower one first."""
    slowest_first = np.argsort(-model.adjusted_means, kind="stable")
    first, second = slowest_first[np.array(np.triu_indices(len(model.names), 1))]
    logs = model.differences(first, second)
    low, high = logs.interval(confidence(looks))
    columns = {"ratio": logs.value, "ci_low": low, "ci_high": high}
    return pd.DataFrame(
        {"first": model.names[first], "second": model.names[second]}
        | {name: np.exp(logged) for name, logged in columns.items()}
        | p_columns(logs.p, looks)
    )
