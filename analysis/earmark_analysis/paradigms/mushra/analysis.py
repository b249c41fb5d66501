"""The analysis of ratings, after screening by the hidden reference."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, Section, TableBlock
from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.paradigms.base import Exclusion, table
from earmark_analysis.paradigms.mushra.fair_pairs import Pair, WithFairPairs, fair_answers
from earmark_analysis.paradigms.mushra.two_way import FairTwoWay
from earmark_analysis.paradigms.rating.analysis import Rating
from earmark_analysis.paradigms.rating.inference import wilcoxon_tests
from earmark_analysis.paradigms.rating.power import rating_forecast
from earmark_analysis.paradigms.rating.tables import RatingOptions
from earmark_analysis.paradigms.two_way import TwoWay
from earmark_analysis.scoring.mushra_rules import (
    HIDDEN_REFERENCE,
    LEAST_RATING,
    MID_ANCHOR,
    REFERENCE,
    REFERENCE_RULE,
    missed_reference,
)
from earmark_analysis.statistics.holm import p_columns
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.power.forecast import LISTENER, SENTENCE, Forecast
from earmark_analysis.statistics.power.typical import RESIDUAL, Typical

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

TOP = 100
#: Ratings that go no higher than this were given on another scale.
SHORT_SCALE = 10


class MushraOptions(RatingOptions):
    #: Which system is the hidden reference? This is needed only if it is not named "reference".
    reference: str | None = None
    #: Should listeners who miss the hidden reference be excluded? This applies only to a file of
    #: answers that does not say.
    screen: bool = True


class Mushra(Rating):
    title = "MUSHRA"
    options: MushraOptions
    options_type = MushraOptions
    own_rules = (HIDDEN_REFERENCE, MID_ANCHOR)
    label = "Mean MUSHRA score"
    typical = Typical(
        {LISTENER: 38, SENTENCE: 100, RESIDUAL: 250},
        "from a MUSHRA test of speech codecs (Stahl, Windtner and Sontacchi, 2024)",
        seconds=12,
        designs={"side-by-side": False},
    )

    def check(self) -> None:
        super().check()
        answers, systems = self.answers["answer"], self.answers["system"].unique().tolist()
        if (off := ~answers.between(0, TOP)).any():
            cause = f"is off MUSHRA's scale of 0 to {TOP}. Correct it, or analyze as rating."
            raise self.off_scale(answers[off], cause)
        if (name := self.options.reference) and self._of_reference.empty:
            raise InputError(
                f"{self.origin.name}: no system is named '{name}'. {suggestion(name, systems)}"
            )

    @cached_property
    def _of_reference(self) -> pd.DataFrame:
        answers = self.answers
        if self.has("hidden_reference") and not self.options.reference:
            return answers[answers["hidden_reference"].str.casefold() == "true"]
        given = self.part.as_given
        wanted = given(self.options.reference) if self.options.reference else REFERENCE
        names = (
            one for one in answers["system"].unique() if given(one).casefold() == wanted.casefold()
        )
        return answers[answers["system"].isin([*names])]

    @property
    def _screens(self) -> bool:
        """Where the answers say who is analyzed, the rule is not applied here."""
        return self.options.screen and not self.has("analyzed")

    def exclusions(self) -> Mapping[str, Exclusion]:
        if not self.options.screen:
            return {}
        by_listener = self._of_reference.groupby("listener")["answer"]
        reasons = {str(who): missed_reference(ratings.tolist()) for who, ratings in by_listener}
        return {
            who: Exclusion(HIDDEN_REFERENCE, reason) for who, reason in reasons.items() if reason
        }

    def fit(self, answers: pd.DataFrame) -> MixedModel:
        return super().fit(self._modeled(answers))

    def _modeled(self, answers: pd.DataFrame) -> pd.DataFrame:
        # Each system has one clip of a sentence, and a generated anchor has no file of its own.
        named_twice = ["stimulus"] if self.has("sentence") and self.has("stimulus") else []
        return answers.drop(columns=named_twice)

    def two_way(self, values: "pd.Series[str]") -> TwoWay:
        def valued(answers: pd.DataFrame) -> pd.DataFrame:
            return self._modeled(answers.assign(value=answers[values.name].astype(str)))

        rows, speakers = valued(self.answers), self.speakers
        fair = {pair: valued(answers) for pair, answers in self._fair_answers.items()}
        return replace(FairTwoWay.of(rows, speakers, self.label, self.gap, self.scale), fair=fair)

    @cached_property
    def _fair_answers(self) -> dict[Pair, pd.DataFrame]:
        # One listener gives no tests, and a few pairs should not be the exception.
        if self.screened_out.empty or self.answers["listener"].nunique() < 2:
            return {}
        references = self._of_reference["system"].unique()
        found = (fair_answers(self.answers, self.screened_out, one) for one in references)
        return dict(chain.from_iterable(found))

    @cached_property
    def model(self) -> MixedModel:
        pairs = {pair: self.fit(answers) for pair, answers in self._fair_answers.items()}
        return WithFairPairs.of(self.fit(self.answers), pairs)

    @table
    def wilcoxon(self) -> pd.DataFrame | None:
        if self.comparisons.empty:
            return None
        rows = wilcoxon_tests(self.answers, self.comparisons)
        for row, names in enumerate(rows[["first", "second"]].to_numpy()):
            if (answers := self._fair_answers.get(frozenset(names))) is not None:
                rows.iloc[[row]] = wilcoxon_tests(answers, rows.iloc[[row]].reset_index())
        return rows.assign(**p_columns(rows["p"], self.options.looks))

    def stated_ends(self) -> tuple[float, float] | None:
        usual = (0, TOP) if self.answers["answer"].max() > SHORT_SCALE else None
        return super().stated_ends() or usual

    @table
    def hidden_reference(self) -> pd.DataFrame | None:
        if self._of_reference.empty:
            return None
        ratings = self._of_reference.assign(low=lambda rows: rows["answer"] < LEAST_RATING)
        return ratings.groupby("listener", as_index=False, sort=False).agg(
            n=("answer", "size"),
            below_90=("low", "sum"),
            mean=("answer", "mean"),
            lowest=("answer", "min"),
        )

    def findings(self) -> Iterator[str]:
        yield from super().findings()
        yield from self._put_back()
        if self.stated_ends() is None:
            yield (
                f"No rating is above {SHORT_SCALE}, so the scale does not seem to be MUSHRA's 0 "
                f"to {TOP}. Give its ends as the option scale."
            )
        if self.hidden_reference is None and self._screens:
            yield (
                f"No system is named “{REFERENCE}”, so nobody was screened by the hidden "
                "reference. If it has another name, give that as the option reference."
            )

    def methods(self) -> Iterator[str]:
        if self.hidden_reference is not None and self._screens:
            yield REFERENCE_RULE
        yield from super().methods()
        yield from self._put_back()

    def _put_back(self) -> Iterator[str]:
        kept = self.answers["listener"].nunique()
        pairs = sorted(
            f"{count(answers['listener'].nunique() - kept, 'listener')} for {joined(sorted(pair))}"
            for pair, answers in self._fair_answers.items()
        )
        if pairs:
            yield (
                "The screening keeps listeners who rated the reference high, which favors it. So "
                "where an excluded listener rated another system that high, they were put back "
                f"for the comparison of those two alone: {'; '.join(pairs)}. These differences "
                "are therefore not those between the mean scores."
            )

    def sections(self) -> Iterator[Section]:
        scores, *others = super().sections()
        caption = "The median and quartiles of each system's ratings."
        boxes = Figure("boxes", caption, self._draw_boxes, charts.height_for(len(self.scores)))
        yield Section(scores.title, [*scores.blocks, boxes])
        yield from others
        if self.hidden_reference is not None:
            caption = "How each analyzed listener rated the hidden reference."
            rows = TableBlock(self.hidden_reference, caption, "hidden_reference", most_rows=30)
            yield Section("Hidden reference", [rows])

    def yardsticks(self) -> set[str]:
        systems, given = self.answers["system"].unique(), self.part.as_given
        anchors = (name for name in systems if given(name).casefold().startswith("anchor"))
        return super().yardsticks().union(anchors, self._of_reference["system"])

    def forecast(self, difference: float) -> Forecast:
        """The reference and anchors count in the correction, but their noise is not a system's."""
        answers, names = self.answers, self.contenders.names
        alone = len(names) > 1 and not self.options.planned
        others = self.on(answers[answers["system"].isin(names)]) if alone else self
        return rating_forecast(self, others.model)

    def _draw_boxes(self, canvas: "Canvas") -> None:
        axes, names = canvas.subplots(), self.scores["system"]
        charts.boxes(axes, names, map(self.answers.groupby("system")["answer"].get_group, names))
        axes.set(xlabel="MUSHRA score", xlim=(-2, TOP + 2))
