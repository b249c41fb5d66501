"""Turns answers about a first and a second clip into answers about systems."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.mixed_model.separate import sampled
from earmark_analysis.statistics.proportions import Proportions
from earmark_analysis.statistics.side_bias import SideBias, in_both_orders, side_bias


def by_system(answers: pd.DataFrame, leads: "pd.Series[float]") -> pd.DataFrame:
    """A row for each answer, from one side of its pair: pair, system, other, order, lead and won.

    A tie is half a win. A system paired with itself says nothing about any, and is left out.
    """
    differ = answers["first"] != answers["second"]
    first, second, leads = answers["first"][differ], answers["second"][differ], leads[differ]
    codes, names = pd.factorize(pd.concat([first, second]), sort=True)
    played, size = codes.reshape(2, -1), len(names)
    # A baseline's own ups and downs move all its pairs alike, once all are seen from one side.
    met = pd.unique(np.concatenate([played[0] * size + played[1], played[1] * size + played[0]]))
    place = np.bincount(met // size, minlength=size) * size + np.arange(size)
    kept = place[played[0]] < place[played[1]]
    system, other = np.where(kept, played, played[::-1])
    lead = np.where(kept, 0 - leads, leads)
    columns = {
        "pair": pd.factorize(system * size + other, sort=True)[0],
        "system": names[system],
        "other": names[other],
        "order": np.where(kept, 1, -1),
        "lead": lead,
        "won": (np.sign(lead) + 1) / 2,
    }
    return pd.DataFrame(columns, index=first.index)


def both_sides(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row twice, once from the side of each system."""
    turned = rows.assign(
        system=rows["other"],
        other=rows["system"],
        order=-rows["order"],
        lead=0 - rows["lead"],
        won=1 - rows["won"],
    )
    return pd.concat([rows, turned], ignore_index=True)


@dataclass(frozen=True)
class Trials:
    """The answers, and the part of them that the playing order explains."""

    #: As from `by_system`, with the listener and whatever else is sampled.
    played: pd.DataFrame
    graded: bool
    #: Whether the playing order was shuffled and not recorded.
    shuffled: bool
    fixed_speakers: bool
    #: Where the scale is known.
    highest_grade: float | None = None

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """Each answer's listener, and its sentence and speaker where those stand for others."""
        unsampled = ["system", *["speaker"] * self.fixed_speakers]
        return sampled(self.played, self.played["pair"]).drop(columns=unsampled, errors="ignore")

    @cached_property
    def _choice_bias(self) -> SideBias | None:
        if self.shuffled:
            return SideBias()
        return side_bias(self.played, self.clusters, self.played["won"].to_numpy(), graded=False)

    @property
    def confounded(self) -> bool:
        """Whether a leaning to one side cannot be told from the systems."""
        return self._choice_bias is None

    @property
    def choice_bias(self) -> SideBias:
        return self._choice_bias or SideBias()

    @cached_property
    def grade_bias(self) -> SideBias:
        if self.shuffled or not self.graded:
            return SideBias()
        return (
            side_bias(self.played, self.clusters, self.played["lead"].to_numpy(), graded=True)
            or SideBias()
        )

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """By pair: system, other, n, and the mean order, won and lead, free of the side bias."""
        pair = self.played["pair"].to_numpy()
        n, some = np.bincount(pair), np.unique(pair, return_index=True)[1]
        order, won, lead = (np.bincount(pair, self.played[c]) / n for c in ("order", "won", "lead"))
        columns = {
            **{name: self.played[name].array[some] for name in ("system", "other")},
            "n": n,
            "order": order,
            "won": in_both_orders(won, order, self.choice_bias.value),
            "lead": (lead - order * self.grade_bias.value).clip(-self.reach, self.reach),
        }
        return pd.DataFrame(columns)

    @cached_property
    def evened(self) -> pd.DataFrame:
        """The answers, moved so that each pair's have its means in `pairs`."""
        rows = self.played
        rows = rows.assign(lead=rows["lead"] - rows["order"] * self.grade_bias.value)
        names, pair = ["won", "lead"], rows["pair"]
        gaps = self.pairs[names] - rows.groupby("pair")[names].mean()
        return rows.assign(**{name: rows[name] + pair.map(gaps[name]) for name in names})

    @cached_property
    def reach(self) -> float:
        """The highest grade. If it is not stated: 3, as in CMOS, unless the answers go further."""
        if not self.graded:
            return 1
        return self.highest_grade or max(float(self.played["lead"].abs().max()), 3)

    def with_side_doubt(self, won: Proportions, exposure: FloatArray) -> Proportions:
        """Answers are worth fewer where their mean order, squared, is `exposure`."""
        bias = self.choice_bias
        added = exposure * bias.variance * np.maximum(won.share * (1 - won.share), bias.noise)
        variance, df = with_doubt(1 / won.worth, won.df, added, bias.df)
        return replace(won, worth=1 / variance, df=df)


def with_doubt(
    variance: FloatArray, df: FloatArray, added: FloatArray, added_df: float
) -> tuple[FloatArray, FloatArray]:
    """The sum of two variances, with Satterthwaite's degrees of freedom."""
    total = variance + added
    with np.errstate(divide="ignore"):  # Both may be known exactly.
        return total, total**2 / (variance**2 / df + added**2 / added_df)
