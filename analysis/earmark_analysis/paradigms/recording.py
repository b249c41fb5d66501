"""A recorded corpus: how much each speaker gave, and which takes need an ear."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from earmark_analysis.answers.roles import Role
from earmark_analysis.answers.selection import NO, YES
from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, Section, TableBlock
from earmark_analysis.document.wording import count, number
from earmark_analysis.paradigms.base import Analysis, table
from earmark_analysis.paradigms.measure import Measure
from earmark_analysis.paradigms.options import Options
from earmark_analysis.statistics.means import listener_means

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FAULTS = ["clipped", "silent"]
LENGTH = "Length of a take (s)"


class Recording(Analysis[Options]):
    #: The answer is the take's length in seconds.
    roles = (
        Role("listener"),
        *(Role(name, number=True) for name in ("answer", "peak_db", "retakes")),
        *(Role(name, choices=YES + NO) for name in FAULTS),
    )

    @cached_property
    def takes(self) -> pd.DataFrame:
        faults = {name: self.answers[name].isin(YES) for name in FAULTS}
        return self.answers.assign(**faults).rename(columns={"answer": "seconds"})

    @table
    def speakers(self) -> pd.DataFrame:
        rows = self.takes.groupby("listener", as_index=False).agg(
            takes=("seconds", "size"),
            minutes=("seconds", "sum"),
            median_peak_db=("peak_db", "median"),
            **{name: (name, "sum") for name in [*FAULTS, "retakes"]},
        )
        return rows.assign(minutes=rows["minutes"] / 60).astype({"retakes": int})

    @table
    def faulty_takes(self) -> pd.DataFrame:
        faulty = self.takes[self.takes[FAULTS].any(axis=1)].reset_index(drop=True)
        return faulty.filter(["listener", "position", "line", "seconds", "peak_db", *FAULTS])

    def findings(self) -> Iterator[str]:
        totals = self.speakers.sum(numeric_only=True)
        yield (
            f"{count(len(self.speakers), 'speaker')} recorded {count(len(self.takes), 'take')}, "
            f"{number(totals['minutes'], 1)} minutes in all. Of these, {totals['clipped']:,.0f} "
            f"clipped and {totals['silent']:,.0f} stayed silent."
        )

    def methods(self) -> Iterator[str]:
        yield "Each take's peak was measured, to find those that were clipped or silent."

    def sections(self) -> Iterator[Section]:
        height = charts.height_for(len(self.speakers))
        levels = Figure("levels", "The takes' peak levels, by speaker.", self._draw, height)
        yield Section("Takes", [TableBlock(self.speakers, "Takes by speaker.", "speakers"), levels])
        if len(self.faulty_takes):
            caption = "Takes that their speakers kept in spite of a warning."
            yield Section(
                "Faulty takes", [TableBlock(self.faulty_takes, caption, "faulty_takes", 30)]
            )

    def _draw(self, canvas: "Canvas") -> None:
        axes = canvas.subplots()
        charts.boxes(axes, *zip(*self.takes.groupby("listener")["peak_db"], strict=True))
        axes.set_xlabel("Peak (dBFS)")

    def measures(self) -> dict[str, pd.DataFrame]:
        takes = self.takes.assign(name="all takes")
        return {LENGTH: listener_means(takes["name"], takes["listener"], takes["seconds"])}

    def describe(self, measure: str) -> Measure:
        return Measure("the mean length", of="of {}", unit="seconds")


ANALYSIS = Recording
