"""What a paradigm gives to the report's main table: one measure, for each system or condition."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from earmark_analysis.statistics.estimates import ALPHA


@dataclass(frozen=True, eq=False)
class Headline:
    label: str
    #: name, estimate, ci_low and ci_high, as `headline_rows` makes them.
    rows: pd.DataFrame
    kind: str = "system"
    decimals: int = 1
    #: What ranks the contenders, by name, with more being better. Empty if none can be best.
    merit: "pd.Series[float]" = field(default_factory=lambda: pd.Series(dtype=float))
    #: The tests between names: first, second and p_adjusted.
    pairs: pd.DataFrame | None = None
    #: What the rows' own column p_adjusted, if they have one, tests them against.
    against: str = ""

    @property
    def best(self) -> list[str]:
        """Several where they tie, and none where all do."""
        merit = self.merit.dropna()
        top = np.isclose(merit, merit.max(), rtol=0, atol=1e-9)
        return [] if top.all() else merit.index[top].tolist()

    @property
    def unlike_best(self) -> set[str]:
        """Those that differ significantly from every one of the best."""
        if self.pairs is None or not (best := self.best):
            return set()
        clear = self.pairs[self.pairs["p_adjusted"] < ALPHA]
        first, second = clear["first"], clear["second"]
        return set.intersection(*({*second[first == one], *first[second == one]} for one in best))

    @property
    def significant(self) -> set[str]:
        """Those that differ significantly from what they are tested `against`."""
        return {*self.rows["name"][self.rows["p_adjusted"] < ALPHA]} if self.against else set()


def headline_rows(rows: pd.DataFrame, name: str, estimate: str, times: float = 1) -> pd.DataFrame:
    figures = rows[[estimate, "ci_low", "ci_high"]].astype(float) * times
    named = figures.rename(columns={estimate: "estimate"}).assign(name=rows[name])
    return named.assign(p_adjusted=rows.get("p_adjusted", np.nan)).reset_index(drop=True)
