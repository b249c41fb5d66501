"""The findings on a mixed model: which contenders came first and last, and which of them differ."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from earmark_analysis.document.wording import corrected_p, how_many, joined
from earmark_analysis.paradigms.comparing import Gap, as_named
from earmark_analysis.paradigms.systems.contenders import Contenders
from earmark_analysis.paradigms.systems.tables import mean_interval, rank_keys
from earmark_analysis.paradigms.systems.voices import both_views, whom
from earmark_analysis.scoring.best_end import Best
from earmark_analysis.statistics.bounded import Scale
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.looks import Looks
from earmark_analysis.statistics.mixed_model.fit import MixedModel

ADJUSTED = "after allowing for who heard each system, and on what, "


@dataclass(frozen=True)
class Standings:
    model: MixedModel
    contenders: Contenders
    best: Best
    looks: Looks
    #: Without it, `best` is only the end that comes first.
    has_best: bool = True

    def extremes(self, measure: str, scale: Scale, show: Callable[[float], str]) -> str:
        """By the adjusted means, as the tests go. Plain means are quoted where they agree."""
        model, inside = self.model, self.model.names.isin(self.contenders.names)
        order, plain = rank_keys(model), model.means.value
        ends = [inside & (order == end(order[inside])) for end in (np.min, np.max)]
        agree = np.allclose(plain[ends[0]], plain[inside].min()) and np.allclose(
            plain[ends[1]], plain[inside].max()
        )
        means = model.means if agree else model.adjusted_estimates
        figures = np.array(
            [means.value.clip(scale.low, scale.high), *mean_interval(model, means, scale)]
        )

        def words(end: np.ndarray) -> tuple[str, str]:
            mean, low, high = figures[:, np.argmax(end)]
            # Systems that tie have intervals of their own.
            single = end.sum() == 1 and not np.isnan(low)
            interval = f" (95% interval {show(low)} to {show(high)})" if single else ""
            return joined(model.names[end], 3), show(mean) + interval

        (top, high), (bottom, low) = map(words, ends if self.best == "lowest" else ends[::-1])
        voices = whom(model, model.names[ends[0] | ends[1]])
        held = f" Intervals hold{voices}." * bool(voices and "interval" in low + high)
        if top == bottom:
            every = "every system" if inside.all() else "every contender"
            return f"The {measure} of {top if inside.sum() == 1 else every} was {high}.{held}"
        opening = (self.contenders.among + ADJUSTED * (not agree)).capitalize()
        worst = "highest" if self.best == "lowest" else "lowest"
        return (
            f"{opening}{top} had the {self.best} {measure}, {high}, and {bottom} the {worst}, "
            f"{low}.{held}"
        )

    def differences(
        self, compare: Callable[[MixedModel], pd.DataFrame], every: pd.DataFrame, gap: Gap
    ) -> Iterator[str]:
        """`every` is what `compare` makes of the model: a row for every pair of systems."""
        if every["p_adjusted"].isna().all():
            return
        model, own = self.model, self.contenders.pairs(every)
        pairs = every[own]
        differ = pairs["p_adjusted"] < ALPHA
        views = both_views(model, lambda one: compare(one)["p_adjusted"][own] < ALPHA)
        yield self._lead(every, gap)
        if len(pairs) == 1:
            for other, shown in views:
                verdict = "is significant" if shown.all() else "is not shown"
                p = corrected_p(compare(other)["p_adjusted"][own].item(), len(every), self.looks)
                yield f"That difference {verdict}{self._whom(other)} ({p})."
            return
        kinds, counted = "systems", "their number"
        if self.contenders.aside:
            kinds = "finalists" if self.contenders.finalists else "contenders"
            counted = f"all {len(every):,} pairs in the test"
        yield (
            f"Of the {len(pairs):,} pairs of {kinds}, {how_many(differ.sum())} differed "
            f"significantly{self._whom(model)}, after correcting for {counted}."
        )
        for other, shown in views:
            if other.fixed_speakers:
                yield (
                    f"Of the same pairs, {how_many(shown.sum())} differed "
                    f"significantly{self._whom(other)} alone."
                )
            else:
                yield (
                    f"Of those differences, {how_many((shown & differ).sum())} could be shown to "
                    f"hold{self._whom(other)}."
                )
        if differ.any():
            yield from self._close_to_the_leader(pairs[~differ])

    def _lead(self, pairs: pd.DataFrame, gap: Gap) -> str:
        """The best contender against the next."""
        first, second, *_ = *self.contenders.names, *self.contenders.aside
        row = as_named(pairs, [(first, second)]).iloc[0]
        p = pairs["p_adjusted"][pairs[["first", "second"]].isin([first, second]).all(axis=1)].item()
        voices = whom(self.model, [first, second])
        if len(self.contenders.names) > 2:
            second = f"the next {'best' if self.has_best else self.best}, {second}"
        told = gap.told(first, second, row["difference"], row["ci_low"], row["ci_high"])
        verdict = f"{'a' if p < ALPHA else 'no'} significant difference{voices}"
        return f"{told}, which is {verdict} ({corrected_p(p, len(pairs), self.looks)})."

    def _close_to_the_leader(self, undecided: pd.DataFrame) -> Iterator[str]:
        leader, *others = self.contenders.names
        sides = undecided[["first", "second"]]
        met = {*sides[sides.eq(leader).any(axis=1)].to_numpy().ravel()}
        # Of the next best alone, the sentence on the lead has said as much.
        if (close := [name for name in others if name in met]) not in ([], others[:1]):
            voices = whom(self.model, [leader, *close])
            yield f"The test could not tell {leader} from {joined(close)}{voices}."

    def _whom(self, model: MixedModel) -> str:
        return whom(model, self.contenders.compared)
