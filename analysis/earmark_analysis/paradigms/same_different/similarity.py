"""How often each pair was called the same."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from earmark_analysis.document.blocks import Block, Figure, Section, TableBlock
from earmark_analysis.document.charts import height_for
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.paradigms.headline import Headline, headline_rows
from earmark_analysis.paradigms.same_different import figures
from earmark_analysis.paradigms.same_different.comparisons import every_pair
from earmark_analysis.paradigms.same_different.sample import Sample
from earmark_analysis.statistics.pair_rates import SPEAKERS, PairRates
from earmark_analysis.statistics.pair_variance import Codes

PERCENT_SAME = ["n", "percent_same", "ci_low", "ci_high"]
MEASURE = "Percent “same”"


class Similarity(Topic):
    def __init__(self, sample: Sample, targets: Sequence[str]) -> None:
        trials = self.trials = sample.trials
        if sample.voices and (trials[SPEAKERS] == trials[["first", "second"]].to_numpy()).all(
            axis=None
        ):
            # Each row is then about its own two voices, and new ones do not come into it.
            sample = replace(sample, trials=trials.drop(columns=SPEAKERS), random=False)
        self.sample = sample
        self._chosen_targets = targets

    def _percent_same(self, names: pd.Series) -> pd.DataFrame:
        """For each of `names`, whose index says which trials count."""
        trials = self.sample.modeled.loc[names.index]
        cells, found = pd.factorize(names, sort=True)
        rows = PairRates(trials, trials["said_same"], cells).percents()
        return rows.assign(name=found, percent_same=rows["estimate"])

    @cached_property
    def compared(self) -> "tuple[pd.Index[str], Codes]":
        """The names in order, and the places among them of each trial's first and second."""
        sides = pd.concat([self.trials["first"], self.trials["second"]])
        codes, names = pd.factorize(sides, sort=True)
        return names, codes.reshape(2, -1)

    @cached_property
    def _pair_codes(self) -> "pd.Series[int]":
        names, sides = self.compared
        return pd.Series(sides.min(axis=0) * len(names) + sides.max(axis=0), self.trials.index)

    def _pair_names(self, pairs: pd.Series) -> "pd.Index[str]":
        names = self.compared[0]
        low, high = np.divmod(pairs.to_numpy(), len(names))
        return names[low] + " / " + names[high]

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        """A row for each pair in either order. One only ever played one way keeps that order."""
        names, (first, second) = self.compared
        rows = self._percent_same(self._pair_codes)
        low, high = np.divmod(rows["name"].to_numpy(), len(names))
        played = rows["name"].isin(self._pair_codes[first <= second])
        return rows.assign(
            first=names[np.where(played, low, high)],
            second=names[np.where(played, high, low)],
            name=self._pair_names(rows["name"]),
        )

    @table
    def similarity(self) -> pd.DataFrame:
        return self._pairs[["first", "second", *PERCENT_SAME]]

    @cached_property
    def _partners(self) -> "dict[str, pd.Series[str]]":
        """For each target, what it was compared with in the trials that hold it."""
        first, second = self.trials["first"], self.trials["second"]
        partners = {}
        for target in self._chosen_targets or (second.iloc[0], first.iloc[0]):
            held = first.isin([target]) | second.isin([target])
            others = first.where(first != target, second)[held]
            if held.any() if self._chosen_targets else held.all() and others.nunique() > 2:
                partners[target] = others
        return partners

    @cached_property
    def targets(self) -> dict[str, pd.DataFrame]:
        rows = {target: self._percent_same(names) for target, names in self._partners.items()}
        return {
            target: own.sort_values("estimate", ascending=False, kind="stable")
            for target, own in rows.items()
        }

    @table
    def similarity_to_target(self) -> pd.DataFrame | None:
        pieces = [rows.assign(target=target) for target, rows in self.targets.items()]
        return pd.concat(pieces)[["target", "name", *PERCENT_SAME]] if pieces else None

    @property
    def target(self) -> str | None:
        """Its partners can be compared with each other, unless there are several targets."""
        return next(iter(self._partners)) if len(self._partners) == 1 else None

    def compared_values(self) -> "pd.Series[float]":
        if self.target is None:
            return pd.Series(dtype=float)
        return next(self.values())[1].set_index("name")["value"]

    def tested_pairs(self, names: Collection[str]) -> pd.DataFrame:
        partners = self._partners[str(self.target)]
        partners = partners[partners.isin(names)]
        trials = self.sample.modeled.loc[partners.index]
        cells, found = pd.factorize(partners, sort=True)
        rates = PairRates(trials, trials["said_same"], cells, compared=True)
        return every_pair(rates, found, self.sample.looks)

    def values(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """For each measure, the `name` and `value` that the trials give it, on their own index."""
        said = (100.0 * self.trials["said_same"]).to_frame("value")
        for target, names in self._partners.items():
            yield f"{MEASURE} as {target}", said.loc[names.index].assign(name=names)
        if not self._partners:
            yield MEASURE, said.assign(name=self._pair_names(self._pair_codes))

    def headlines(self) -> Iterator[Headline]:
        for target, rows in self.targets.items():
            yield Headline(f"{MEASURE} as {target}", headline_rows(rows, "name", "percent_same"))

    def measures(self) -> Iterator[tuple[str, pd.DataFrame]]:
        for target, rows in self.targets.items():
            yield f"{MEASURE} as {target}", rows
        if not self.targets:
            yield MEASURE, self._pairs

    @cached_property
    def _most_alike(self) -> pd.DataFrame:
        pairs = self.similarity[self.similarity["first"] != self.similarity["second"]]
        return pairs.sort_values("percent_same", ascending=False, kind="stable")

    def findings(self) -> Iterator[str]:
        # These figures describe the answers, and no test takes them further.
        whom = replace(self.sample, random=False).whom
        for target, rows in self.targets.items():
            if len(others := rows[rows["name"] != target]):
                yield f"Against {target}, listeners {_said_same(others['name'], others)}{whom}."
        if len(pairs := self._most_alike) and not self.targets:
            names = pairs["first"] + " with " + pairs["second"]
            yield f"Listeners {_said_same(names, pairs)}{whom}."
        if pairs.empty:
            yield f"Listeners said “same” in {self.trials['said_same'].mean():.1%} of trials."

    def methods(self) -> Iterator[str]:
        yield "Similarity is the percentage of “same” answers to a pair, in either order."
        yield self.sample.method("Its Wilson intervals")

    def sections(self) -> Iterator[Section]:
        yield Section("Similarity", list(self._blocks()))

    def _blocks(self) -> Iterator[Block]:
        for target, rows in self.targets.items():
            caption = f"How often each was called the same as {target}, with 95% intervals."
            caption += f" {self.sample.caption}"
            draw = partial(figures.similarity_to_target, rows, target)
            yield Figure(f"similarity-to {target}", caption, draw, height_for(len(rows)))
        rows = self._most_alike if len(self._most_alike) else self.similarity
        caption = f"The pairs most often called the same. {self.sample.caption}"
        yield TableBlock(rows, caption, "similarity", most_rows=15)


def _said_same(names: pd.Series, rows: pd.DataFrame) -> str:
    """The two ends of rows that are sorted by falling percent "same"."""
    top, bottom = (f"{names.iloc[i]} ({rows['percent_same'].iloc[i]:.1f}%)" for i in (0, -1))
    if len(rows) == 1:
        return f"said “same” to {top}"
    if rows["percent_same"].nunique() == 1:
        return f"said “same” {rows['percent_same'].iloc[0]:.1f}% of the time to every pair"
    return f"said “same” most often to {top}, and least often to {bottom}"
