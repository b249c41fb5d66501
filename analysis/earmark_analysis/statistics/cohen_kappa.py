"""Each listener against a reference labeling: Cohen's kappa and error rates."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from earmark_analysis.statistics.agreement import Agreement
from earmark_analysis.statistics.arrays import BoolArray, FloatArray, ratio
from earmark_analysis.statistics.ballots import Ballots, sum_rows


@dataclass(frozen=True, eq=False)
class Tallies:
    """Listeners × labels: counts of the stimuli that each listener heard."""

    #: One column, since it is the same for every label.
    heard: FloatArray
    by_listener: FloatArray
    by_reference: FloatArray
    by_both: FloatArray

    @classmethod
    def against(cls, ballots: Ballots, reference: BoolArray) -> Self:
        """`reference` is stimuli × labels.

        A stimulus with one listener is left out: its consensus is that listener's own answer.
        """
        counted = sparse.diags_array((ballots.voters[ballots.stimulus] > 1).astype(float))
        named = counted @ ballots.shares
        held = counted @ sparse.csr_array(reference)[ballots.stimulus]
        heard = np.bincount(ballots.listener, counted.diagonal()).astype(float)[:, None]
        return cls(heard, *(sum_rows(by, ballots.listener) for by in (named, held, named * held)))

    @property
    def cohen_kappa(self) -> Agreement:
        """Cohen (1960), with a row for each listener."""
        either = self.by_listener + self.by_reference
        both_by_chance = ratio(self.by_listener * self.by_reference, self.heard)
        return Agreement(either - 2 * self.by_both, either - 2 * both_by_chance)

    @property
    def miss_rate(self) -> FloatArray:
        return 1 - ratio(self.by_both, self.by_reference)

    @property
    def false_alarm_rate(self) -> FloatArray:
        return ratio(self.by_listener - self.by_both, self.heard - self.by_reference)
