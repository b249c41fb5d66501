"""Reads and checks a row for each clip, and finds the trials that the rows make."""

from dataclasses import dataclass

import pandas as pd

from earmark_analysis.answers.codings import NOTHING, Coding
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Origin, Sheet

BEST, WORST = "best", "worst"
_MEANT = {"b": BEST, "w": WORST} | dict.fromkeys(NOTHING, "")


@dataclass(frozen=True)
class Marks(Coding):
    """An empty one counts, since its clip was on offer."""

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        return self.rewritten(sheet, lambda text: _MEANT.get(text.casefold(), text))


def trial_numbers(answers: pd.DataFrame) -> "pd.Series[int]":
    keys = answers.filter(["round", "group", "listener", "trial"])
    return keys.groupby(list(keys.columns), sort=False).ngroup()


def check_trials(answers: pd.DataFrame, origin: Origin) -> None:
    trials = trial_numbers(answers)
    for mark in (BEST, WORST):
        times = (answers["answer"] == mark).groupby(trials).transform("sum")
        if (times > 1).any():
            cause = (
                f"trial {{}} of this listener has more than one {mark} clip. Correct it, or give "
                "each of a listener's trials a number of its own."
            )
            raise origin.error(answers["trial"][(times > 1) & (answers["answer"] == mark)], cause)
        if (times == 0).any():
            cause = f"trial {{}} of this listener has no {mark} clip. Mark one, or delete its rows."
            raise origin.error(answers["trial"][(times == 0) & ~trials.duplicated()], cause)


def of_whole_trials(values: "pd.Series[str]", trials: "pd.Series[int]") -> "pd.Series[str]":
    """A trial whose clips differ in something has all their values, as in "female + male"."""
    mixed = values.groupby(trials).transform("nunique") > 1
    own = values[mixed].groupby(trials).agg(lambda some: " + ".join(sorted({*some} - {""})))
    return values.mask(mixed, trials.map(own))
