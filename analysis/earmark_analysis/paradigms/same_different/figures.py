"""The figures of a same-different report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from earmark_analysis.document import charts

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

BOXES = "Boxes show the median and quartiles, whiskers 1.5 interquartile ranges, circles the rest."
#: For each measure: its label, the value that means chance or no bias, and its highest value.
SCALES = {
    "percent_correct": ("Percent correct", 50, 100),
    "a_prime": ("Sensitivity, A′", 0.5, 1),
    "b_double_prime": ("Bias, B″", 0, 1),
}
SHAPES = "os^Dv"


def box_plots(listeners: pd.DataFrame, by: str, measures: Sequence[str], canvas: "Canvas") -> None:
    cells = dict(iter(listeners.groupby(by, sort=False)))
    for place, measure in enumerate(measures):
        axes = canvas.add_subplot(1, len(measures), place + 1)
        label, neutral, highest = SCALES[measure]
        charts.boxes(axes, cells, [rows[measure] for rows in cells.values()])
        axes.axvline(neutral, color=charts.MUTED, linewidth=0.8, linestyle="--", zorder=1)
        lowest = min(listeners[measure].fillna(neutral).min(), neutral or -1)
        margin = 0.03 * (highest - lowest)
        axes.set(xlabel=label, xlim=(lowest - margin, highest + margin))
        if place:
            axes.set_yticks([])


def roc_curves(points: pd.DataFrame, canvas: "Canvas") -> None:
    axes = canvas.subplots()
    axes.plot([0, 1], [0, 1], color=charts.MUTED, linewidth=0.6, linestyle=":")
    lines, names = [], []
    for name, rows in points.groupby("condition", sort=False):
        lines += axes.plot(rows["false_alarm_rate"], rows["hit_rate"], "o-", ms=3, lw=1.2)
        names.append(f"{name} ({rows['auc'].iloc[0]:.3f})")
    axes.set(xlabel="False-alarm rate", ylabel="Hit rate", aspect=1)
    axes.grid()
    charts.legend(axes, lines, names)


def speakers_beside_ratings(rows: pd.DataFrame, canvas: "Canvas") -> None:
    left, right = canvas.subplots(1, 2, width_ratios=[3, 2])
    ratings = rows.groupby("speaker")["mos"].first().sort_values(ascending=False)
    conditions = rows["condition"].unique()[: len(charts.PALETTE)]
    correct = rows.pivot(index="speaker", columns="condition", values="percent_correct")
    places = np.arange(len(ratings))
    dots = [
        left.plot(correct[name].reindex(ratings.index), places, SHAPES[i % len(SHAPES)], ms=4)[0]
        for i, name in enumerate(conditions)
    ]
    right.plot(ratings, places, "o", color=charts.INK, markersize=4)
    for axes, label in ((left, "Percent correct"), (right, "Mean rating")):
        charts.name_rows(axes, ratings.index)
        axes.set_xlabel(label)
        axes.grid()
    right.tick_params(labelleft=False)
    canvas.legend(dots, list(map(charts.short, conditions)), loc="outside upper left", ncols=5)


def similarity_to_target(rows: pd.DataFrame, target: str, canvas: "Canvas") -> None:
    axes = canvas.subplots()
    charts.intervals(axes, rows["name"], rows["percent_same"], rows["ci_low"], rows["ci_high"])
    axes.set(xlabel=f"Percent “same” as {charts.short(target)}", xlim=(-2, 102))


def similarity_matrix(cells: pd.DataFrame, canvas: "Canvas") -> None:
    charts.heat_map(canvas.subplots(), cells, "Percent “same”")


def similarity_map(
    points: pd.DataFrame, shades: "pd.Series[str] | None", joined: Sequence[str], canvas: "Canvas"
) -> None:
    axes = canvas.subplots()
    kinds = points["name"].map(shades if shades is not None else {}).astype(object).fillna("")
    sets = dict(iter(points.groupby(kinds)))
    # Points of no kind come first, and stay gray beside those that have one.
    fills = [charts.MUTED] * ("" in sets and len(sets) > 1) + charts.colors(len(sets))
    dots = [
        axes.plot(rows["x"], rows["y"], SHAPES[i % len(SHAPES)], color=fills[i], markersize=5)[0]
        for i, rows in enumerate(sets.values())
    ]
    # Where circles lie many deep, each is fainter, so that the points still stand out.
    depth = np.pi * (points["radius"] ** 2).sum() / np.ptp(points[["x", "y"]].to_numpy()) ** 2
    alpha = min(0.12, 0.25 / max(depth, 1))
    turn = np.exp(np.linspace(0, 2j * np.pi, 60))
    for rows, dot in zip(sets.values(), dots, strict=True):
        for x, y, radius in rows[["x", "y", "radius"]].to_numpy():
            circle = (x + radius * turn.real, y + radius * turn.imag)
            axes.fill(*circle, color=dot.get_color(), alpha=alpha, linewidth=0.5)
    # One wide circle would shrink the map, so the points alone set the limits.
    axes.ignore_existing_data_limits = True
    axes.update_datalim(points[["x", "y"]].to_numpy())
    if shades is not None:
        charts.legend(axes, dots, [kind or "none" for kind in sets], title=str(shades.name))
    _finish_map(axes, points, joined)


def map_by_score(
    points: pd.DataFrame,
    scores: "pd.Series[float]",
    target: str,
    joined: Sequence[str],
    canvas: "Canvas",
) -> None:
    axes = canvas.subplots()
    shades: dict[str, Any] = {
        "c": points["name"].map(scores),
        "cmap": "Blues",
        "vmin": 0,
        "vmax": 100,
    }
    outline: dict[str, Any] = {"edgecolors": charts.INK, "linewidths": 0.5, "plotnonfinite": True}
    dots = axes.scatter(points["x"], points["y"], s=28, zorder=3, **shades, **outline)
    canvas.colorbar(dots, ax=axes, label=f"Percent “same” as {charts.short(target)}", shrink=0.7)
    _finish_map(axes, points, joined)


def _finish_map(axes: "Axes", points: pd.DataFrame, joined: Sequence[str]) -> None:
    chosen = points.set_index("name")[["x", "y"]].reindex(list(joined)).dropna()
    loop = chosen.iloc[[*range(len(chosen)), *[0] * (len(chosen) > 2)]]
    axes.plot(loop["x"], loop["y"], ":", color=charts.INK, linewidth=1, zorder=1)
    axes.set(xlabel="Dimension 1", ylabel="Dimension 2")
    if (canvas := axes.get_figure(root=True)) and canvas.get_figwidth() < charts.PAGE_WIDTH:
        canvas.set_figheight(min(canvas.get_figheight(), charts.COLUMN_WIDTH))
    axes.margins(0.15)
    axes.set_aspect(1, adjustable="datalim")
    charts.label_points(axes, points["name"], points["x"], points["y"])
