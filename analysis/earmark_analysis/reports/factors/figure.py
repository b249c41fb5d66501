"""The interaction plot: lines that are not parallel show that one factor depends on the other."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from earmark_analysis.document import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FEW_LINES, MOST_LINES = 8, len(charts.PALETTE)


def lines_of(cells: pd.DataFrame) -> str:
    """The column whose names get a line each: the systems, unless they are many."""
    systems = cells["system"].nunique()
    return "system" if systems <= max(FEW_LINES, cells["value"].nunique()) else "value"


def draw(cells: pd.DataFrame, label: str, titles: dict[str, str], canvas: "Canvas") -> None:
    """`titles` says what the columns `system` and `value` hold."""
    axes, lines = canvas.subplots(), lines_of(cells)
    across = "value" if lines == "system" else "system"
    names, places = cells[lines].unique(), cells[across].unique()
    # Side by side, so that no interval hides another.
    shifts = (np.arange(len(names)) - (len(names) - 1) / 2) * min(0.05, 0.4 / len(names))
    handles = []
    for name, shift, color in zip(names, shifts, charts.colors(len(names)), strict=True):
        own = cells[cells[lines] == name].set_index(across).reindex(places)
        x = np.arange(len(places)) + shift
        axes.vlines(x, own["ci_low"], own["ci_high"], color=color, linewidth=1)
        handles += axes.plot(x, own["mean"], "o-", color=color, markersize=4, linewidth=1.1)
    charts.name_columns(axes, places)
    axes.set(xlabel=charts.short(titles[across]), ylabel=label, xlim=(-0.5, len(places) - 0.5))
    axes.grid(axis="y")
    if len(names) > 1:
        charts.legend(axes, handles, names, charts.short(titles[lines]))
