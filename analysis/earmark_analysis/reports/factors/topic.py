"""The tables and sections of the attributes that `by` names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Block, Figure, Place, Section, TableBlock
from earmark_analysis.document.wording import joined
from earmark_analysis.paradigms.base import Analysis, Topic, table
from earmark_analysis.paradigms.systems.contenders import RanksSystems
from earmark_analysis.reports.factors import figure, findings
from earmark_analysis.reports.factors.attributes import attributes, follows_groups, together
from earmark_analysis.reports.factors.crossing import Crossing
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.holm import holm, p_columns
from earmark_analysis.statistics.looks import allowing_for, runs
from earmark_analysis.statistics.two_way import FTest

MOST_ROWS = 40
#: The round, scale and group that an analysis is of.
Keys = dict[str, str]


class Factors(Topic):
    def __init__(self, analysis: Analysis[Any], values: Mapping[str, "pd.Series[str]"]) -> None:
        self.analysis = analysis
        self._named = [Crossing(name, analysis, own) for name, own in values.items()]

    @cached_property
    def _crossings(self) -> list[Crossing]:
        return [one for one in self._named if one.fits]

    @cached_property
    def _systems(self) -> list[str]:
        """As the option `names` lists them, and then from the best down."""
        order = list(self.analysis.part.given_names)
        if isinstance(self.analysis, RanksSystems):
            order += list(self.analysis.merits().sort_values(ascending=False, kind="stable").index)
        names = [*dict.fromkeys(name for one in self._crossings for name in one.cells["system"])]
        return charts.in_order(names, order)

    def _stacked(self, rows: Callable[[Crossing], pd.DataFrame]) -> pd.DataFrame | None:
        found = {one.name: own for one in self._crossings if len(own := rows(one))}
        if not found:
            return None
        return pd.concat(found, names=["attribute"]).reset_index(0).reset_index(drop=True)

    def _tests(self, tests: Mapping[str, FTest | None]) -> pd.DataFrame | None:
        rows = pd.DataFrame(
            (name, test.df1, test.df2, test.f, test.epsilon, test.p)
            for name, test in tests.items()
            if test is not None and test.df1
        )
        if rows.empty:
            return None
        rows = rows.set_axis(["attribute", "df1", "df2", "f", "epsilon", "p"], axis=1)
        return rows.assign(**p_columns(rows["p"], self.analysis.options.looks))

    @table
    def cells(self) -> pd.DataFrame | None:
        return self._stacked(lambda one: one.in_order(one.two_way.table(), "value", "system"))

    @table
    def interactions(self) -> pd.DataFrame | None:
        return self._tests({one.name: one.interaction for one in self._crossings})

    @table
    def main_effects(self) -> pd.DataFrame | None:
        return self._tests({one.name: one.main_effect for one in self._crossings})

    @table
    def comparisons_by_attribute(self) -> pd.DataFrame | None:
        return self._stacked(lambda one: one.pairs)

    def findings(self) -> Iterator[str]:
        for one in self._named:
            if not one.fits:
                yield from findings.unfit(one)
                continue
            yield from findings.interaction(one, partial(self._adjusted, self.interactions, one))
            yield from findings.main_effect(one, partial(self._adjusted, self.main_effects, one))
            yield from findings.left_out(one)

    def _adjusted(self, tests: pd.DataFrame | None, crossing: Crossing, p: float) -> float:
        """What `p` would be corrected to, were it this attribute's among the `tests`."""
        others = [] if tests is None else tests["p"][tests["attribute"] != crossing.name].tolist()
        looks = self.analysis.options.looks
        return float(holm(np.append(allowing_for(np.array([p]), looks), others), runs(looks))[0])

    def methods(self) -> Iterator[str]:
        if not self._crossings:
            return
        two_way, names = self._crossings[0].two_way, joined(one.name for one in self._crossings)
        in_turn = ", one attribute at a time" * (len(self._crossings) > 1)
        yield f"The {two_way.kinds} were crossed with {names}{in_turn}."
        each = {one.name: list(one.two_way.methods()) for one in self._crossings}
        for sentence in dict.fromkeys(sentence for own in each.values() for sentence in own):
            whose = [name for name, own in each.items() if sentence in own]
            theirs = f"For {joined(whose)}, {sentence[0].lower()}{sentence[1:]}"
            yield sentence if len(whose) == len(each) else theirs
        several = ", and so were the attributes’ F tests" * (len(self._crossings) > 1)
        yield f"An attribute’s comparisons were corrected together by Holm’s method{several}."

    def sections(self) -> Iterator[Section]:
        for one in self._crossings:
            title = f"Results by {one.name}"
            plot, tables = list(_plot(one, self._systems)), list(self._tables(one))
            # An interaction qualifies the main result, and so stands beside it.
            if plot and self._adjusted(self.interactions, one, one.interaction.p) < ALPHA:
                yield Section(title, plot, Place.ANSWER)
                yield Section(title, tables)
            else:
                yield Section(title, [*plot, *tables])
            if len(one.pairs):
                caption = (
                    f"The first minus the second, within each value of {one.name}. Each interval "
                    "is for its row alone, and p is corrected for the number of rows."
                )
                rows = one.pairs.drop(columns="p").dropna(axis=1, how="all")
                pairs = TableBlock(rows, caption, "comparisons_by_attribute", MOST_ROWS)
                yield Section(f"{title}, pair by pair", [pairs], Place.APPENDIX)

    def _tables(self, one: Crossing) -> Iterator[Block]:
        two_way = one.two_way
        cells = one.cells.rename(columns={"system": two_way.kind}).dropna(axis=1, how="all")
        yield TableBlock(
            cells, f"{two_way.label}, by {one.name} and {two_way.kind}.", "cells", MOST_ROWS
        )
        effects = {f"{two_way.kind} × {one.name}": self.interactions, one.name: self.main_effects}
        tests = [
            _of(rows, one).assign(attribute=n) for n, rows in effects.items() if rows is not None
        ]
        if tests and len(rows := pd.concat(tests).dropna()):
            caption = (
                "A test with × asks whether the differences depend on the attribute, and one "
                "without asks whether the average does. For p, both degrees of freedom are "
                "multiplied by epsilon, which allows for unequal variances."
            )
            yield TableBlock(
                rows.rename(columns={"attribute": "effect"}).drop(columns="p"), caption
            )


def _of(rows: pd.DataFrame, crossing: Crossing) -> pd.DataFrame:
    return rows[rows["attribute"] == crossing.name]


def _plot(one: Crossing, systems: list[str]) -> Iterator[Figure]:
    cells, two_way = one.cells, one.two_way
    if cells[figure.lines_of(cells)].nunique() <= figure.MOST_LINES:
        intervals = ", with 95% intervals" * bool(cells["ci_low"].notna().any())
        caption = f"{two_way.label}, by {two_way.kind} and {one.name}{intervals}."
        titles = {"system": two_way.kind, "value": one.name}
        draw = partial(figure.draw, cells, systems, two_way.label, titles)
        yield Figure(f"cells {one.name}", caption, draw, figure.height(cells))


def factor_topics(
    whole: Analysis[Any], groups: Sequence[tuple[Keys, Analysis[Any]]]
) -> Iterator[tuple[Keys, Factors]]:
    """Each group's own, after one across them for the attributes that tell the groups apart."""
    members, values = [own for _, own in groups], attributes(whole)
    across = {name: own for name, own in values.items() if follows_groups(own, members)}
    if across:
        yield groups[0][0] | {"group": ""}, Factors(together(whole, members), across)
    if within := {name: own for name, own in values.items() if name not in across}:
        yield from ((keys, Factors(own, within)) for keys, own in groups)
