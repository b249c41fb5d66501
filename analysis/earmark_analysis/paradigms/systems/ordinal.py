"""The option `ordinal`: the systems compared again, without taking the scale's steps as equal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd
from scipy import sparse

from earmark_analysis.document.blocks import Block, Note, Place, Section, TableBlock
from earmark_analysis.document.wording import corrected_p, how_many, joined, number
from earmark_analysis.paradigms.base import Analysis, Topic, table
from earmark_analysis.paradigms.comparing import Compares, as_named
from earmark_analysis.paradigms.systems.tables import MOST_ROWS
from earmark_analysis.scoring.planned_pairs import read_pair
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.cumulative_link.categories import Categories
from earmark_analysis.statistics.cumulative_link.fit import (
    CumulativeLink,
    TooLargeError,
    fit_cumulative_link,
)
from earmark_analysis.statistics.cumulative_link.laplace import NoFitError
from earmark_analysis.statistics.estimates import ALPHA, Estimates
from earmark_analysis.statistics.holm import holm, p_columns
from earmark_analysis.statistics.looks import confidence
from earmark_analysis.statistics.mixed_model.fit import MixedModel
from earmark_analysis.statistics.mixed_model.terms import Term, crossed

ONE_SYSTEM = "No ordinal model was fitted, since there are no two systems to compare."
TOO_FEW = "No ordinal model was fitted, since the answers are too few or vary too little."
TOO_LARGE = (
    "No ordinal model was fitted, since it would take too long for so many systems, listeners and "
    "clips. Analyze the systems that matter by themselves, with the option only."
)
UNSETTLED = (
    "The ordinal model could not be fitted: its estimates did not settle. This happens where there "
    "are few answers, or where listeners hardly ever disagree."
)
SHOWN = ["first", "second", "log_odds", "ci_low", "ci_high", "p_adjusted"]


@dataclass(frozen=True)
class OrdinalDesign:
    #: The linear model of the same answers, whose random effects are taken over.
    linear: MixedModel
    categories: Categories
    #: Answers by fixed effects, and the rows of `comparisons` by fixed effects.
    fixed: sparse.csr_array
    contrasts: FloatArray
    #: For the methods, as "a fixed effect of system".
    described: str
    #: False where a difference cannot be told from something else, which a caution then names.
    testable: bool = True
    cautions: Sequence[str] = ()


class Ordinal(Topic):
    """It has a row for each of the analysis's own `comparisons`."""

    #: What the odds are of, with the two systems in braces.
    odds: ClassVar[str]

    def __init__(self, analysis: Analysis[Any]) -> None:
        self._compared, self.looks = analysis.tables()["comparisons"], analysis.options.looks
        self._planned, self._for_whom = analysis.options.planned, cast(Compares, analysis).for_whom

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        rows = self._compared()
        return pd.DataFrame(columns=["first", "second"]) if rows is None else rows

    @cached_property
    def design(self) -> OrdinalDesign:
        raise NotImplementedError

    @cached_property
    def fit(self) -> CumulativeLink | str:
        """The model, or why there is none."""
        if self.comparisons.empty:
            return ONE_SYSTEM
        try:
            design, linear = self.design, self.design.linear
            if not linear.has_uncertainty:
                return TOO_FEW
            terms = ordinal_terms(linear)
            return fit_cumulative_link(design.categories, design.fixed, terms, linear.system)
        except TooLargeError:
            return TOO_LARGE
        except NoFitError:
            return UNSETTLED

    @table
    def ordinal(self) -> pd.DataFrame:
        found = Estimates(*np.full((3, len(self.comparisons)), np.nan))
        p = found.p
        if not isinstance(fit := self.fit, str):
            redrawn = np.array([self.design.linear.is_random(term) for term in fit.terms], bool)
            found = fit.contrasts(self.design.contrasts, redrawn)
            p = found.p if self.design.testable else p
        low, high = found.interval(confidence(self.looks))
        return self.comparisons[["first", "second"]].assign(
            log_odds=found.value,
            ci_low=low,
            ci_high=high,
            se=found.standard_error,
            df=found.df,
            **p_columns(p, self.looks),
        )

    def findings(self) -> Iterator[str]:
        if isinstance(self.fit, str):
            yield self.fit
            return
        opening = "An ordinal model, which does not take the scale's steps as equal,"
        if len(rows := self.ordinal.dropna()) and self._planned:
            for row in self._as_planned(rows):
                yield f"{opening} {self._of_one_pair(row, len(self._planned))}"
                opening = "The ordinal model"
        elif len(rows):
            yield " ".join([opening, self._verdict(rows), *self._beside_the_means(rows)])
        yield from self._cautions()

    def _as_planned(self, rows: pd.DataFrame) -> "list[pd.Series[Any]]":
        """The planned pairs as they were named, and corrected among themselves alone."""
        names = {*rows["first"], *rows["second"]}
        pairs = [read_pair(text, names) for text in self._planned]
        own = as_named(rows.rename(columns={"log_odds": "difference"}), pairs).dropna()
        p = Estimates(*own[["difference", "se", "df"]].to_numpy(float).T).p
        own = own.assign(log_odds=own["difference"], p_adjusted=holm(p, self.looks))
        return [row for _, row in own.iterrows()]

    def _verdict(self, rows: pd.DataFrame) -> str:
        if len(rows) == 1:
            return self._of_one_pair(rows.iloc[0], 1)
        shown = how_many((rows["p_adjusted"] < ALPHA).sum())
        whom = self._for_whom({*rows["first"], *rows["second"]})
        return f"showed a difference in {shown} of {len(rows):,} pairs{whom}."

    def _of_one_pair(self, row: "pd.Series[Any]", tests: int) -> str:
        odds, low, high = map(number, np.exp(row[SHOWN[2:5]].to_numpy(float)))
        p = corrected_p(row["p_adjusted"], tests, self.looks)
        whom = self._for_whom([row["first"], row["second"]])
        return (
            f"showed {'a' if row['p_adjusted'] < ALPHA else 'no clear'} difference"
            f"{whom} ({p}). It put {self.odds.format(row['first'], row['second'])} at "
            f"{odds} (95% interval {low} to {high})."
        )

    def _beside_the_means(self, rows: pd.DataFrame) -> Iterator[str]:
        means = self.comparisons.loc[rows.index]
        own, usual = (
            np.sign(pairs[size]) * (pairs["p_adjusted"] < ALPHA)
            for pairs, size in [(rows, "log_odds"), (means, "difference")]
        )
        if (own == usual).all():
            yield "The tests of the means came out the same."
        for sentence, which in [
            ("Only this model showed a difference for {}.", (own != 0) & (usual == 0)),
            ("Only the tests of the means showed a difference for {}.", (own == 0) & (usual != 0)),
            ("It and the tests of the means point opposite ways for {}.", own * usual < 0),
        ]:
            if which.any():
                yield sentence.format(_named(rows[which]))

    def _cautions(self) -> Iterator[str]:
        if len(endless := self.ordinal[self.ordinal["log_odds"].isna()]):
            yield (
                f"The ordinal model gives no figure for {_named(endless)}. The odds have no limit "
                "where a system's answers are all at one end of the scale, or never overlap with "
                "another's. For these pairs, go by the tests of the means."
            )
        yield from self.design.cautions

    def methods(self) -> Iterator[str]:
        if isinstance(fit := self.fit, str):
            return
        effects = joined((term.name for term in fit.terms), len(fit.terms))
        yield (
            "The answers were also analyzed as ordered categories, by a cumulative-link mixed "
            f"model with a logit link, {self.design.described}"
            f"{effects and ', and random intercepts for '}{effects}. It was fitted by maximum "
            "likelihood with the Laplace approximation. Its log odds have Wald intervals and tests "
            "with Satterthwaite's degrees of freedom, and Holm's correction."
        )
        if (categories := self.design.categories).merged:
            yield (
                f"For that model, neighboring answers were merged into {categories.count} "
                "categories of about equal size."
            )

    def sections(self) -> Iterator[Section]:
        blocks: list[Block]
        if isinstance(self.fit, str):
            blocks = [Note(self.fit)]
        else:
            caption = (
                f"The logarithm of {self.odds.format('the first system', 'the second')}. At 0 the "
                "two are alike, and 0.69 means twice the odds. Each interval is for its pair "
                "alone; p is corrected for the number of pairs."
            )
            rows = TableBlock(self.ordinal[SHOWN], caption, "ordinal", MOST_ROWS)
            blocks = [*map(Note, self._cautions()), rows]
        yield Section("Ordinal model", blocks, Place.APPENDIX)


def ordinal_terms(linear: MixedModel) -> list[Term]:
    """The linear model's, but for the residual and a listener's taste in sentences or clips.

    Those have so few answers each that Laplace's approximation is poor, and they favor no system.
    """
    listener = linear.roles["listener"]
    own = listener, crossed(listener, linear.system)
    return [
        term
        for term in linear.components.terms[1:]
        if not term.is_within(listener) or any(map(term.is_same, own))
    ]


def _named(pairs: pd.DataFrame) -> str:
    return joined(pairs["first"] + " against " + pairs["second"], most=4)
