"""The ordinal model of graded preferences, in which each pair stands where a system would."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from earmark_analysis.paradigms.preference.tables import PreferenceTables
from earmark_analysis.paradigms.systems.limits import MOST_SYSTEMS
from earmark_analysis.paradigms.systems.ordinal import Ordinal, OrdinalDesign
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.cumulative_link.categories import Categories
from earmark_analysis.statistics.cumulative_link.fit import TooLargeError
from earmark_analysis.statistics.mixed_model.fit import fit_mixed_model
from earmark_analysis.statistics.mixed_model.separate import sampled
from earmark_analysis.statistics.mixed_model.terms import indicators

ONE_ORDER = (
    "No pair was played in both orders, so the ordinal model cannot tell a preference from a "
    "leaning toward the first or the second clip, and gives no tests."
)


class OrdinalGrades(Ordinal):
    odds = "the odds that a grade leans toward {} and not toward {}"

    def __init__(self, preference: PreferenceTables) -> None:
        super().__init__(preference)
        self.trials = preference.trials

    @cached_property
    def design(self) -> OrdinalDesign:
        played, pairs = self.trials.played, self.trials.pairs
        if len(pairs) > MOST_SYSTEMS:
            raise TooLargeError
        answers = sampled(played, played["pair"]).assign(answer=played["lead"], pair=played["pair"])
        linear = fit_mixed_model(answers, by="pair", fixed_speakers=self.trials.fixed_speakers)
        both_orders = not self.trials.shuffled and bool((pairs["order"].abs() < 1).any())
        testable = both_orders or self.trials.shuffled
        columns = [indicators([linear.system]), *[played[["order"]].to_numpy(float)] * both_orders]
        fixed = sparse.hstack(list(map(sparse.csr_array, columns)), format="csr")
        return OrdinalDesign(
            linear,
            Categories.symmetric(linear.response),
            fixed,
            np.pad(self._sides(pairs), [(0, 0), (0, int(both_orders))]),
            "thresholds that are symmetric about a tie, a fixed effect of the pair of systems"
            + " and of the playing order" * both_orders,
            testable,
            [ONE_ORDER] * (not testable),
        )

    def _sides(self, pairs: pd.DataFrame) -> FloatArray:
        """Comparisons by pairs: 1 where a comparison is that pair, and −1 where it is turned."""
        own, other = pairs["system"].to_numpy(), pairs["other"].to_numpy()
        first, second = (self.comparisons[[side]].to_numpy() for side in ("first", "second"))
        same, turned = (first == own) & (second == other), (first == other) & (second == own)
        return np.asarray(same.astype(float) - turned)
