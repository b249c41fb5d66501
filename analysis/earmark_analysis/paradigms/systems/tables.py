"""A mixed model's scores and pairs, for ratings or any other numeric response."""

import numpy as np
import pandas as pd

from earmark_analysis.scoring.best_end import Best
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.bounded import Scale, bounded_interval
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.looks import Looks, confidence
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import IndexArray


def rank_keys(model: MixedModel) -> FloatArray:
    """The adjusted means, on which the tests rest, in a form in which equal ones tie exactly."""
    spread = float(np.ptp(model.response)) or 1
    return np.round((model.adjusted_means - float(model.response[0])) / spread, 8)


def merits(model: MixedModel, best: Best = "highest") -> "pd.Series[float]":
    """By system, and the highest for the best."""
    return pd.Series(rank_keys(model) * (1 if best == "highest" else -1), model.names)


def ranking(model: MixedModel, best: Best = "highest") -> IndexArray:
    """The positions of the model's systems, from the best adjusted mean to the worst."""
    return np.argsort(-merits(model, best).to_numpy(), kind="stable")


def scores(model: MixedModel, best: Best = "highest", scale: Scale | None = None) -> pd.DataFrame:
    """With a `scale`, the intervals lie inside it."""
    answers = pd.Series(model.response).groupby(model.system.codes)
    columns = {
        model.system.name: model.names,
        "n": answers.size(),
        "mean": model.means.value,
        **_uncertainty(model.means, mean_interval(model, model.means, scale)),
        "median": answers.median(),
        "sd": answers.std(),
        "adjusted_mean": model.adjusted_means,
    }
    return pd.DataFrame(columns).iloc[ranking(model, best)].reset_index(drop=True)


def mean_interval(
    model: MixedModel, means: Estimates, scale: Scale | None
) -> tuple[FloatArray, FloatArray]:
    if scale is None:
        return means.interval()
    if not model.has_uncertainty and not model.unreplicated:
        # Answers that are all at an end, such as perfect transcripts, still set a limit.
        at_an_end = np.isclose(means.value, scale.low) | np.isclose(means.value, scale.high)
        df = np.full(len(at_an_end), model.roles["listener"].levels - 1.0)
        means = Estimates(means.value, np.where(at_an_end, 0, np.nan), df)
    return bounded_interval(means, model.system.sizes, scale)


def comparisons(
    model: MixedModel, best: Best = "highest", scale: Scale | None = None, looks: Looks = 1
) -> pd.DataFrame:
    rows = ordinary_comparisons(model, best, scale, confidence(looks))
    return rows.assign(**p_columns(rows["p"], looks))


def ordinary_comparisons(
    model: MixedModel, best: Best = "highest", scale: Scale | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Every pair, with a p that is corrected for nothing."""
    first, second = ranking(model, best)[np.array(np.triu_indices(len(model.names), 1))]
    differences = model.differences(first, second)
    span = scale.high - scale.low if scale else np.inf
    low, high = np.clip(differences.interval(level), -span, span)
    return pd.DataFrame(
        {
            "first": model.names[first],
            "second": model.names[second],
            "difference": differences.value,
            **_uncertainty(differences, (low, high)),
            "t": differences.t,
            "p": differences.p,
        }
    )


def _uncertainty(
    estimates: Estimates, interval: tuple[FloatArray, FloatArray]
) -> dict[str, FloatArray]:
    low, high = interval
    return {"ci_low": low, "ci_high": high, "se": estimates.standard_error, "df": estimates.df}


PAIR_COLUMNS = ["first", "second", "difference", "ci_low", "ci_high", "df", "p_adjusted"]
MOST_ROWS = 36
