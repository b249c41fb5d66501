"""Proportions whose intervals and tests allow for listeners, sentences and speakers.

A proportion's variance depends on its size, so the mixed model is fitted to standardized answers,
and only tells how many independent answers the real ones are worth. Wilson's interval and the
binomial test then hold near 0 and 1 too, where a symmetric interval would not.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import betainc, ndtri, stdtr, stdtrit

from earmark_analysis.statistics.arrays import FloatArray, ratio
from earmark_analysis.statistics.mixed_model.separate import sampled, separate_means
from earmark_analysis.statistics.mixed_model.terms import IndexArray
from earmark_analysis.statistics.wilson import wilson

#: Assumed between two answers of one listener, or on one sentence, where the data cannot show it.
USUAL_CORRELATION = 0.05
FEW_EXCEPTIONS = 5
#: The share of a name's own degrees of freedom below which the model is of no use to it, unless
#: it still has many.
LEAST_FREEDOM, MANY_DEGREES = 0.75, 8


@dataclass(frozen=True)
class Proportions:
    names: "pd.Index[str]"
    n: FloatArray
    share: FloatArray
    #: As many independent answers as would be equally precise. NaN for a single listener.
    worth: FloatArray
    df: FloatArray

    def interval(self, level: float = 0.95) -> tuple[FloatArray, FloatArray]:
        return wilson(self.share, self.worth, self.df, level)

    def p_above(self, chance: FloatArray | float) -> FloatArray:
        """One-sided. For independent answers, it is the exact binomial test."""
        # The step from one possible share to the next is that of the real answers.
        hits = np.minimum(self.worth * (self.share - 0.5 / self.n) + 0.5, self.worth)
        tail = np.where(hits > 0, betainc(hits.clip(1e-9), self.worth - hits + 1, chance), 1)
        # Student's t allows for the doubt about what the answers are worth.
        return np.asarray(stdtr(self.df, ndtri(tail).clip(-40, 40)))

    def p_differs(self, chance: FloatArray | float) -> FloatArray:
        """Two-sided."""
        below = replace(self, share=1 - self.share).p_above(1 - chance)
        return np.asarray(np.minimum(2 * np.minimum(self.p_above(chance), below), 1))

    def percents(self) -> pd.DataFrame:
        """By name: n, estimate, ci_low, ci_high, se and df. The se is above 0 even at 100%."""
        low, high = self.interval()
        shrunk = (self.share * self.worth + 1) / (self.worth + 2)
        se = np.sqrt(shrunk * (1 - shrunk) / (self.worth + 2))
        percent = {"estimate": self.share, "ci_low": low, "ci_high": high, "se": se}
        columns = {name: 100 * values for name, values in percent.items()}
        rows = {"n": self.n.astype(int), **columns, "df": self.df}
        return pd.DataFrame(rows, index=self.names.rename("name"))


def proportions(
    answers: pd.DataFrame,
    names: "pd.Series[str]",
    outcomes: "pd.Series[float]",
    *,
    fixed_speakers: bool = False,
) -> Proportions:
    """The mean of `outcomes` (1, 0, or 0.5 for a tie) for each name, in sorted order.

    `answers` has a `listener` column. Its `sentence` and `speaker`, if any, are random effects too.
    With `fixed_speakers`, results hold for the voices tested.
    """
    code, found = pd.factorize(names, sort=True)
    values, n = outcomes.to_numpy(float), np.bincount(code).astype(float)
    share = np.bincount(code, values) / n
    variance = np.bincount(code, (values - share[code]) ** 2) / n
    table = sampled(answers, names)
    roles = table.columns.drop(["system", *["speaker"] * fixed_speakers], errors="ignore")
    # How many listeners, sentences and speakers each name met.
    levels = np.array([_levels(table[role], code) for role in roles])
    # Answers that share no listener, sentence or speaker are independent, beyond any doubt.
    apart = (levels == n).all(axis=0)

    # How much more each share varies than with independent answers: its design effect.
    effect, df = np.ones(len(n)), np.full(len(n), np.inf)
    if (modeled := (variance > 0) & ~apart).any():
        standardized = ratio(values - share[code], np.sqrt(ratio(variance * n, n - 1))[code])
        own_effect, own_df = _own_effect(table[roles], code, np.nan_to_num(standardized))
        table = table.assign(answer=standardized)[modeled[code]]
        means = separate_means(table, fixed_speakers=fixed_speakers)
        effect[modeled], df[modeled] = n[modeled] * means.standard_error**2, means.df
        # Where listeners give an answer or two each, the model spends nearly all of them on the
        # listeners' effects, and has none left for the sentences'.
        thin = modeled & (df < np.minimum(LEAST_FREEDOM * own_df, MANY_DEGREES))
        effect[thin], df[thin] = own_effect[thin], own_df[thin]
        # Unanimous answers cannot show theirs, and take that of the others.
        shown = modeled & ~np.isnan(effect)
        effect[~shown] = np.median(effect[shown]) if shown.any() else 1
        df[~shown] = np.median(df[shown]) if shown.any() else np.inf
    # Where there are hardly any exceptions to go by, answers are taken to go together as usual.
    usual = USUAL_CORRELATION * ((n / levels - 1) * (levels > 1)).sum(axis=0)
    exceptions = n @ np.minimum(share, 1 - share)
    effect = np.maximum(effect, 1 + usual / (1 + (exceptions / FEW_EXCEPTIONS) ** 2))
    # A few listeners who chance to agree do not show that all would. That doubt bears on the
    # answers after each listener's first. With 4 listeners, intervals cover 96% under this
    # limit, 98% under half of it, and 93% under none.
    listeners = levels[0]
    df = np.fmin(df, ratio(2 * (listeners - 1), (1 - listeners / n) ** 2))
    if "speaker" in roles:
        # So do a few voices.
        df = np.fmin(df, 2 * (table["speaker"].nunique() - 1))
    effect[apart], df[apart] = 1, np.inf
    # However unanimous answers go together, those that share no listener, sentence or speaker are
    # independent. So they are never less sure than a sign test over whichever of these are fewest.
    fewest = levels.min(axis=0)
    signs = (share * (1 - share) == 0) & (
        fewest / ndtri(0.975) ** 2 > n / effect / stdtrit(df, 0.975) ** 2
    )
    effect[signs], df[signs] = (n / fewest)[signs], np.inf

    # Ties vary less than wins and losses do.
    independent = n * np.where(variance > 0, ratio(share * (1 - share), variance), 1)
    worth, df = np.where(listeners > 1, [independent / effect, df], np.nan)
    return Proportions(pd.Index(found), n, share, worth, df)


def _own_effect(
    sample: pd.DataFrame, code: IndexArray, standardized: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Each name's design effect and degrees of freedom, by the scatter between its own clusters."""
    n = np.bincount(code)
    effect, df = np.ones(len(n)), np.full(len(n), np.inf)
    for _, column in sample.items():
        cell, cells = pd.factorize(_cells(column, code))
        sums, sizes = (
            np.bincount(cells // len(code), np.bincount(cell, values) ** 2)
            for values in (standardized, None)
        )
        # Kish's effective number of clusters, less one for the mean.
        freedom = n**2 / sizes - 1
        effect += np.fmax(ratio(sums / n * (freedom + 1), freedom) - 1, 0)
        df = np.where(freedom > 0, np.minimum(df, freedom), df)
    return effect, df


def _cells(column: "pd.Series[str]", code: IndexArray) -> IndexArray:
    return code * len(code) + pd.factorize(column, use_na_sentinel=False)[0]


def _levels(column: "pd.Series[str]", code: IndexArray) -> IndexArray:
    return np.bincount(pd.unique(_cells(column, code)) // len(code))
