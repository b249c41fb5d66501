"""Figures that paradigms share. Each draws on given axes, with names down the side.

Names go down the side because they stay readable there, however long and however many.
"""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

INK, MUTED, FAINT, ACCENT, TINT = "#1f2933", "#6b7785", "#e1e5ea", "#1f6f9f", "#d3e5f0"
#: Ordered so that the first few differ for color-blind readers too.
PALETTE = (
    *(ACCENT, "#e08a1e", "#2f9e77", "#c8553d", "#8a6bbe", "#6cb4e0", "#d9c23a", "#cc79a7"),
    *("#7a5c3e", "#8c96a0", "#14425f", "#f2c08a", "#9bd4b5", "#7d2a1b", "#c9b8e8", "#5c7a1e"),
)
#: In inches. A column is 8 cm, which fits the templates of Interspeech and of the IEEE.
PAGE_WIDTH, COLUMN_WIDTH, PAGE_HEIGHT = 6.7, 3.15, 9.0
#: What tells lines, points and areas apart in gray, where their colors do not.
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)), (0, (8, 2)), (0, (2, 2.5)))
SHAPES = "os^DvPX*"
HATCHES = ("", "", "////", "....", "\\\\\\\\", "xxxx", "||||", "----", "++++")
_ORDER: ContextVar[Sequence[str]] = ContextVar("order", default=())


def ranks(names: Iterable[object], order: Sequence[str]) -> list[int]:
    """Each name's place in `order`. Others come after, but a row for them all stays on top."""
    places: dict[object, int] = {name: n for n, name in enumerate(dict.fromkeys(order))}
    if order:
        places.setdefault("overall", -1)
    return [places.get(name, len(order)) for name in names]


def in_order(names: Sequence[str], order: Sequence[str]) -> list[str]:
    return sorted(names, key=dict(zip(names, ranks(names, order), strict=True)).__getitem__)


def draw_in_order(
    draw: Callable[["Canvas"], object], order: Sequence[str], canvas: "Canvas"
) -> None:
    """Meanwhile `intervals`, `boxes` and `stacked_bars` put their names in this order."""
    token = _ORDER.set(order)
    try:
        draw(canvas)
    finally:
        _ORDER.reset(token)


def _from_the_top(names: Sequence[object]) -> list[int]:
    return sorted(range(len(names)), key=ranks(names, _ORDER.get()).__getitem__)


def height_for(rows: int) -> float:
    """The height in inches of a figure with this many names down its side."""
    return min(PAGE_HEIGHT, 0.9 + 0.26 * min(rows, 10) + 0.11 * max(rows - 10, 0))


def colors(count: int) -> list[str]:
    return [PALETTE[i % len(PALETTE)] for i in range(count)]


def line_style(place: int) -> dict[str, Any]:
    """The color, dashes and shape of one among several lines."""
    options: dict[str, Sequence[Any]] = {"color": PALETTE, "linestyle": DASHES, "marker": SHAPES}
    return {key: own[place % len(own)] for key, own in options.items()}


def short(name: object, longest: int = 34) -> str:
    """A name on one line, without its middle if it is long: names often differ at the end."""
    text = " ".join(str(name).split())
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[1 - half :]}"


def name_rows(axes: "Axes", names: Iterable[object]) -> None:
    """Put `names` at y = 0, 1, 2, ... from the top. Past a page's worth, only some are shown."""
    places, labels, size = _ticks(names, most=100)
    axes.set_yticks(places, labels[:: places.step], fontsize=size)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def name_columns(axes: "Axes", names: Iterable[object]) -> None:
    places, labels, size = _ticks(names, most=70)
    upright = len(labels) * max(map(len, labels), default=0) > 50 * (
        axes.figure.bbox.width / axes.figure.dpi / PAGE_WIDTH
    )
    axes.set_xticks(places, labels[:: places.step], fontsize=size, rotation=90 * upright)
    axes.tick_params(axis="x", length=0)


def _ticks(names: Iterable[object], most: int) -> tuple[range, list[str], float]:
    names = list(names)
    # Among many names, one long one would squeeze all the others.
    labels = [short(name, 20 if len(names) > 30 else 34) for name in names]
    if len(set(labels)) < len(labels):
        labels = [short(name, 60) for name in names]
    places = range(0, len(labels), max(1, -(-len(labels) // most)))
    return places, labels, float(np.interp(len(places), [20, 40, 70], [8.5, 7, 5]))


def legend(axes: "Axes", handles: Sequence[Any], names: Iterable[object], title: str = "") -> None:
    """A legend to the right of the axes, where it hides nothing."""
    labels = [short(name) for name in names]
    tell_apart(handles)
    axes.legend(
        handles,
        labels,
        title=title or None,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        alignment="left",
        ncols=1 + len(labels) // 25,
    )


def tell_apart(handles: Sequence[Any]) -> None:
    """Give lines that differ only in color dashes of their own, and such points shapes."""
    lines = [handle for handle in handles if hasattr(handle, "get_marker")]
    if len({(line.get_linestyle(), line.get_marker()) for line in lines}) != 1:
        return
    for place, line in enumerate(lines):
        if line.get_linestyle() == "-":
            line.set_linestyle(DASHES[place % len(DASHES)])
        if line.get_marker() == "o":
            line.set_marker(SHAPES[place % len(SHAPES)])


def intervals(
    axes: "Axes", names: Iterable[object], middle: ArrayLike, low: ArrayLike, high: ArrayLike
) -> None:
    """A dot and its interval for each name. A NaN is left out."""
    names = list(names)
    order = _from_the_top(names)
    rows = np.argsort(order)
    axes.hlines(rows, low, high, color=ACCENT, linewidth=1.4)
    axes.plot(middle, rows, "o", color=ACCENT, markersize=4)
    name_rows(axes, [names[row] for row in order])
    axes.grid(axis="both")


def boxes(axes: "Axes", names: Iterable[object], samples: Iterable[ArrayLike]) -> None:
    """Median, quartiles, whiskers to 1.5 interquartile ranges, and circles beyond them."""
    values = [np.asarray(sample, dtype=float) for sample in samples]
    names = list(names)
    order = _from_the_top(names)
    axes.boxplot(
        [sample[np.isfinite(sample)] for sample in values],
        positions=np.argsort(order),
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        manage_ticks=False,
        showcaps=False,
        boxprops={"facecolor": TINT, "edgecolor": ACCENT, "linewidth": 0.8},
        medianprops={"color": INK, "linewidth": 1.6, "solid_capstyle": "butt"},
        whiskerprops={"color": ACCENT, "linewidth": 0.8},
        flierprops={"markersize": 3, "markeredgecolor": MUTED, "markeredgewidth": 0.6},
    )
    name_rows(axes, [names[row] for row in order])
    axes.grid(axis="x")


def stacked_bars(axes: "Axes", shares: pd.DataFrame, fills: Sequence[Any] = ()) -> None:
    """A bar for each row of `shares`, with a segment for each column, and their legend."""
    from matplotlib.collections import PolyCollection

    shares = shares.iloc[_from_the_top(list(shares.index))]
    ends = np.pad(shares.fillna(0).to_numpy(float).cumsum(axis=1), ((0, 0), (1, 0)))
    handles = []
    for i, fill in enumerate(fills or colors(shares.shape[1])):
        segments = [
            [(left, y - 0.4), (right, y - 0.4), (right, y + 0.4), (left, y + 0.4)]
            for y, (left, right) in enumerate(ends[:, i : i + 2])
        ]
        # Fills that are given run from light to dark, and so need no pattern.
        hatch = None if fills else HATCHES[i % len(HATCHES)] or None
        bars = PolyCollection(segments, facecolor=fill, edgecolor="white", lw=0.4, hatch=hatch)
        handles.append(axes.add_collection(bars))
    axes.set_xlim(0, ends.max() or 1)
    name_rows(axes, shares.index)
    legend(axes, handles, shares.columns)


def heat_map(
    axes: "Axes", cells: pd.DataFrame, label: str, low: float = 0, high: float = 100
) -> None:
    """Shade `cells` from `low` to `high`, with whole numbers in them where there is room."""
    values = cells.to_numpy(float)
    mesh = axes.pcolormesh(
        np.arange(values.shape[1] + 1) - 0.5,
        np.arange(values.shape[0] + 1) - 0.5,
        values,
        cmap="Blues",
        vmin=low,
        vmax=high,
        rasterized=values.size > 10_000,
    )
    if max(values.shape) <= 20:
        for y, x in np.argwhere(np.isfinite(values)):
            ink = "white" if values[y, x] > low + 0.6 * (high - low) else INK
            axes.text(
                x, y, f"{values[y, x]:.0f}", color=ink, size=7, ha="center", va="center"
            ).set_in_layout(False)
    name_rows(axes, cells.index)
    name_columns(axes, cells.columns)
    axes.spines[:].set_visible(False)
    axes.figure.colorbar(mesh, ax=axes, label=label, shrink=0.7, aspect=25)


def label_points(axes: "Axes", names: Iterable[object], x: ArrayLike, y: ArrayLike) -> None:
    """Name each point where it covers least, once the limits are set. "" is none."""
    labels = [short(name) for name in names]
    size = 8 if sum(map(bool, labels)) <= 25 else 6
    points = np.column_stack([x, y]).astype(float)
    axes.autoscale_view()
    axes.apply_aspect()
    spots = axes.transData.transform(points) * 72 / axes.figure.dpi
    centers, halves = spots, np.full_like(spots, 3)
    sides = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
    for label, point, spot in zip(labels, points, spots, strict=True):
        if not label:
            continue
        ems = sum(1 if letter >= "\u2e80" else 0.62 for letter in label)
        half = np.array([ems, 1.1]) * size / 2
        gaps = np.concatenate([sides * gap for gap in (3.5, 12, 22)])
        offsets = gaps + np.sign(gaps) * half
        overlap = half + halves - np.abs((spot + offsets)[:, None] - centers)
        best = int(overlap.clip(min=0).prod(axis=2).sum(axis=1).argmin())
        leader = {"arrowstyle": "-", "color": MUTED, "linewidth": 0.4, "shrinkA": 0, "shrinkB": 2}
        axes.annotate(
            label,
            tuple(point),
            tuple(offsets[best]),
            textcoords="offset points",
            ha="center",
            va="center",
            size=size,
            bbox={"pad": 0, "visible": False},
            arrowprops=leader if best >= len(sides) else None,
        )
        centers, halves = np.vstack([centers, spot + offsets[best]]), np.vstack([halves, half])
