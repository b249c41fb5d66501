"""The tables of a best-worst test, and what planned comparisons and ranks take from them."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from earmark_analysis.answers.roles import Role
from earmark_analysis.document.wording import count, how_many
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.best_worst.trials import (
    BEST,
    WORST,
    Marks,
    check_trials,
    of_whole_trials,
    trial_numbers,
)
from earmark_analysis.paradigms.best_worst.worths import Worths
from earmark_analysis.paradigms.comparing import Gap
from earmark_analysis.paradigms.systems.contenders import RanksSystems, SystemOptions, significant
from earmark_analysis.paradigms.systems.limits import MOST_SYSTEMS
from earmark_analysis.paradigms.voices import Voices
from earmark_analysis.scoring.planned_pairs import Pair
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.looks import confidence


class BestWorstOptions(SystemOptions):
    #: How large a difference in log worth does not matter? At 0.4, one system is preferred to the
    #: other about 60% of the time.
    margin: PositiveFloat | None = None


class BestWorstTables(Analysis[BestWorstOptions], RanksSystems):
    roles = (
        *map(Role, ("listener", "trial", "system")),
        Role("answer", blank=True, choices=(BEST, WORST)),
        *(Role(name, optional=True, blank=True) for name in ("sentence", "speaker", "stimulus")),
    )
    title = "Best-worst scaling"
    coding = Marks()
    options_type = BestWorstOptions
    standardizer = "1.28, the standard deviation of a clip's appeal in the model"

    def check(self) -> None:
        check_trials(self.answers, self.origin)
        if not 2 <= len(self.names) <= MOST_SYSTEMS:
            raise InputError(
                f"{self.origin.name}: the clips are of {count(len(self.names), 'system')}, and "
                f"worths are given for 2 to {MOST_SYSTEMS}. Name the column that holds the systems."
            )

    @cached_property
    def names(self) -> "pd.Series[str]":
        return pd.Series(sorted(self.answers["system"].unique()), name="system")

    @cached_property
    def clips(self) -> pd.DataFrame:
        answers, trials = self.answers, trial_numbers(self.answers)
        shared = answers.filter(["sentence", "speaker"]).items()
        return answers[["listener", "system"]].assign(
            trial=trials,
            cell=pd.Index(self.names).get_indexer(pd.Index(answers["system"])),
            mark=1.0 * (answers["answer"] == BEST) - (answers["answer"] == WORST),
            **{str(role): of_whole_trials(values, trials) for role, values in shared},
        )

    @cached_property
    def model(self) -> Worths:
        clips = self.clips
        return Worths(clips, Voices.of(clips, clips["system"], self.speakers))

    @table
    def worths(self) -> pd.DataFrame:
        marks = self.clips["mark"]
        counts = pd.DataFrame({"n": 1, BEST: marks > 0, WORST: marks < 0})
        counts = counts.groupby(self.clips["cell"]).sum()
        counts["score"] = (counts[BEST] - counts[WORST]) / counts["n"]
        rows = pd.concat([self.names, self.model.shares(), counts], axis=1)
        return rows.sort_values("worth", ascending=False, kind="stable", ignore_index=True)

    @table
    def comparisons(self) -> pd.DataFrame:
        rows = self.model.differences(self.names, confidence(self.options.looks))
        return rows.assign(
            **p_columns(rows["p"], self.options.looks), ratio=np.exp(rows["difference"])
        )

    @property
    def gap(self) -> Gap:
        clause = "The log worth of {first} was {size} {way} than that of {second}"
        return Gap(clause, "log worth", unit="units", decimals=2)

    def compared_values(self) -> "pd.Series[float]":
        return self.clips["mark"].set_axis(self.clips["system"])

    def spreads(self, pairs: Sequence[Pair]) -> list[float]:
        return [np.pi / 6**0.5] * len(pairs)

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame:
        return self.comparisons

    @property
    def holds_for_new_voices(self) -> bool:
        return self.model.voices.random

    def tally(self, first: str, second: str) -> Iterator[str]:
        clips = self.clips
        one, other = (
            clips[clips["system"] == name].groupby("trial")["mark"].mean()
            for name in (first, second)
        )
        if len(leads := (one - other).dropna()):
            yield (
                f"Of the {count(len(leads), 'trial')} with both, {first} came out ahead in "
                f"{how_many((leads > 0).sum())} and {second} in {how_many((leads < 0).sum())}."
            )

    def merits(self) -> "pd.Series[float]":
        return self.worths.set_index("system")["log_worth"].round(8)

    def wins(self) -> pd.DataFrame:
        return significant(self.comparisons, self.comparisons["difference"])
