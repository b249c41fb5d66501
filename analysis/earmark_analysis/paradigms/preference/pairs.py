"""Turns answers about a first and a second clip into results about systems."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.mixed_model.separate import sampled, separate_means
from earmark_analysis.statistics.proportions import proportions


def both_sides(answers: pd.DataFrame, leads: "pd.Series[float]") -> pd.DataFrame:
    """Each answer twice, once from each system's side: system, other, lead and won.

    A tie is half a win. A system paired with itself says nothing about any, and is left out.
    """
    who = answers[[role for role in ("listener", "sentence") if role in answers]]
    first, second = answers["first"], answers["second"]
    views = [
        who.assign(system=first, other=second, lead=0 - leads)[first != second],
        who.assign(system=second, other=first, lead=leads)[first != second],
    ]
    sides = pd.concat(views, ignore_index=True)
    return sides.assign(won=(np.sign(sides["lead"]) + 1) / 2)


def comparisons(sides: pd.DataFrame, ranking: "pd.Series[str]", *, graded: bool) -> pd.DataFrame:
    """A row for each pair that was compared, from the side of the system that ranks higher."""
    own, other = (pd.Index(ranking).get_indexer(pd.Index(sides[c])) for c in ("system", "other"))
    trials = sides.assign(pair=own * len(ranking) + other)[own < other]
    lead, pair = trials["lead"], trials["pair"]
    outcomes = trials.assign(wins=lead > 0, ties=lead == 0, losses=lead < 0)
    rows = outcomes.groupby("pair").agg(
        first=("system", "first"),
        second=("other", "first"),
        n=("lead", "size"),
        **{name: (name, "sum") for name in ("wins", "ties", "losses")},
        difference=("lead", "mean"),
    )
    # A baseline's own ups and downs move all its pairs alike, once all are seen from one side.
    partners = sides.groupby("system")["other"].nunique()
    turned = rows["first"].map(partners) > rows["second"].map(partners)
    won = proportions(trials, pair, trials["won"].mask(pair.map(turned), 1 - trials["won"]))
    won = replace(won, share=np.where(turned, 1 - won.share, won.share))
    rates = won.percents()
    rows = rows.assign(
        percent_won=rates["estimate"], percent_low=rates["ci_low"], percent_high=rates["ci_high"]
    )
    if graded:
        table = sampled(trials, pair).assign(answer=lead.mask(pair.map(turned), -lead))
        means = replace(separate_means(table), value=rows["difference"].to_numpy())
        (low, high), se, df, p = means.interval(), means.standard_error, means.df, means.p
    else:
        # The mean of answers counted as 1, 0 and −1 is twice the share won, less 1.
        low, high = (2 * end - 1 for end in won.interval())
        above = won.p_above(0.5)
        se, df, p = rates["se"].to_numpy() / 50, won.df, 2 * np.minimum(above, 1 - above)
    rows = rows.assign(ci_low=low, ci_high=high, se=se, df=df, p=p, p_adjusted=holm(p))
    return rows.reset_index(drop=True)


def against(pairs: pd.DataFrame, baselines: Sequence[str]) -> pd.DataFrame:
    """Each system's mean grade over each baseline: positive where the system was preferred."""
    ahead = pairs.rename(columns={"first": "system", "second": "baseline", "difference": "mean"})
    behind = ahead.assign(
        system=ahead["baseline"],
        baseline=ahead["system"],
        mean=0 - ahead["mean"],
        ci_low=-ahead["ci_high"],
        ci_high=-ahead["ci_low"],
    )
    rows = pd.concat([ahead, behind])
    rows = rows[rows["baseline"].isin(baselines) & ~rows["system"].isin(baselines)]
    rows = rows.sort_values(["baseline", "mean"], ascending=[True, False], ignore_index=True)
    return rows[["system", "baseline", "n", "mean", "ci_low", "ci_high", "se", "df", "p"]]


def score_names(scores: pd.DataFrame) -> "pd.Series[str]":
    several = scores["baseline"].nunique() > 1
    return scores["system"] + " against " + scores["baseline"] if several else scores["system"]
