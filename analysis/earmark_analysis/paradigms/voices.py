"""The voices of trials that play two clips, and whether results hold for new ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from earmark_analysis.document.wording import joined
from earmark_analysis.paradigms.speakers import Speakers, are_random, for_whom
from earmark_analysis.statistics.mixed_model.separate import sampled


@dataclass(frozen=True)
class Voices:
    count: int
    #: Whether some result rests on several voices, so that it can show how they differ.
    vary: bool
    random: bool
    #: Each answer's listener and sentence, and its speaker where speakers vary.
    sample: pd.DataFrame

    @classmethod
    def of(
        cls, answers: pd.DataFrame, names: "pd.Series[str]", option: Speakers | None
    ) -> "Voices":
        """`names` says which result each answer counts toward."""
        sample = answers[[role for role in ("listener", "sentence") if role in answers]]
        if "speaker" not in answers:
            return cls(0, False, False, sample)
        count, speakers = _linked(answers["speaker"])
        named = speakers[answers["speaker"] != ""]
        vary = bool(named.groupby(names).nunique().max() > 1)
        random = vary and are_random(option, named.nunique())
        return cls(count, vary, random, sample.assign(speaker=speakers) if vary else sample)

    @property
    def whom(self) -> str:
        """Ends a finding."""
        return f", {for_whom(self.count, random=self.random)}" if self.count else ""

    @property
    def other_option(self) -> Speakers:
        return "fixed" if self.random else "random"

    def effects(self, names: "pd.Series[str]") -> str:
        """What the intervals of these results allow for."""
        fixed = () if self.random else ("speaker",)
        return joined(
            f"{role}s" for role in sampled(self.sample, names) if role not in ("system", *fixed)
        )

    def methods(self) -> list[str]:
        if self.count < 2:
            return []
        kind = "random" if self.random else "fixed"
        return [f"Speakers were taken as {kind}, so intervals and tests hold{self.whom[1:]}."]


def count_in_pairs(answers: pd.DataFrame) -> int:
    return _linked(answers["speaker"])[0] if "speaker" in answers and len(answers) else 0


def _linked(cells: "pd.Series[str]") -> tuple[int, "pd.Series[int]"]:
    """How many voices there are, and a number for each set of them that trials link.

    A trial with two voices names them as "a + b". Trials that share a voice are no separate draws.

    >>> count, sets = _linked(pd.Series(["a + b", "c + d", "b + e"]))
    >>> count, sets.tolist()
    (5, [0, 1, 0])
    """
    codes, kinds = pd.factorize(cells)
    named = pd.Series(kinds).str.split(" + ", regex=False).explode()
    voice, voices = pd.factorize(named)
    spoken = coo_array((np.ones(len(named)), (named.index, voice))).tocsr()
    sets = connected_components(spoken @ spoken.T)[1]
    return int((voices != "").sum()), pd.Series(sets[codes], cells.index)
