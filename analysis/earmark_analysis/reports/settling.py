"""How a result settles as listeners are added, in the order in which they appear."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Figure, Paragraph, Place, Section
from earmark_analysis.document.wording import count, number
from earmark_analysis.paradigms.base import Analysis, Topic, table

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

STEPS = 16
MOST_NAMED = 10


class Settling(Topic):
    def __init__(self, analysis: Analysis[Any]) -> None:
        self.analysis = analysis

    @table
    def settling(self) -> pd.DataFrame | None:
        """The headline measure from the first so many listeners: listeners, name, estimate."""
        answers = self.analysis.answers
        if not any(role.name == "listener" for role in self.analysis.roles):
            return None
        arrival, names = pd.factorize(answers["listener"])
        if len(names) < 3:
            return None
        steps = []
        for size in np.unique(np.linspace(1, len(names), STEPS).round().astype(int)):
            found = self.analysis.on(answers[arrival < size]).estimates()
            step = {"listeners": size, "measure": found.name, "name": found.index}
            steps.append(pd.DataFrame({**step, "estimate": found.to_numpy(float)}))
        rows = pd.concat(steps)
        # The first few listeners may have lacked what the headline measure needs.
        rows = rows[rows["measure"] == found.name].dropna().reset_index(drop=True)
        return rows if rows["listeners"].nunique() > 1 else None

    def sections(self) -> Iterator[Section]:
        if self.settling is None:
            return
        label = self.settling["measure"].iloc[0]
        paths = self.settling.pivot(index="listeners", columns="name", values="estimate")
        paths = paths[paths.iloc[-1].sort_values(ascending=False).index]
        total = int(paths.index[-1])
        half = int(min(paths.index[:-1], key=lambda size: abs(size - total / 2)))
        moves = (paths.iloc[-1] - paths[paths.index == half].iloc[0]).abs()
        text = (
            f"Going from the first {count(half, 'listener')} to all {total:,} moved an estimate by "
            f"{number(moves.mean())} on average, and by {number(moves.max())} at most. The lines "
            "always meet the final result at the right, so judge precision by the intervals."
        )
        caption = f"{label} from the first so many listeners, in the order of their answers."
        figure = Figure("settling", caption, lambda canvas: _draw(canvas, paths, label), 2.8)
        yield Section("How the result settles", [Paragraph(text), figure], Place.APPENDIX)


def _draw(canvas: "Canvas", paths: pd.DataFrame, label: str) -> None:
    axes = canvas.subplots()
    # Among many, name a few spread from the highest to the lowest.
    total = paths.shape[1]
    named = np.linspace(0, total - 1, total if total <= MOST_NAMED else 5).round().astype(int)
    if total > MOST_NAMED:
        rest = paths.iloc[:, np.unique(np.linspace(0, total - 1, 100).astype(int))]
        axes.plot(paths.index, rest.to_numpy(), color="#c5ccd4", linewidth=0.6)
    lines = axes.plot(paths.index, paths.iloc[:, named].to_numpy(), linewidth=1.4)
    charts.legend(axes, lines, paths.columns[named])
    axes.set(xlabel="Listeners", ylabel=label)
    axes.locator_params(axis="x", integer=True)
    axes.grid(axis="y")
