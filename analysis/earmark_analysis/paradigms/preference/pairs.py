"""Estimates and tests for each pair of systems, and for each system's share of wins."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from earmark_analysis.paradigms import comparing
from earmark_analysis.paradigms.preference.trials import Trials, both_sides, with_doubt
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.bounded import Scale, bounded_interval
from earmark_analysis.statistics.estimates import Estimates
from earmark_analysis.statistics.mixed_model.separate import sampled, separate_means
from earmark_analysis.statistics.proportions import proportions
from earmark_analysis.statistics.side_bias import as_played, in_both_orders


def pair_estimates(trials: Trials, level: float) -> pd.DataFrame:
    """A row for each of `trials.pairs`, from its own trials and in favor of its `system`."""
    played, pairs, bias = trials.played, trials.pairs, trials.choice_bias
    order, lead = pairs["order"].to_numpy(), played["lead"]
    counts = pd.DataFrame({"wins": lead > 0, "ties": lead == 0, "losses": lead < 0})
    rows = pairs[["system", "other", "n"]].set_axis(["first", "second", "n"], axis=1)
    rows = rows.join(counts.groupby(played["pair"]).sum())

    won = proportions(played, played["pair"], played["won"], fixed_speakers=trials.fixed_speakers)
    won = trials.with_side_doubt(won, order**2 + bias.overlap)
    low, high = (in_both_orders(end, order, bias.value) for end in won.interval(level))
    rows = rows.assign(
        percent_won=100 * pairs["won"], percent_low=100 * low, percent_high=100 * high
    )
    percent_se = won.percents()["se"].to_numpy()
    if trials.graded:
        grades = _mean_grades(trials)
        low, high = _grade_limits(grades, won.n, trials.reach, level)
        mean, se, df, p = grades.value, grades.standard_error, grades.df, grades.p
    else:
        # The mean of answers counted as 1, 0 and −1 is twice the share won, less 1.
        mean, low, high = 2 * np.array([pairs["won"], low, high]) - 1
        se, df = percent_se / 50, won.df
        p = won.p_differs(as_played(np.zeros(len(order)), order, bias.value))
    rows = rows.assign(difference=mean, ci_low=low, ci_high=high, se=se, df=df)
    return rows.assign(
        p=np.nan if trials.confounded else p, percent_se=percent_se, percent_df=won.df
    )


def _mean_grades(trials: Trials) -> Estimates:
    rows, bias = trials.evened, trials.grade_bias
    table = sampled(rows, rows["pair"]).assign(answer=rows["lead"])
    means = separate_means(table, fixed_speakers=trials.fixed_speakers)
    added = (trials.pairs["order"].to_numpy() ** 2 + bias.overlap) * bias.variance
    variance, df = with_doubt(means.standard_error**2, means.df, added, bias.df)
    return Estimates(trials.pairs["lead"].to_numpy(), np.sqrt(variance), df)


def _grade_limits(grades: Estimates, n: FloatArray, reach: float, level: float) -> FloatArray:
    """Student's near 0, to agree with the test. Toward the ends, they allow for the skew."""
    skewed = bounded_interval(grades, n, Scale(-reach, reach, 1), level)
    return np.where(np.abs(grades.value) > reach / 2, skewed, grades.interval(level)).clip(
        -reach, reach
    )


def turned(rows: pd.DataFrame) -> pd.DataFrame:
    """The same pairs, from the other side."""
    return comparing.turned(rows).assign(
        wins=rows["losses"],
        losses=rows["wins"],
        percent_won=100 - rows["percent_won"],
        percent_low=100 - rows["percent_high"],
        percent_high=100 - rows["percent_low"],
    )


def in_order(rows: pd.DataFrame, ranking: Sequence[str]) -> pd.DataFrame:
    """Each pair from the side of the system that ranks higher."""
    rows = pd.concat([rows, turned(rows)], ignore_index=True)
    own, other = (pd.Index(ranking).get_indexer(pd.Index(rows[c])) for c in ("first", "second"))
    order = np.lexsort((other, own))
    return rows.iloc[order[(own < other)[order]]].reset_index(drop=True)


def against(pairs: pd.DataFrame, baselines: Sequence[str]) -> pd.DataFrame:
    """Each system's mean grade over each baseline: positive where the system was preferred."""
    names = {"first": "system", "second": "baseline", "difference": "mean"}
    rows = pd.concat([pairs, turned(pairs)]).rename(columns=names)
    rows = rows[rows["baseline"].isin(baselines) & ~rows["system"].isin(baselines)]
    rows = rows.sort_values(["baseline", "mean"], ascending=[True, False], ignore_index=True)
    return rows[["system", "baseline", "n", "mean", "ci_low", "ci_high", "se", "df", "p"]]


def score_names(scores: pd.DataFrame) -> "pd.Series[str]":
    several = scores["baseline"].nunique() > 1
    return scores["system"] + " against " + scores["baseline"] if several else scores["system"]


def shares_won(trials: Trials) -> "pd.Series[float]":
    """By system, over all its trials."""
    pairs = trials.pairs
    codes, names = pd.factorize(pd.concat([pairs["system"], pairs["other"]]), sort=True)
    n, won = np.tile(pairs["n"], 2), np.concatenate([pairs["won"], 1 - pairs["won"]])
    return pd.Series(np.bincount(codes, n * won) / np.bincount(codes, n), names.rename("system"))


def win_rates(trials: Trials) -> pd.DataFrame:
    shares, found = shares_won(trials), []
    # An answer counts for two systems, so each system needs a model of its own.
    for system, own in both_sides(trials.played).groupby("system"):
        won = proportions(own, own["system"], own["won"], fixed_speakers=trials.fixed_speakers)
        won = trials.with_side_doubt(won, np.array([own["order"].mean() ** 2]))
        found.append(replace(won, share=np.array([shares[str(system)]])).percents())
    return pd.concat(found).rename_axis("system").rename(columns={"estimate": "percent_won"})
