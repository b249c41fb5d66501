"""Pairs × an attribute. A pair's result is a difference, so any change in it is an interaction."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.preference.measures import GRADE
from earmark_analysis.paradigms.preference.pairs import pair_estimates, turned
from earmark_analysis.paradigms.preference.tables import WON, PreferenceTables
from earmark_analysis.paradigms.preference.trials import Trials
from earmark_analysis.paradigms.systems.accuracy import PERCENT
from earmark_analysis.paradigms.systems.two_way import ModeledTwoWay
from earmark_analysis.paradigms.two_way import CELL_COLUMNS, PAIR_COLUMNS, TwoWay, cell_numbers
from earmark_analysis.paradigms.voices import Voices
from earmark_analysis.statistics.arrays import BoolArray, FloatArray
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.two_way import FTest, any_change

#: The most that a unit of log odds moves a percentage.
STEEPEST = 25


@dataclass(frozen=True, eq=False)
class PreferenceTwoWay(ModeledTwoWay):
    """Its systems are pairs, as "a against b"."""

    #: Each pair at each value counts as a pair of its own.
    trials: Trials

    @property
    def kind(self) -> str:
        return "pair"

    @cached_property
    def _estimates(self) -> pd.DataFrame:
        return pair_estimates(self.trials, self.level).assign(value=self.grid["value"])

    def _means(self, rows: pd.DataFrame) -> pd.DataFrame:
        graded = ["difference", "ci_low", "ci_high"]
        own = graded if self.trials.graded else ["percent_won", "percent_low", "percent_high"]
        names = [*CELL_COLUMNS[:2], "other", *CELL_COLUMNS[2:]]
        return rows[["value", "first", "second", "n", *own]].set_axis(names, axis=1)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return self._means(self._estimates).assign(system=self.grid["system"])[CELL_COLUMNS]

    def table(self) -> pd.DataFrame:
        """Each pair from both sides, so that any system can be looked up."""
        return self._means(pd.concat([self._estimates, turned(self._estimates)]))

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return self._estimates[PAIR_COLUMNS]

    @property
    def testable(self) -> BoolArray:
        """Where a leaning to one side is unknown, a change of order would pass for an effect."""
        orders = self.trials.pairs["order"].groupby(self.grid["system"]).transform("nunique")
        return np.asarray((orders == 1) | (not self.trials.confounded))

    def interaction(self, systems: Collection[str] | None = None) -> FTest:
        sides = self.trials.pairs[["system", "other"]]
        among = True if systems is None else sides.isin(list(systems)).all(axis=1).to_numpy()
        return self._tested(any_change, self.testable & among)

    def main_effect(self) -> None:
        return None

    def test(self, contrasts: FloatArray) -> FTest:
        trials, order = self.trials, self.trials.pairs["order"].to_numpy()
        doubt = trials.grade_bias.variance
        if not trials.graded:
            doubt = trials.choice_bias.variance * STEEPEST**2
        return self.model.test(contrasts, doubt * np.outer(order, order))

    def cautions(self, attribute: str) -> Iterator[str]:
        yield from super().cautions(attribute)
        if not self.testable.all():
            yield (
                f"Some pairs changed their playing order along with {attribute}, and are left out "
                "of the test. A leaning to one side cannot be told from an effect there."
            )


def two_way(preference: PreferenceTables, values: "pd.Series[str]") -> TwoWay | None:
    played = preference.trials.played.drop(columns=list(preference.voices.sample))
    if played.empty:
        return None
    rows = preference.answers.filter(["listener", "sentence", "speaker"]).loc[played.index]
    rows = rows.assign(value=values, system=played["system"] + " against " + played["other"])
    cells = cell_numbers(rows)
    voices = Voices.of(rows, cells, preference.speakers)
    played = played.assign(pair=cells).join(voices.sample)
    trials = replace(preference.trials, played=played, fixed_speakers=not voices.random)
    if trials.graded:
        label, answer, reach = GRADE, trials.evened["lead"], trials.reach
        scale = Scale(-reach, reach, 1)
    else:
        label, answer, scale = WON, 100 * trials.evened["won"], PERCENT
    rows = rows.assign(answer=answer)
    return PreferenceTwoWay(label, preference.gap, rows, voices, scale, trials)
