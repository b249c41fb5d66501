"""The interaction plot: lines that are not parallel show that one factor depends on the other."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from earmark_analysis.document import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FEW_LINES, MOST_LINES = 8, len(charts.PALETTE)
#: So many letters of names fit side by side under a plot that is one column wide.
LETTERS_ACROSS = 23
#: In inches.
SHORTEST, TALLEST = 2.6, 6


def lines_of(cells: pd.DataFrame) -> str:
    """The column whose names get a line each: the systems, unless they are many."""
    systems = cells["system"].nunique()
    return "system" if systems <= max(FEW_LINES, cells["value"].nunique()) else "value"


def _other(cells: pd.DataFrame) -> str:
    return "value" if lines_of(cells) == "system" else "system"


def _runs_down(cells: pd.DataFrame) -> bool:
    """Whether the other column's names are too long to stand under the plot."""
    names = cells[_other(cells)].unique()
    return len(names) * max(map(len, names)) > LETTERS_ACROSS


def height(cells: pd.DataFrame) -> float:
    rows = cells[_other(cells)].nunique() * max(1, cells[lines_of(cells)].nunique() / 3)
    return min(max(SHORTEST, charts.height_for(round(rows)) * _runs_down(cells)), TALLEST)


def draw(
    cells: pd.DataFrame,
    systems: Sequence[str],
    label: str,
    titles: dict[str, str],
    canvas: "Canvas",
) -> None:
    """`titles` says what the columns `system` and `value` hold.

    `systems` are all that the analysis has, in order, so that each looks the same in every plot.
    """
    axes, lines = canvas.subplots(), lines_of(cells)
    other, down = _other(cells), _runs_down(cells)
    found = {column: cells[column].unique().tolist() for column in (lines, other)}
    found["system"] = charts.in_order(found["system"], systems)
    names, places = found[lines], found[other]
    styled = systems if lines == "system" and len(systems) <= MOST_LINES else names
    # Side by side, so that no interval hides another.
    step = min(0.18, 0.7 / len(names)) if down else min(0.05, 0.4 / len(names))
    handles = []
    for place, name in enumerate(names):
        own = cells[cells[lines] == name].set_index(other).reindex(places)
        at = np.arange(len(places)) + (place - (len(names) - 1) / 2) * step
        style = charts.line_style(styled.index(name))
        bars = axes.hlines if down else axes.vlines
        bars(at, own["ci_low"], own["ci_high"], color=style["color"], linewidth=1)
        x, y = (own["mean"], at) if down else (at, own["mean"])
        handles += axes.plot(x, y, markersize=4, linewidth=1.1, **style)
    if down:
        charts.name_rows(axes, places)
        axes.set_xlabel(label)
    else:
        charts.name_columns(axes, places)
        axes.set(xlabel=charts.short(titles[other]), ylabel=label, xlim=(-0.5, len(places) - 0.5))
    axes.grid(axis="x" if down else "y")
    if len(names) > 1:
        charts.legend(axes, handles, names, charts.short(titles[lines]))
