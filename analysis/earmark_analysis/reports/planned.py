"""The comparisons that a study is for: their table, and the answer that each gets."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, Place, Section, TableBlock
from earmark_analysis.document.wording import corrected_p, joined, number
from earmark_analysis.errors import InputError
from earmark_analysis.paradigms.base import Analysis, Topic, table
from earmark_analysis.paradigms.comparing import Compares, ComparingOptions, as_named
from earmark_analysis.scoring.planned_pairs import Pair, known_pairs, read_pair, require_known
from earmark_analysis.statistics.arrays import ratio
from earmark_analysis.statistics.estimates import ALPHA, Estimates
from earmark_analysis.statistics.holm import holm
from earmark_analysis.statistics.looks import runs

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

SHOWN, RULED_OUT, UNDECIDED = "shown", "ruled out", "undecided"
COLUMNS = ["first", "second", "difference", "ci_low", "ci_high", "effect_size", "p", "p_adjusted"]
LATE = "It was chosen only after the study had opened, so treat it as exploratory."
LATE_MARGIN = "The margin was set after the study had opened."


def is_planned(analysis: Analysis[Any]) -> bool:
    return isinstance(analysis, Compares) and bool(analysis.options.planned)


def check_names(analysis: Analysis[Any]) -> None:
    """For a file. A study's names are checked by its stimuli, as some may not be heard yet."""
    contenders = getattr(analysis.options, "contenders", ())
    if not (is_planned(analysis) or contenders) or analysis.answers.empty:
        return
    compares = cast(Compares, analysis)
    names, kind = {*compares.compared_values().index.unique()}, compares.gap.kind
    try:
        known_pairs(analysis.options.planned, names, kind)
        require_known(contenders, names, kind, "contenders are named")
    except InputError as error:
        raise InputError(f"{analysis.origin.name}: {error}") from None


class Planned(Topic):
    def __init__(self, analysis: Analysis[Any]) -> None:
        self.analysis, self.compares = analysis, cast(Compares, analysis)
        self.options: ComparingOptions = analysis.options

    @cached_property
    def _heard(self) -> set[str]:
        return {*self.compares.compared_values().index.unique()}

    @cached_property
    def pairs(self) -> list[Pair]:
        return [read_pair(text, self._heard) for text in self.options.planned]

    def tested(self) -> pd.DataFrame:
        """A row for each comparison, even one that these answers cannot test."""
        names = self._heard.intersection(name for pair in self.pairs for name in pair)
        return as_named(self.compares.tested_pairs(names) if len(names) > 1 else None, self.pairs)

    @table
    def planned(self) -> pd.DataFrame:
        rows = self.tested()
        sizes = ratio(rows["difference"].to_numpy(), np.array(self.compares.spreads(self.pairs)))
        rows = self.corrected(rows.assign(effect_size=sizes))
        small = rows["p_margin"] < ALPHA if "p_margin" in rows else np.zeros(len(rows), bool)
        rows["verdict"] = np.select(
            [rows["p_adjusted"] < ALPHA, small], [SHOWN, RULED_OUT], UNDECIDED
        )
        return rows[list(dict.fromkeys([*COLUMNS, *rows.columns]))]

    def corrected(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Adds `p_adjusted`, and with a margin `p_margin`: that of a difference so large."""
        margin, looks = self.options.margin, self.options.looks
        # The paradigm's own p and interval have allowed for the planned looks.
        rows = rows.assign(p_adjusted=holm(rows["p"].to_numpy(), runs(looks)))
        if margin is None:
            return rows
        differences = Estimates(*rows[["difference", "se", "df"]].to_numpy().T)
        # A pair that cannot be tested for a difference cannot be for its absence either.
        p = np.where(rows["p"].isna(), np.nan, differences.equivalence_p(margin))
        return rows.assign(margin=margin, p_margin=holm(p, looks, sides=1))

    @cached_property
    def late(self) -> list[Pair]:
        """Those that were not in the plan when the study opened."""
        if (then := self.analysis.part.plan_at_opening) is None:
            return []
        named = {frozenset(read_pair(text, self._heard)) for text in then.planned}
        return [pair for pair in self.pairs if frozenset(pair) not in named]

    @property
    def _margin_is_late(self) -> bool:
        then = self.analysis.part.plan_at_opening
        return bool(then and self.options.margin and self.options.margin != then.margin)

    def findings(self) -> Iterator[str]:
        other = self._for_other_voices
        for place, (_, row) in enumerate(self.planned.iterrows()):
            is_late = self.pairs[place] in self.late
            sentences = list(self._answer(row, "planned " * (not is_late) + "comparison"))
            if other and other._whom(row) != self._whom(row):
                theirs = other.planned.iloc[place]
                sentences += [other._briefly(theirs)] * (theirs["verdict"] != row["verdict"])
            yield " ".join([*sentences, *[LATE] * is_late])
        yield from [LATE_MARGIN] * self._margin_is_late

    def _answer(self, row: "pd.Series[Any]", comparison: str) -> Iterator[str]:
        first, second, gap = row["first"], row["second"], self.compares.gap
        if pd.isna(row["difference"]):
            absent = [name for name in (first, second) if name not in self._heard]
            why = f"these listeners did not hear {' or '.join(absent)}" * bool(absent)
            yield (
                f"The {comparison} of {first} with {second} cannot be made, since "
                f"{why or 'no trials set the two against each other'}."
            )
            return
        size = f", which is an effect size (d) of {number(abs(row['effect_size']))}"
        told = gap.told(first, second, row["difference"], row["ci_low"], row["ci_high"])
        yield f"{told}{size * bool(pd.notna(row['effect_size']))}."
        yield from self.compares.tally(first, second)
        if pd.isna(row["p_adjusted"]):
            yield f"This {comparison} is undecided, since these answers allow no test of it."
        else:
            yield from self._verdict(row, comparison)

    def _verdict(self, row: "pd.Series[Any]", comparison: str) -> Iterator[str]:
        whom, p = self._whom(row), self._p(row)
        if row["verdict"] == SHOWN:
            yield f"This {comparison} shows a difference{whom} ({p})."
            if row.get("p_margin", 1) < ALPHA:
                yield f"It is also shown to be smaller than the margin of {self._margin}."
        elif row["verdict"] == RULED_OUT:
            yield (
                f"In this {comparison}, a difference of more than {self._margin} either way "
                f"is ruled out{whom} ({p})."
            )
        else:
            yield f"This {comparison} is undecided{whom} ({p})."
            if not row["ci_low"] <= 0 <= row["ci_high"]:
                yield (
                    "Its interval leaves out zero, but the test is stricter, since it allows for "
                    "having made several tests."
                )
            elif self.options.margin:
                yield f"The two may be equal, or may differ by more than {self._margin}."
            else:
                yield "That does not mean that the two are equal."

    def _briefly(self, row: "pd.Series[Any]") -> str:
        whom = self._whom(row).strip()
        said = {SHOWN: "a difference is shown", UNDECIDED: "it is undecided"}
        verdict = said.get(row["verdict"]) or f"a difference beyond {self._margin} is ruled out"
        return f"{whom[0].upper()}{whom[1:]}, {verdict}{f' ({self._p(row)})' * pd.notna(row['p'])}."

    def _p(self, row: "pd.Series[Any]") -> str:
        """The one that its verdict rests on."""
        p = row["p_margin" if row["verdict"] == RULED_OUT else "p_adjusted"]
        return corrected_p(p, len(self.pairs), self.options.looks)

    def _whom(self, row: "pd.Series[Any]") -> str:
        return self.compares.for_whom([row["first"], row["second"]])

    @property
    def _margin(self) -> str:
        gap = self.compares.gap
        return f"{(self.options.margin or 0) * gap.times:g} {gap.unit}"

    @cached_property
    def _for_other_voices(self) -> Self | None:
        """The same for new voices if these hold for the voices tested, and the other way around."""
        if self.compares.voices_of(self._heard) < 2:
            return None
        speakers = "fixed" if self.compares.holds_for_new_voices else "random"
        return type(self)(self.analysis.with_options(speakers=speakers))

    def methods(self) -> Iterator[str]:
        yield from self._when_named()
        if tests := int(self.planned["p"].count()):
            alone = f"with Holm's correction among these {tests} alone"
            yield (
                f"{'Each' if tests > 1 else 'The'} {self._kind} comparison had a two-sided test "
                "at the 5% level, "
                f"{alone if tests > 1 else 'with no correction for the other pairs'}."
            )
            if len(self._heard) > 2:
                yield "Tests of all the pairs were kept apart from that, and are exploratory."
            if self.options.margin:
                yield (
                    f"A difference beyond a margin of {self._margin} counted as ruled out if two "
                    "one-sided t-tests at the 5% level, corrected in the same way, both said so."
                )
        if self.planned["effect_size"].notna().any():
            yield f"Effect sizes (Cohen's d) are differences over {self.compares.standardizer}."

    def _when_named(self) -> Iterator[str]:
        if self.analysis.part.plan_at_opening is None:
            yield (
                f"The analysis was asked for {_listed(self.pairs)}. Earmark has no record of "
                "whether that was decided before the test."
            )
            return
        if early := [pair for pair in self.pairs if pair not in self.late]:
            yield f"Before the study opened, it was planned to make {_listed(early)}."
        if self.late:
            yield f"Only after the study had opened was it decided to make {_listed(self.late)}."
            yield f"{'They are' if self.late[1:] else 'It is'} therefore exploratory."
        yield from [LATE_MARGIN] * self._margin_is_late

    @property
    def _kind(self) -> str:
        """What to call them all."""
        return "requested" if self.late else "planned"

    def sections(self) -> Iterator[Section]:
        rows, gap = self.planned, self.compares.gap
        caption = (
            f"The {self._kind} comparisons: the difference in {gap.measure}, first minus second. "
            "Each interval is for its pair alone, and p is corrected among these rows."
        )
        shown = rows[[*COLUMNS, "verdict"]].drop(columns="p").dropna(axis=1, how="all")
        yield Section("Planned comparisons", [TableBlock(shown, caption, "planned")], Place.ANSWER)
        if rows["difference"].notna().any():
            band = " The shaded band is the margin." * bool(self.options.margin)
            about = f"The {self._kind} differences in {gap.measure}, with 95% intervals.{band}"
            figure = Figure("planned", about, self._draw, charts.height_for(round(1.4 * len(rows))))
            yield Section("Planned differences", [figure], Place.OPENING)

    def _draw(self, canvas: "Canvas") -> None:
        axes, rows, gap = canvas.subplots(), self.planned, self.compares.gap
        if margin := (self.options.margin or 0) * gap.times:
            axes.axvspan(-margin, margin, color=charts.FAINT, linewidth=0)
        axes.axvline(0, color=charts.MUTED, linewidth=0.8, linestyle="--")
        figures = (gap.times * rows[name] for name in ("difference", "ci_low", "ci_high"))
        charts.intervals(axes, rows.index, *figures)
        # On two lines, since one would be cut short.
        names = [
            f"{charts.short(first)}\nvs {charts.short(second)}" for first, second in self.pairs
        ]
        axes.set_yticks(rows.index, names)
        axes.set_xlabel(f"Difference ({gap.unit})")


def given_up(analysis: Analysis[Any]) -> Iterator[str]:
    """A sentence on what was planned when the study opened, and is no longer."""
    if not isinstance(analysis, Compares) or not (then := analysis.part.plan_at_opening):
        return
    kept = {frozenset(read_pair(text)) for text in analysis.options.planned}
    pairs = map(read_pair, then.planned)
    if dropped := [pair for pair in pairs if frozenset(pair) not in kept]:
        yield f"The plan at opening also held {_listed(dropped)}, which was later taken out of it."


def _listed(pairs: list[Pair]) -> str:
    names = joined((f"{first} vs {second}" for first, second in pairs), most=len(pairs))
    return f"the comparison{'s' * (len(pairs) > 1)} {names}"
