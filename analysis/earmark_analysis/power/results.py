"""The tables, curve and advice of one forecast."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, Section, TableBlock
from earmark_analysis.document.wording import count
from earmark_analysis.paradigms.base import Topic, table
from earmark_analysis.statistics.power.forecast import COVERAGE, Forecast, Size

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

WANTED = 0.8
#: The most listeners that a study may have, and as many sentences.
LARGEST = 20_000
USUAL_LISTENERS = (5, 10, 15, 20, 30, 40, 60, 80, 120)
MOST_CURVES = 8


@dataclass(frozen=True)
class Question:
    difference: float
    #: The sizes to tabulate. Where none are given, usual ones.
    listeners: Sequence[int]
    sentences: Sequence[int]
    seconds: float
    hourly_rate: float | None


class Power(Topic):
    def __init__(self, forecast: Forecast, question: Question, *, from_pilot: bool) -> None:
        self.forecast, self.question, self.from_pilot = forecast, question, from_pilot
        base = forecast.base
        around = (max(2, round(base.sentences * times)) for times in (0.5, 2, 4))
        self.listeners = sorted(set(question.listeners or (*USUAL_LISTENERS, base.listeners)))
        self.sentences = sorted(set(question.sentences or (*around, base.sentences)))
        #: What the advice starts from: the size asked about, or the nearest to the pilot's.
        self.start = Size(
            min(self.listeners, key=lambda n: abs(n - base.listeners)),
            min(self.sentences, key=lambda n: abs(n - base.sentences)),
        )

    def at(self, listeners: int, sentences: int) -> float:
        return self.forecast.power(self.question.difference, Size(listeners, sentences))

    def _effort(self, size: Size) -> dict[str, float]:
        answers = self.forecast.answers(size)
        minutes = answers * self.question.seconds / 60
        hours, rate = size.listeners * minutes / 60, self.question.hourly_rate
        effort = {"answers_each": round(answers), "minutes_each": minutes, "hours": hours}
        return effort if rate is None else effort | {"cost": hours * rate}

    @table
    def power(self) -> pd.DataFrame:
        rows = []
        for sentences, listeners in product(self.sentences, self.listeners):
            size = Size(listeners, sentences)
            row = {**size._asdict(), "power": self.at(*size)}
            if self.from_pilot:
                low, high = self.forecast.power_range(self.question.difference, size)
                row |= {"power_low": low, "power_high": high}
            rows.append(row | self._effort(size))
        return pd.DataFrame(rows)

    @table
    def needed(self) -> pd.DataFrame:
        """For each number of sentences, the fewest listeners that give the power wanted."""
        rows = []
        for sentences in self.sentences:
            row = {"sentences": sentences, "most_power": self.at(LARGEST, sentences)}
            if row["most_power"] >= WANTED:
                size = Size(self._fewest_listeners(sentences), sentences)
                row |= {"listeners": size.listeners, **self._effort(size)}
            rows.append(row)
        columns = ["sentences", "listeners", *self._effort(self.start), "most_power"]
        whole = {"listeners": "Int64", "answers_each": "Int64"}
        return pd.DataFrame(rows, columns=columns).astype(whole)

    def _fewest_listeners(self, sentences: int) -> int:
        return bisect_left(range(LARGEST), WANTED, lo=2, key=lambda n: self.at(n, sentences))

    def findings(self) -> Iterator[str]:
        (listeners, sentences), unit = self.start, self.forecast.unit
        power, doubt = self.at(*self.start), ""
        if self.from_pilot:
            low, high = self.forecast.power_range(self.question.difference, self.start)
            doubt = f" (as far as the pilot can tell, {as_percent(low)} to {as_percent(high)})"
        yield (
            f"With {listeners:,} listeners and {self.so_many(sentences)}, the chance of finding a "
            f"difference of {self.question.difference:g} {self.forecast.test.subject} is "
            f"{as_percent(power)}{doubt}. That takes {self._price(self.start)}."
        )
        if (ceiling := self.at(LARGEST, sentences)) < WANTED:
            yield from self._beyond_listeners(ceiling)
        else:
            enough = Size(self._fewest_listeners(sentences), sentences)
            yield (
                f"{WANTED:.0%} power with {self.so_many(sentences)} takes {enough.listeners:,} "
                f"listeners: {self._price(enough)}."
            )
        if power < WANTED:
            yield (
                f"For twice the hours, twice the listeners give "
                f"{as_percent(self.at(2 * listeners, sentences))}, and twice the {unit} "
                f"{as_percent(self.at(listeners, 2 * sentences))}."
            )

    def _beyond_listeners(self, ceiling: float) -> Iterator[str]:
        unit, sentences = self.forecast.unit, self.start.sentences
        these = self.so_many(sentences)
        limit = f"with {these}, no number of listeners gives more than {ceiling:.0%}"
        if self.at(LARGEST, LARGEST) < WANTED:
            yield f"Neither more listeners nor more {unit} reach {WANTED:.0%}: {limit}."
            if any(stratum.role == "speaker" for stratum in self.forecast.strata):
                yield "It takes more speakers."
            return
        least = bisect_left(range(LARGEST), WANTED, lo=2, key=lambda n: self.at(LARGEST, n))
        ample = min(2 * least, LARGEST)
        size = Size(self._fewest_listeners(ample), ample)
        yield f"More {unit} would help, and more listeners alone would not: {limit}."
        yield (
            f"{WANTED:.0%} power needs at least {least:,} {unit}. With {ample:,} it takes "
            f"{size.listeners:,} listeners: {self._price(size)}."
        )

    def so_many(self, sentences: int) -> str:
        noun, space, rest = self.forecast.unit.partition(" ")
        return count(sentences, noun.removesuffix("s")) + space + rest

    def _price(self, size: Size) -> str:
        effort = self._effort(size)
        cost = f", at a cost of {effort['cost']:,.2f}" if "cost" in effort else ""
        return f"{effort['hours']:,.1f} hours ({effort['minutes_each']:,.0f} min each){cost}"

    def methods(self) -> Iterator[str]:
        base = self.forecast.base
        yield f"Power is that of {self.forecast.test.name}, from the noncentral t distribution."
        if self.from_pilot:
            yield (
                f"Its variances come from a pilot with {base.listeners:,} listeners and "
                f"{self.so_many(base.sentences)}, whose design is kept, so that a list "
                "grows with them."
            )
        yield (
            f"Hours allow {self.question.seconds:.3g} s an answer, and nothing for instructions, "
            "breaks or excluded listeners."
        )

    def sections(self) -> Iterator[Section]:
        unit = self.forecast.unit
        caption = f"Power against the number of listeners. The dashed line is {WANTED:.0%}."
        sizes = "Power at each size." + f" “Sentences” are {unit}." * (unit != "sentences")
        if self.from_pilot:
            sizes += f" Low and high are a rough {COVERAGE:.0%} range for what a pilot cannot tell."
        yield Section(
            "Power",
            [
                Figure("power", caption, self._draw),
                TableBlock(
                    self.needed,
                    f"The fewest listeners that give {WANTED:.0%} power, if any do, and the most "
                    "power that any number gives.",
                    "needed",
                ),
                TableBlock(self.power, sizes, "power"),
            ],
        )

    def _draw(self, figure: "Canvas") -> None:
        axes, shown = figure.subplots(), self.sentences[:: -(-len(self.sentences) // MOST_CURVES)]
        most = max(self.listeners[-1], 2 * self.start.listeners)
        counts = sorted({*np.geomspace(2, most, 25).round().astype(int).tolist(), *self.listeners})
        lines = []
        for sentences, color in zip(shown, charts.colors(len(shown)), strict=True):
            lines += axes.plot(counts, [100 * self.at(n, sentences) for n in counts], color=color)
        axes.axhline(100 * WANTED, color=charts.MUTED, linestyle="--", linewidth=0.8)
        axes.set(xlabel="Listeners", ylabel="Power (%)", xlim=(0, most), ylim=(0, 101))
        axes.grid(axis="both")
        charts.legend(axes, lines, shown, self.forecast.unit.capitalize())


def as_percent(power: float) -> str:
    return "over 99%" if power > 0.99 else f"{power:.0%}"
