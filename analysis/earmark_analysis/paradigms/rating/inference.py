"""The intervals and tests of a rating report. The manual offers `scores` and `comparisons` here."""

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.speakers import Speakers
from earmark_analysis.paradigms.systems.tables import comparisons, ranking, scores
from earmark_analysis.paradigms.systems.voices import fit_for
from earmark_analysis.scoring.best_end import Best
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.looks import Looks, confidence
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.wilcoxon import wilcoxon

__all__ = [
    "comparisons",
    "equivalence",
    "scores",
    "scores_over_systems",
    "significance",
    "variances",
    "wilcoxon_tests",
]

HIGHER, LOWER, NOT_SIGNIFICANT = "higher", "lower", "n.s."


def scores_over_systems(
    answers: pd.DataFrame,
    values: "pd.Series[str]",
    best: Best,
    scale: Scale,
    speakers: Speakers | None,
) -> pd.DataFrame:
    """Scores by an attribute. The systems are fixed, so the gaps between them are not noise."""
    quality = answers.groupby("system")["answer"].transform("mean")
    leveled = answers["answer"] - quality + quality.groupby(values).transform("mean")
    model = fit_for(answers.assign(value=values, answer=leveled), speakers, by="value")
    rows = scores(model, best, scale).drop(columns="adjusted_mean")
    # These values are not tested against each other, so they go by the means that are shown.
    rows = rows.sort_values("mean", ascending=best == "lowest", kind="stable", ignore_index=True)
    as_given = answers["answer"].groupby(values).agg(median="median", sd="std")
    return rows.drop(columns=as_given.columns).join(as_given, on="value")


def significance(systems: "pd.Series[str]", pairs: pd.DataFrame) -> pd.DataFrame:
    """How each row's system compares with each column's. Columns are headed by rank."""
    first, second = (pd.Categorical(pairs[side], systems).codes for side in ("first", "second"))
    cells = np.full((len(systems), len(systems)), None)
    for rows, columns, sign in [(first, second, 1), (second, first, -1)]:
        direction = np.where(sign * pairs["difference"] > 0, HIGHER, LOWER)
        verdict = np.where(pairs["p_adjusted"] < ALPHA, direction, NOT_SIGNIFICANT)
        tested = pairs["p_adjusted"].notna().to_numpy()
        cells[rows[tested], columns[tested]] = verdict[tested]
    ranks = np.arange(1, len(systems) + 1)
    matrix = pd.DataFrame(cells, columns=ranks.astype(str))
    return pd.concat([pd.DataFrame({"rank": ranks, "system": systems}), matrix], axis=1)


def equivalence(
    model: MixedModel, baseline: str, margin: float | None, best: Best = "highest", looks: Looks = 1
) -> pd.DataFrame:
    """Each system less the baseline, and the narrowest margin that would pass for it alone."""
    position = model.names.tolist().index(baseline)
    order = ranking(model, best)
    others = order[order != position]
    differences = model.differences(others, np.full(len(others), position))
    low, high = differences.interval(confidence(looks, 2 * ALPHA))
    rows = pd.DataFrame(
        {
            "system": model.names[others],
            "baseline": baseline,
            "difference": differences.value,
            "smallest_margin": np.maximum(-low, high),
        }
    )
    if margin is None:
        return rows
    rows = rows.assign(
        margin=margin, **p_columns(differences.equivalence_p(margin), looks, sides=1)
    )
    equivalent = (rows["p_adjusted"] < ALPHA).astype("boolean").mask(rows["p"].isna())
    return rows.assign(equivalent=equivalent)


def wilcoxon_tests(answers: pd.DataFrame, pairs: pd.DataFrame, looks: Looks = 1) -> pd.DataFrame:
    by_listener = answers.pivot_table(index="listener", columns="system", values="answer")
    means = {system: column.to_numpy(float) for system, column in by_listener.items()}
    names = pairs[["first", "second"]]
    tests = pd.DataFrame([wilcoxon(means[a], means[b]) for a, b in names.to_numpy()])
    return names.join(tests).assign(**p_columns(tests["p"], looks))


def variances(model: MixedModel) -> pd.DataFrame:
    found = pd.Series(model.variances).sort_values(ascending=False, kind="stable")
    rows = pd.DataFrame({"variance": found, "percent": 100 * found / found.sum()})
    return rows.reset_index(names="source")
