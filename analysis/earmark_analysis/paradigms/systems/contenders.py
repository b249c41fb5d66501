"""Which systems a test is really about, and where each system may stand among all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.context import PartContext
from earmark_analysis.document.wording import joined
from earmark_analysis.paradigms.base import table
from earmark_analysis.paradigms.comparing import Compares, ComparingOptions
from earmark_analysis.paradigms.options import Names
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.ranks import rank_limits

#: What references and anchors are usually called.
_YARDSTICK = re.compile(
    r"(hidden[ _-]?)?ref(erence)?|natural|ground[ _-]?truth|gt"
    r"|((low|mid)[ _-]?)?anchor[ _-]?(low|mid|[\d._]*(k|khz|hz)?)",
    re.IGNORECASE,
)
RANKS = (
    "A system's possible ranks run from just below all the systems that are shown to beat it, to "
    "just above all those that it is shown to beat. They hold together with 95% confidence."
)


class SystemOptions(ComparingOptions):
    #: Which systems should the findings be about? By default, all but references and anchors.
    contenders: Names = ()


@dataclass(frozen=True)
class Contenders:
    #: Both from the best to the worst.
    names: list[str]
    aside: list[str]
    finalists: bool = False

    @property
    def among(self) -> str:
        """Begins a sentence about the best of them. Empty where they are all there is."""
        if self.finalists:
            return f"among the {len(self.names):,} finalists, "
        return f"among the {len(self.names):,} contenders, " * bool(self.aside)

    @property
    def compared(self) -> list[str]:
        """A lone one is set against the best of the others."""
        return [*self.names, *self.aside][: max(len(self.names), 2)]

    def pairs(self, rows: pd.DataFrame) -> "pd.Series[bool]":
        """Which rows are about them."""
        return rows["first"].isin(self.compared) & rows["second"].isin(self.compared)

    def methods(self) -> list[str]:
        verb = "was no contender" if len(self.aside) == 1 else "were no contenders"
        told = f"{joined(self.aside, 12)} {verb}, but counted in the correction for all pairs."
        return [f"Of the systems, {told}"] * bool(self.aside and len(self.names) > 1)


class RanksSystems(Compares):
    """For an analysis whose options extend `SystemOptions`. It brings the table `ranks`."""

    part: PartContext

    @property
    def has_best(self) -> bool:
        """False where neither end is the better. Merits then give an order, and no ranks."""
        return True

    def merits(self) -> "pd.Series[float]":
        """By system, what ranks go by. The highest is the best, and equal ones tie exactly."""
        raise NotImplementedError

    def wins(self) -> pd.DataFrame:
        """Each pair that differs significantly, with the better system as `first`."""
        raise NotImplementedError

    def yardsticks(self) -> set[str]:
        """The references and anchors."""
        systems = self.compared_values().index.unique()
        usual = (one for one in systems if _YARDSTICK.fullmatch(self.part.as_given(one)))
        return {*usual, *self.part.anchors}

    def _contending(self, heard: set[str]) -> set[str]:
        return heard.intersection(self.options.contenders or heard - self.yardsticks())

    def in_question(self, heard: set[str]) -> set[str]:
        if self.options.planned:
            return super().in_question(heard)
        return names if len(names := self._contending(heard)) > 1 else heard

    @cached_property
    def contenders(self) -> Contenders:
        ranked = self.merits().sort_values(ascending=False, kind="stable").index.tolist()
        chosen = self._contending(set(ranked))
        names = [name for name in ranked if name in chosen] or ranked
        finalists = bool(self.part.heats) and not self.options.contenders
        return Contenders(names, [name for name in ranked if name not in names], finalists)

    @table
    def ranks(self) -> pd.DataFrame | None:
        merits = self.merits().dropna().sort_values(ascending=False, kind="stable")
        if len(merits) < 2 or not self.has_best:
            return None
        wins = self.wins()
        sides = (merits.index.get_indexer(pd.Index(wins[side])) for side in ("first", "second"))
        low, high = rank_limits(len(merits), *sides)
        rank = merits.rank(ascending=False, method="min").to_numpy(int)
        limits = {"rank_low": np.minimum(low, rank), "rank_high": np.maximum(high, rank)}
        return pd.DataFrame({"system": merits.index, "rank": rank, **limits})

    def contending_merits(self) -> "pd.Series[float]":
        """What the main table finds its best by. A lone contender is not the best of anything."""
        return self.merits()[self.contenders.names if self.has_best else []]

    def with_ranks(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows of systems to show, with the ranks that each may have, as "2–4"."""
        if (ranks := self.ranks) is None:
            return rows
        low, high = (ranks[end].astype(str) for end in ("rank_low", "rank_high"))
        spans = low.where(low == high, low + "–" + high).set_axis(ranks["system"])
        return rows.assign(possible_ranks=rows["system"].map(spans))

    def standing_methods(self) -> Sequence[str]:
        return [*self.contenders.methods(), *[RANKS] * (self.ranks is not None)]


def significant(pairs: pd.DataFrame, lead: "pd.Series[float]") -> pd.DataFrame:
    """For `wins`. `lead` is above 0 where a pair's first system is the better."""
    first, second = pairs["first"], pairs["second"]
    ordered = pairs.assign(
        first=first.where(lead > 0, second), second=second.where(lead > 0, first)
    )
    return ordered[pairs["p_adjusted"] < ALPHA]
