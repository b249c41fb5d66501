"""Places the systems that only one evaluation had against those of the other."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from earmark_analysis.document.blocks import Section, TableBlock
from earmark_analysis.document.wording import count, joined, number
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.systems.main_model import MainModel, Modeled
from earmark_analysis.reports.differences import in_sentences
from earmark_analysis.reports.pairing import Pairing
from earmark_analysis.statistics.bridge import PRIOR_DF, Bank, Bridge
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.mixed_model.terms import IndexArray

SIDES = ("first", "second")
BRIDGED, DIRECT = "bridged", "direct"
#: How many systems get findings of their own.
MOST_TOLD = 3
#: With fewer shared systems, an interval rests much on the prior.
ENOUGH_SHARED = 4


class Bridging(Topic):
    def __init__(self, pairing: Pairing, mains: list[MainModel], names: tuple[str, str]) -> None:
        self.pairing, self.mains, self.names = pairing, mains, in_sentences(names)
        one, other = (main.model.names.tolist() for main in mains)
        self.shared: list[str] = [name for name in one if name in other]
        #: For each side, the systems that only it had.
        self.own = [[name for name in side if name not in self.shared] for side in (one, other)]
        self.measure = pairing.sides[0].describe(mains[0].measure)

    @classmethod
    def of(cls, pairing: Pairing, names: tuple[str, str]) -> "Bridging | None":
        """None where there is no system to place, or none to place it by."""
        mains = [side.main_model() for side in pairing.sides if isinstance(side, Modeled)]
        bridging = cls(pairing, mains, names) if mains else None
        return bridging if bridging and bridging.shared and any(bridging.own) else None

    def _positions(self, side: int, systems: list[str]) -> IndexArray:
        return self.mains[side].model.names.get_indexer(pd.Index(systems, dtype=str))

    @cached_property
    def _bridge(self) -> Bridge:
        observed = self.pairing.observed[self.mains[0].measure]
        recurring = frozenset(observed.common(observed.sampled(random_speakers=True)))
        first, second = (
            Bank(main.model, self._positions(side, self.shared), recurring)
            for side, main in enumerate(self.mains)
        )
        return Bridge(first, second)

    @table
    def bridged(self) -> pd.DataFrame:
        """A system of the first evaluation, minus one of the second."""
        families = [self._direct(side) for side in (0, 1) if self.own[side]]
        if all(self.own):
            found = self._bridge.differences(*map(self._positions, (0, 1), self.own))
            families.insert(0, _pairs(*self.own, link=BRIDGED).join(found))
        looks = self.pairing.looks
        adjusted = [rows.assign(p_adjusted=holm(rows["p"].to_numpy(), looks)) for rows in families]
        return pd.concat(adjusted, ignore_index=True)

    def _direct(self, side: int) -> pd.DataFrame:
        """A shared system was heard beside one side's own systems, and needs no bridge to them."""
        systems = (self.shared, self.own[1]) if side else (self.own[0], self.shared)
        rows = _pairs(*systems, link=DIRECT)
        positions = (self._positions(side, rows[column].tolist()) for column in SIDES)
        gaps = self.mains[side].model.differences(*positions)
        low, high = gaps.interval()
        return rows.assign(difference=gaps.value, ci_low=low, ci_high=high, p=gaps.p)

    def findings(self) -> Iterator[str]:
        # What is new is taken to be on the side that has fewer systems of its own.
        fewest = min(filter(None, map(len, self.own)))
        for side in (side for side in (0, 1) if len(self.own[side]) == fewest):
            for system in self.own[side][:MOST_TOLD]:
                yield from self._placed(side, system)
        if sum(map(len, self.own)) > min(fewest, MOST_TOLD):
            yield "The table “bridged” places every system that only one evaluation had."
        if all(self.own) and len(self.shared) < ENOUGH_SHARED:
            yield (
                f"The evaluations share only {count(len(self.shared), 'system')}, which cannot "
                "show how far systems shift unlike each other from one test to the next. So the "
                "bridged intervals are wide, and rest partly on an assumption that the methods "
                "state. A test that plays both systems would settle it."
            )

    def _placed(self, side: int, system: str) -> Iterator[str]:
        rows = self.bridged[self.bridged[SIDES[side]] == system]
        if side:
            turned = {"ci_low": -rows["ci_high"], "ci_high": -rows["ci_low"]}
            rows = rows.assign(second=rows["first"], difference=-rows["difference"], **turned)
        rows = rows.iloc[np.argsort(rows["difference"].abs(), kind="stable")]
        subject = f"{self.measure.subject} {self.measure.of.format(system)}"
        opening = f"Only {self.names[side]} had {system}."
        for link, own in rows.groupby("link"):
            where = f"Beside the shared systems in {self.names[side]}"
            if link == BRIDGED:
                where = f"Placed against {self.names[1 - side]} through {joined(self.shared)}"
            yield f"{opening} {where}, {subject} {self._verdicts(own)}".strip()
            opening = ""

    def _verdicts(self, rows: pd.DataFrame) -> str:
        """`rows` begin with the closest system."""
        clear, higher = rows["p_adjusted"] < ALPHA, rows["difference"] > 0
        verdicts = {
            "was clearly higher than that of": clear & higher,
            "was clearly lower than that of": clear & ~higher,
            "could not be told from that of": ~clear & rows["p"].notna(),
            "could not be tested against that of": rows["p"].isna(),
        }
        told = [
            f"{how} {joined(rows['second'][own])}" for how, own in verdicts.items() if own.any()
        ]
        closest, rate = rows.iloc[0], self.measure.whole
        gap, low, high = (
            number(100 / rate * closest[name], 1) if rate else number(closest[name])
            for name in ("difference", "ci_low", "ci_high")
        )
        unit = "percentage points" if rate else self.measure.unit
        interval = f" (95% interval {low} to {high})" * bool(pd.notna(closest["p"]))
        rival = f"the closest, {closest['second']}," if len(rows) > 1 else closest["second"]
        return f"{', and '.join(told)}. Its difference from {rival} was {gap} {unit}{interval}."

    def methods(self) -> Iterator[str]:
        if all(self.own):
            yield (
                "Systems that only one evaluation had were compared across the two by their "
                f"distances from the mean of the {count(len(self.shared), 'system')} that both "
                "had. The intervals allow for the listeners and material of both, and for each "
                "system shifting by an amount of its own between evaluations. The standard "
                "deviation of those amounts was integrated over, given the shared systems' shifts "
                f"and a half-t prior with {PRIOR_DF} degrees of freedom and a scale of "
                f"{self._bridge.prior_scale:.2g}."
            )
        yield (
            "A system that only one evaluation had was compared with the shared systems within "
            "that evaluation, by its mixed model. Holm’s correction was made among the bridged "
            "pairs, and among each evaluation’s direct pairs."
        )

    def sections(self) -> Iterator[Section]:
        caption = (
            f"{self.mains[0].measure}: a system of {self.names[0]} (first) minus one of "
            f"{self.names[1]} (second). A direct pair was heard in one test. A bridged pair never "
            f"met, and is compared through {joined(self.shared)}."
        )
        rows = TableBlock(self.bridged.drop(columns="p"), caption, "bridged", 40)
        yield Section("Systems that only one evaluation had", [rows])


def _pairs(first: list[str], second: list[str], *, link: str) -> pd.DataFrame:
    return pd.DataFrame(product(first, second), columns=list(SIDES)).assign(link=link)
