"""The roles, options and tables of preferences."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from earmark_analysis.answers.numbers import parse_numbers
from earmark_analysis.answers.roles import Role
from earmark_analysis.document.wording import count, how_many
from earmark_analysis.errors import Ambiguous, Cure, InputError, suggestion
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.comparing import Gap
from earmark_analysis.paradigms.options import Names
from earmark_analysis.paradigms.preference import pairs
from earmark_analysis.paradigms.preference.coding import Preferences
from earmark_analysis.paradigms.preference.trials import Trials, both_sides, by_system
from earmark_analysis.paradigms.preference.worths import Worths
from earmark_analysis.paradigms.systems.contenders import RanksSystems, SystemOptions, significant
from earmark_analysis.paradigms.systems.limits import BASELINE_NAMES, LARGEST_RATING, MOST_SYSTEMS
from earmark_analysis.paradigms.voices import Voices, count_in_pairs
from earmark_analysis.scoring.planned_pairs import AS_A_SHARE, Pair
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.looks import confidence

SCORE, WON = "Mean grade over the baseline", "Comparisons won (%)"
LEADS = {"first": -1.0, "tie": 0.0, "second": 1.0}
#: With this many grades in both orders, some are negative unless they are coded another way.
MANY_ANSWERS = 30
MANY_CHOICES = 20
MOST_PAIRS = 5000
#: With fewer opponents on average, two worths say little more than their pair's own trials.
LEAST_OPPONENTS = 4


class PreferenceOptions(SystemOptions):
    #: How large a difference does not matter? Give it in points for grades. For plain choices give
    #: it as a share, such as 0.1 for 55% against 45%.
    margin: PositiveFloat | None = None
    #: Which systems are graded scores relative to?
    baseline: Names = ()
    #: What is the highest grade? Give 2 for a scale from −2 to 2. A study knows its own.
    highest_grade: Annotated[PositiveFloat, Field(le=LARGEST_RATING)] | None = None
    #: Were the clips played in an order that the table does not record?
    shuffled: bool = False
    #: Should an ordinal model be added? It is for graded answers, and does not take the steps
    #: between the grades as equal.
    ordinal: bool = False


class PreferenceTables(Analysis[PreferenceOptions], RanksSystems):
    roles = (
        *map(Role, ("listener", "first", "second", "answer")),
        Role("sentence", optional=True, blank=True),
        Role("speaker", optional=True, blank=True),
    )
    coding = Preferences()
    options_type = PreferenceOptions
    standardizer = "the standard deviation of the pair's single answers"

    def check(self) -> None:
        file, answers = self.origin.name, self.answers["answer"]
        if (huge := self.leads.abs() > LARGEST_RATING).any():
            raise self.origin.error(answers[huge], "{} is no grade. Correct it.")
        if (top := self.options.highest_grade) and not self.graded:
            raise InputError(f"{file}: these answers are choices. Leave out 'highest_grade'.")
        if top and (off := self.leads.abs() > top).any():
            cause = f"{{}} is off the scale of −{top:g} to {top:g}. Correct it, or 'highest_grade'."
            raise self.origin.error(answers[off], cause)
        if self._played.empty:
            raise InputError(f"{file}: `first` and `second` never differ. Name the systems.")
        if self.options.ordinal and not self.graded:
            raise InputError(
                f"{file}: the option 'ordinal' is for grades, such as −3 to 3, and these answers "
                "are choices. Leave it out."
            )
        one_sided = len(answers) >= MANY_ANSWERS and self.leads.min() >= 0 < self.leads.max()
        if self.graded and one_sided and self._played.groupby("pair")["order"].nunique().max() > 1:
            raise InputError(
                f"{file}: no grade is below 0, so the first clip would never have won. Use "
                "negative numbers for the first clip and positive ones for the second, or the "
                "words first, second and tie."
            )
        self._refuse_sorted_by_winner()
        if not self.graded and (self.options.margin or 0) >= 1:
            raise InputError(f"{file}: {AS_A_SHARE}")
        if self.graded and self.options.margin:
            self.check_margin(self.trials.reach)
        systems = self._opponents.index.tolist()
        compared = self._played["pair"].nunique()
        if len(systems) > MOST_SYSTEMS or compared > MOST_PAIRS:
            raise InputError(
                f"{file}: {len(systems):,} systems in {compared:,} pairs, and the most is "
                f"{MOST_SYSTEMS} in {MOST_PAIRS:,}. Name columns that group the clips."
            )
        for name in self.options.baseline:
            if name not in systems:
                raise InputError(
                    f"{file}: no system is named '{name}'. {suggestion(name, systems)}"
                )

    def _refuse_sorted_by_winner(self) -> None:
        """A table of winners and losers would pass for a leaning to one side."""
        answers, sides = self.answers, set(np.sign(self.leads)) - {0}
        if self.options.shuffled or self.part.choices or len(sides) != 1:
            return
        on_both_sides = answers["first"].isin(answers["second"]).any()
        if on_both_sides and (self.leads != 0).sum() >= MANY_CHOICES:
            raise Ambiguous(
                f"{self.origin.name}: the {'second' if 1 in sides else 'first'} clip always won, "
                "so the columns seem to name the winner and the loser, and not the playing order.",
                [Cure("If the clips were played in a random order", "option", ("shuffled=true",))],
            )

    @cached_property
    def graded(self) -> bool:
        """Whether most answers are numbers. The others are then refused by row."""
        return bool(self.answers["answer"].str.contains(r"\d").mean() > 0.5)

    @cached_property
    def leads(self) -> "pd.Series[float]":
        """How far each answer put the second clip ahead of the first."""
        answers = self.answers["answer"]
        if self.graded:
            return parse_numbers(answers, self.origin)
        leads = answers.str.casefold().map(LEADS).astype(float)
        if leads.isna().any():
            cause = "{} is not first, second or tie. Use those throughout, or numbers throughout."
            raise self.origin.error(answers[leads.isna()], cause)
        return leads

    @cached_property
    def _played(self) -> pd.DataFrame:
        return by_system(self.answers, self.leads)

    @cached_property
    def _opponents(self) -> "pd.Series[int]":
        return both_sides(self._played.drop_duplicates("pair")).groupby("system").size()

    @cached_property
    def voices(self) -> Voices:
        answers = self.answers.loc[self._played.index]
        return Voices.of(answers, self._played["pair"], self.speakers)

    @cached_property
    def for_other_voices(self) -> Self:
        """The same with speakers fixed if they are random here, and random if they are fixed."""
        return self.with_options(speakers=self.voices.other_option)

    @cached_property
    def trials(self) -> Trials:
        played = self._played.join(self.voices.sample)
        options, fixed = self.options, not self.voices.random
        return Trials(played, self.graded, options.shuffled, fixed, options.highest_grade)

    @cached_property
    def fit(self) -> Worths:
        return Worths.of(self.trials)

    @cached_property
    def baselines(self) -> list[str]:
        """Those named, or else the system that was compared most: one named as such, if several."""
        met = self._opponents
        if named := [name for name in self.options.baseline if name in met.index]:
            return named
        given = self.part.as_given
        widest = sorted(met.index[met == met.max()], key=given)
        usual = [name for name in widest if given(name).casefold() in (*BASELINE_NAMES, "baseline")]
        return (usual or widest)[:1]

    @table
    def worths(self) -> pd.DataFrame | None:
        if self._played.empty:
            return None
        low, high = self.fit.intervals()
        rows = pd.DataFrame(
            {"system": self.fit.names, "worth": self.fit.values, "ci_low": low, "ci_high": high}
        )
        return rows.sort_values("worth", ascending=False, kind="stable", ignore_index=True)

    @table
    def win_rates(self) -> pd.DataFrame | None:
        if self._played.empty:
            return None
        rows = pairs.win_rates(self.trials)
        return rows.sort_values("percent_won", ascending=False, kind="stable").reset_index()

    @cached_property
    def pair_estimates(self) -> pd.DataFrame:
        return pairs.pair_estimates(self.trials, confidence(self.options.looks))

    @table
    def comparisons(self) -> pd.DataFrame | None:
        if self._played.empty:
            return None
        rows = self.pair_estimates.drop(columns=["percent_se", "percent_df"])
        rows = rows.assign(**p_columns(rows["p"], self.options.looks))
        ranking = self.fit.names[np.argsort(-self.fit.values, kind="stable")].tolist()
        return pairs.in_order(rows, ranking)

    @property
    def gap(self) -> Gap:
        if self.graded:
            clause = "{first} was graded {size} {way} than {second}"
            return Gap(clause, "grade", "system", "points", 2, ways=("better", "worse"))
        clause = "{first} was chosen {size} {way} often than {second}"
        return Gap(clause, "the share of choices", times=100, ways=("more", "less"))

    def compared_values(self) -> "pd.Series[float]":
        return both_sides(self._played).set_index("system")["lead"]

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame | None:
        return self.comparisons

    @property
    def holds_for_new_voices(self) -> bool:
        return self.voices.random

    def voices_of(self, names: Collection[str]) -> int:
        """In the trials that they had with each other, or else with any system."""
        inside = self._played[["system", "other"]].isin(list(names)).sum(axis=1)
        return count_in_pairs(self.answers.loc[inside.index[inside == inside.max()]])

    def tally(self, first: str, second: str) -> Iterator[str]:
        sides = both_sides(self._played)
        leads = sides["lead"][(sides["system"] == first) & (sides["other"] == second)]
        if not self.graded:
            yield (
                f"Of the {count(len(leads), 'trial')} in which they met, {first} won "
                f"{how_many((leads > 0).sum())} and {second} won {how_many((leads < 0).sum())}."
            )

    def spreads(self, pairs: Sequence[Pair]) -> list[float]:
        spreads = both_sides(self._played).groupby(["system", "other"])["lead"].std()
        return [float(spreads.get(pair, np.nan)) for pair in pairs]

    def merits(self) -> "pd.Series[float]":
        """The worths, which are NaN where no chain of comparisons joins the systems."""
        if self._played.empty:
            return pd.Series(dtype=float)
        return pd.Series(np.log(self.fit.values.clip(1e-300)).round(8), self.fit.names)

    def wins(self) -> pd.DataFrame:
        """By one family of tests, so that all its claims hold together."""
        if (ratios := self.worth_ratios) is not None:
            return significant(ratios, ratios["ratio"] - 1)
        rows = pd.DataFrame(self.comparisons)
        return significant(rows, rows["difference"])

    @table
    def worth_ratios(self) -> pd.DataFrame | None:
        """Among many systems a pair has few trials, and its systems' other trials tell more."""
        if self._played.empty or self._opponents.mean() < LEAST_OPPONENTS:
            return None
        if self.trials.confounded or not self.fit.joined:
            return None
        rows = self.fit.ratios(confidence(self.options.looks))
        return rows.assign(**p_columns(rows["p"], self.options.looks))

    @table
    def scores(self) -> pd.DataFrame | None:
        if not self.graded or self._played.empty:
            return None
        rows = pairs.against(self.pair_estimates, self.baselines)
        return rows.assign(**p_columns(rows["p"], self.options.looks))

    def estimates(self) -> "pd.Series[float]":
        if self._played.empty:
            return pd.Series(name=SCORE if self.graded else WON, dtype=float)
        if not self.graded:
            return (100 * pairs.shares_won(self.trials)).rename(WON)
        sides = both_sides(self.trials.pairs)
        sides = sides[sides["other"].isin(self.baselines) & ~sides["system"].isin(self.baselines)]
        names = pairs.score_names(sides.rename(columns={"other": "baseline"}))
        return sides["lead"].groupby(names).mean().rename(SCORE)

    @cached_property
    def percent_first(self) -> float:
        """Of the answers that chose a side, the share for the first. NaN if none did."""
        chosen = np.sign(self.leads[self.leads != 0])
        return float(100 * (chosen < 0).mean())
