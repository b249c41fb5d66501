"""Same-different trials, with what they are a sample of: whom their results hold for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from earmark_analysis.document.wording import joined
from earmark_analysis.paradigms.options import Options
from earmark_analysis.paradigms.speakers import are_random, count_voices, for_whom
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.looks import Looks
from earmark_analysis.statistics.pair_rates import SENTENCES, SPEAKERS

OVERALL = "overall"
NAMES = ["first", "second"]
CLIPS = ["first_stimulus", "second_stimulus"]
_MODELED = ["listener", "condition", "is_same", "said_same", *SENTENCES]


@dataclass(frozen=True)
class Sample:
    #: With `SPEAKERS` and `SENTENCES`, wherever the table names them in any way.
    trials: pd.DataFrame
    #: Whether results are to hold for new speakers.
    random: bool
    looks: Looks

    @classmethod
    def of(cls, trials: pd.DataFrame, options: Options, *, names_are_voices: bool = False) -> Self:
        speakers = [SPEAKERS, *[NAMES] * names_are_voices, ["speaker"] * 2]
        sentences = [SENTENCES, ["sentence"] * 2, CLIPS]
        columns = _sides(trials, SPEAKERS, speakers) | _sides(trials, SENTENCES, sentences)
        sample = cls(trials.assign(**columns), False, options.looks)
        # One listener cannot show what is due to a voice.
        random = are_random(options.speakers, sample.voices) and trials["listener"].nunique() > 1
        return replace(sample, random=random)

    @classmethod
    def together(cls, groups: Mapping[str, Self]) -> Self:
        """With the column `group`. A listener is in one group, so a name in two is two people."""
        samples = list(groups.values())
        pieces = [
            one.trials.assign(group=name, listener=f"{place} " + one.trials["listener"])
            for place, (name, one) in enumerate(groups.items())
        ]
        trials = pd.concat(pieces, join="inner", ignore_index=True)
        random = SPEAKERS[0] in trials and all(one.random for one in samples)
        return cls(trials, random, samples[0].looks)

    @cached_property
    def voices(self) -> int:
        return count_voices(self.trials, SPEAKERS)

    @cached_property
    def modeled(self) -> pd.DataFrame:
        """The columns that the statistics are to see: without the speakers, if they are fixed."""
        trials = self.trials.filter([*_MODELED, *SPEAKERS * self.random])
        # As categories, names are looked up once, however many tables are made of them.
        for columns in (["listener"], SPEAKERS, SENTENCES):
            if columns[0] in trials:
                codes, names = pd.factorize(pd.concat([trials[column] for column in columns]))
                for column, own in zip(columns, codes.reshape(len(columns), -1), strict=True):
                    trials[column] = pd.Categorical.from_codes(own, names)
        return trials

    @property
    def whom(self) -> str:
        """For the end of a claim, with its leading space. Empty where no speakers are named."""
        return f" {for_whom(self.voices, random=self.random)}" if self.voices else ""

    @property
    def caption(self) -> str:
        new = "new listeners and sentences" if SENTENCES[0] in self.trials else "new listeners"
        return f"Intervals and tests hold for {new}{', and' * bool(self.voices)}{self.whom}."

    def method(self, subject: str) -> str:
        sampled = ["speakers"] * self.random + ["sentences"] * (SENTENCES[0] in self.trials)
        text = f"{subject} allow for differences between {joined(['listeners', *sampled])}"
        if sampled:
            text += (
                ", by a multiway cluster-robust variance in which a trial counts for both of its "
                "clips, with Satterthwaite’s degrees of freedom"
            )
        return f"{text}. They hold{self.whom}." if self.voices else f"{text}."

    def only_for_these(
        self, own: pd.DataFrame, test: Callable[[Self], pd.DataFrame]
    ) -> pd.DataFrame:
        """The results that hold for the voices tested, and are not shown for new ones.

        `own` is `test(self)`, which has `p_adjusted`. The rows returned take the speakers as fixed.
        """
        clear = own["p_adjusted"] < ALPHA
        if self.voices < 2 or (clear.all() if self.random else not clear.any()):
            return own.iloc[:0]
        other = test(replace(self, random=not self.random))
        fixed, random = (other, own) if self.random else (own, other)
        return fixed[(fixed["p_adjusted"] < ALPHA) & ~(random["p_adjusted"] < ALPHA)]

    def observations(self, values: pd.DataFrame) -> pd.DataFrame:
        """`values`, with the listener of each one's trial, and its pairs of voices and the like."""
        columns = {"listener": self.trials["listener"]}
        for role, sides in {"speaker": SPEAKERS, "sentence": SENTENCES, "stimulus": CLIPS}.items():
            if all(side in self.trials for side in sides):
                a, b = (self.trials[side] for side in sides)
                columns[role] = a.where(a < b, b) + " + " + b.where(a < b, a)
        return values.join(pd.DataFrame(columns))


def _sides(trials: pd.DataFrame, roles: list[str], offers: list[list[str]]) -> dict[str, Any]:
    """The roles' columns, from the first offer of which the table has any."""
    for offer in offers:
        if any(column in trials for column in offer):
            return {role: trials.get(column, "") for role, column in zip(roles, offer, strict=True)}
    return {}


def with_overall(trials: pd.DataFrame) -> pd.DataFrame:
    """Each trial under the condition `overall`, and again under its own if it has one."""
    pieces = [trials.assign(condition=OVERALL)]
    if "condition" in trials:
        pieces.append(trials[trials["condition"] != ""])
    return pd.concat(pieces)


def overall_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(
        "condition", key=lambda names: names != OVERALL, kind="stable", ignore_index=True
    )
