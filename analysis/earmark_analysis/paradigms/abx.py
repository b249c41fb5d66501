"""ABX: how often listeners told which of two clips was played again."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import betainc

from earmark_analysis.answers.codings import Choices
from earmark_analysis.answers.roles import Role, require_columns
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, Section, TableBlock
from earmark_analysis.document.wording import corrected_p, how_many, joined, number
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.comparing import Compares, ComparingOptions, Gap, accuracy_gap
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.measure import OVERALL, Measure, percent_correct
from earmark_analysis.paradigms.options import Options
from earmark_analysis.paradigms.systems.accuracy import PERCENT, AccuracyPairs
from earmark_analysis.paradigms.systems.prose import few_sampled
from earmark_analysis.paradigms.systems.two_way import ModeledTwoWay
from earmark_analysis.paradigms.two_way import Crosses, TwoWay
from earmark_analysis.paradigms.voices import Voices, count_in_pairs
from earmark_analysis.statistics.abx import abx_sensitivity
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.mixed_model.fit import fit_mixed_model
from earmark_analysis.statistics.mixed_model.separate import MOST_IN_A_MODEL, sampled
from earmark_analysis.statistics.proportions import proportions
from earmark_analysis.statistics.signal_detection import z_rate

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

SIDES = ("first", "second")
#: Some tools keep only whether the answer was right.
SCORED = ("correct", "incorrect")
MOST_CONDITIONS = 2000
LABEL = "Percent correct"
SHOWN = ["condition", "n", "percent_correct", "ci_low", "ci_high", "d_prime"]


class Abx(Analysis[ComparingOptions], Compares, Crosses):
    title = "ABX"
    roles = (
        Role("listener"),
        Role("answer", choices=SIDES + SCORED),
        Role("truth", optional=True, choices=SIDES),
        Role("condition", optional=True),
        Role("sentence", optional=True, blank=True),
        Role("speaker", optional=True, blank=True),
    )
    options_type = ComparingOptions
    coding = Choices(
        words={"first": ("a",), "second": ("b",), "correct": (), "incorrect": ("wrong",)}
    )

    def check(self) -> None:
        answers = self.answers["answer"]
        if (mixed := answers.isin(SCORED) != self._scored).any():
            cause = (
                "{} is not written as the first answer is. Say which clip throughout, or score all."
            )
            raise self.origin.error(answers[mixed], cause)
        if not self._scored:
            require_columns(Sheet(self.answers, self.origin), [Role("truth")])
        if not self.has("condition"):
            return
        conditions = self.answers["condition"]
        if (taken := conditions == OVERALL).any():
            raise self.origin.error(conditions[taken], "{} names the pooled row. Rename it.")
        if conditions.nunique() > MOST_CONDITIONS:
            raise InputError(
                f"{self.origin.name}: 'condition' has {conditions.nunique():,} values, and may "
                f"have {MOST_CONDITIONS:,}. Name a column that groups the trials."
            )

    @property
    def _scored(self) -> bool:
        return self.answers["answer"].iloc[0] in SCORED

    @cached_property
    def _correct(self) -> "pd.Series[float]":
        right = SCORED[0] if self._scored else self.answers["truth"]
        return (self.answers["answer"] == right).astype(float)

    def percent_right(self) -> "pd.Series[float]":
        return 100 * self._correct

    @cached_property
    def _divisions(self) -> "list[pd.Series[str]]":
        """Each trial's name in the pooled row, and in the rows of conditions if there are any."""
        conditions = [self.answers["condition"]] if self.has("condition") else []
        return [pd.Series(OVERALL, self.answers.index), *conditions]

    @cached_property
    def _voices(self) -> list[Voices]:
        """For each division. A condition that has one voice can never speak for new ones."""
        return [Voices.of(self.answers, names, self.speakers) for names in self._divisions]

    @cached_property
    def _for_other_voices(self) -> "Abx":
        return self.with_options(speakers=self._voices[0].other_option)

    @table
    def discrimination(self) -> pd.DataFrame:
        parts = []
        for names, voices in zip(self._divisions, self._voices, strict=True):
            found = proportions(
                voices.sample, names, self._correct, fixed_speakers=not voices.random
            )
            counted = self._measures(names)
            # A single listener's trials are all the sample that there is.
            exact = counted["p_chance"].to_numpy()
            p = np.where(np.isnan(found.worth), exact, found.p_above(counted["chance"].to_numpy()))
            uncertainty = found.percents().drop(columns=["n", "estimate"])
            tests = p_columns(p, self.options.looks, sides=1, name="p_chance")
            parts.append(counted.join(uncertainty).assign(**tests))
        rows = pd.concat(parts).rename_axis("condition").reset_index().drop(columns="chance")
        return rows[list(dict.fromkeys([*SHOWN, *rows.columns]))]

    @cached_property
    def _pairs(self) -> AccuracyPairs | None:
        """Of all conditions, unless they are so many that only planned pairs are compared."""
        names = self._divisions[-1].unique()
        return self._pairs_of(names) if 1 < len(names) <= MOST_IN_A_MODEL else None

    def _pairs_of(self, names: Collection[str]) -> AccuracyPairs:
        conditions, voices = self._divisions[-1], self._voices[-1]
        answers = sampled(voices.sample, conditions).assign(answer=100 * self._correct)
        model = fit_mixed_model(answers[conditions.isin(names)], fixed_speakers=not voices.random)
        return AccuracyPairs(model, "condition", self.options.looks)

    @table
    def comparisons(self) -> pd.DataFrame | None:
        return self._pairs.rows if self._pairs else None

    @property
    def gap(self) -> Gap:
        return accuracy_gap("condition")

    def compared_values(self) -> "pd.Series[float]":
        values = (100 * self._correct).set_axis(self._divisions[-1])
        return values if self.has("condition") else values.iloc[:0]

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame:
        return (self._pairs or self._pairs_of(names)).rows

    @property
    def holds_for_new_voices(self) -> bool:
        return self._voices[-1].random

    def voices_of(self, names: Collection[str]) -> int:
        return count_in_pairs(self.answers[self._divisions[-1].isin(names)])

    @table
    def by_listener(self) -> pd.DataFrame:
        rows = self._measures(self.answers["listener"]).drop(columns="chance")
        return rows.rename_axis("listener").reset_index()

    def _measures(self, names: "pd.Series[str]") -> pd.DataFrame:
        """A hit is "first" said when X was the first, and a false alarm when it was the second."""
        was = pd.Series(True, names.index) if self._scored else self.answers["truth"] == SIDES[0]
        said = was == self._correct.astype(bool)
        flags = pd.DataFrame({"hits": was & said, "a": was, "alarms": ~was & said, "b": ~was})
        counts = flags.groupby(names).sum()
        hits, a, alarms, b = counts.to_numpy(float).T
        n, right = a + b, hits + b - alarms
        gap = 2 * z_rate(right, n) if self._scored else z_rate(hits, a) - z_rate(alarms, b)
        # What guessing scores with the same leaning to one side: a half, where X is balanced.
        guessing = (a * (hits + alarms) + b * (n - hits - alarms)) / n**2
        chance = np.where(a * b > 0, np.maximum(guessing, 0.5), 0.5)
        measures = {
            "n": n.astype(int),
            "percent_correct": 100 * right / n,
            "d_prime": gap,
            "d_prime_differencing": abx_sensitivity(gap, differencing=True),
            "d_prime_independent": abx_sensitivity(gap, differencing=False),
            "chance": chance,
            "p_chance": np.where(right > 0, betainc(right.clip(1), n - right + 1, chance), 1),
        }
        return pd.DataFrame(measures, index=counts.index)

    def findings(self) -> Iterator[str]:
        overall, conditions = self.discrimination.iloc[0], self.discrimination.iloc[1:]
        low, high = number(overall["ci_low"], 1), number(overall["ci_high"], 1)
        interval = f"95% interval {low} to {high}, " * pd.notna(overall["ci_low"])
        yield (
            f"Listeners were right in {number(overall['percent_correct'], 1)}% of the trials "
            f"({interval}d′ {number(overall['d_prime'])}), which is "
            f"{_verdict(overall['p_adjusted'], self.options)}{self._voices[0].whom}."
        )
        if (other := self._other_view(slice(1), self._voices[0])) is not None:
            whom = self._for_other_voices._voices[0].whom
            yield f"It is {_verdict(other.item(), self.options)}{whom}."
        if len(conditions) > 1:
            told = conditions["p_adjusted"] < ALPHA
            yield (
                f"Of the {len(conditions):,} conditions, {how_many(told.sum())} scored "
                f"significantly above chance after correcting for their number"
                f"{self._voices[1].whom}."
            )
            if told.any() and not told.all():
                yield f"It could not be shown for {joined(conditions['condition'][~told])}."
            if (other := self._other_view(slice(1, None), self._voices[1])) is not None:
                whom = self._for_other_voices._voices[1].whom.removeprefix(", for")
                yield f"For{whom}, {(other < ALPHA).sum():,} of the conditions scored above chance."
        yield from few_sampled(self.answers)

    def _other_view(self, rows: slice, voices: Voices) -> "pd.Series[float] | None":
        """Their p under the other view of speakers, if it shows less for new voices than these."""
        if not voices.vary:
            return None
        own, other = (
            one.discrimination["p_adjusted"][rows] for one in (self, self._for_other_voices)
        )
        gain = (other < ALPHA).sum() - (own < ALPHA).sum()
        return other if (gain > 0 if voices.random else gain < 0) else None

    def methods(self) -> Iterator[str]:
        yield (
            "The answers say only whether they were right, so d′ is twice the z of the share "
            "correct, which assumes no leaning to A or B"
            if self._scored
            else "d′ is z(H) − z(F) over the pooled trials, a hit being “A” said when X was A"
        ) + ", with rates of 0 or 1 moved in by half a trial."
        if self.discrimination["ci_low"].notna().any():
            yield (
                "Percent correct has a 95% Wilson interval and a one-sided binomial test against "
                "chance, both at the effective sample size given by a linear mixed model with "
                f"random effects of {self._voices[0].effects(self._divisions[0])}."
            )
            yield from self._voices[0].methods()
        if self.discrimination["ci_low"].isna().any():
            yield "A single listener's score was tested by a one-sided exact binomial test."
        if len(self.discrimination) > 2:
            yield "The conditions' tests were corrected for their number by Holm's method."
        if self._pairs:
            yield from self._pairs.methods()

    def sections(self) -> Iterator[Section]:
        rows = self.discrimination
        caption = (
            "The differencing d′ is the distance between A and B for a listener who takes "
            "whichever is nearer to X. A score near chance does not show that they sound the same."
        )
        shown = rows[[*SHOWN, "d_prime_differencing", "p_adjusted"]]
        shown = shown.rename(columns={"d_prime_differencing": "d′ (differencing)"})
        height = charts.height_for(len(rows))
        figure = Figure("discrimination", f"{LABEL}, with 95% intervals.", self._draw, height)
        yield Section("Discrimination", [figure, TableBlock(shown, caption, "discrimination")])
        if self._pairs:
            yield self._pairs.section()
        own = self.by_listener[["listener", "n", "percent_correct", "d_prime", "p_chance"]]
        caption = "Each listener, with an exact binomial test that is not corrected."
        yield Section("Each listener", [TableBlock(own, caption, "by_listener", most_rows=30)])

    def _draw(self, canvas: "Canvas") -> None:
        axes, rows = canvas.subplots(), self.discrimination
        axes.axvline(50, color=charts.PALETTE[1], linewidth=0.8, linestyle="--")
        charts.intervals(axes, *(rows[name] for name in SHOWN if name not in ("n", "d_prime")))
        axes.set(xlabel=f"{LABEL} (50 is chance)", xlim=(min(40, axes.get_xlim()[0]), 101))

    def headlines(self) -> Iterator[Headline]:
        rows = headline_rows(self.discrimination, "condition", "percent_correct")
        yield Headline(LABEL, rows, "condition", against="chance")

    def measures(self) -> dict[str, pd.DataFrame]:
        rows = self.discrimination.rename(columns={"condition": "name"})
        rows = rows.assign(estimate=rows["percent_correct"])
        return {LABEL: rows[["name", "n", "estimate", "se", "df"]]}

    def describe(self, measure: str) -> Measure:
        return percent_correct(of="for {}")

    def observations(self) -> dict[str, pd.DataFrame]:
        """The values whose means are the measures, so that `compare` can pair them."""
        rows = self.answers.filter(["listener", "sentence", "speaker"]).assign(
            value=100 * self._correct
        )
        return {LABEL: pd.concat(rows.assign(name=names) for names in self._divisions)}

    def two_way(self, values: "pd.Series[str]") -> TwoWay:
        rows = self.answers.filter(["listener", "sentence", "speaker"]).assign(
            system=self._divisions[-1], value=values, answer=100 * self._correct
        )
        return ModeledTwoWay.of(rows, self.speakers, LABEL, self.gap, PERCENT)

    def estimates(self) -> "pd.Series[float]":
        means = [100 * self._correct.groupby(names).mean() for names in self._divisions]
        return pd.concat(means).rename(LABEL)


def _verdict(p: float, options: Options) -> str:
    verdict = "above" if p < ALPHA else "not significantly above"
    return f"{verdict} chance (one-sided {corrected_p(p, 1, options.looks)})"


ANALYSIS = Abx
