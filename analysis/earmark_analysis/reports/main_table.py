"""The table and the figure of page one: systems by measures, across a study's parts and groups."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Cell, Figure, MainTable, Result
from earmark_analysis.document.wording import joined, number
from earmark_analysis.paradigms.base import Analysis
from earmark_analysis.paradigms.headline import Headline
from earmark_analysis.paradigms.measure import OVERALL
from earmark_analysis.reports.parts import PartAnalysis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas
    from matplotlib.lines import Line2D

#: As many as fit across a page. Further ones go into another table.
MOST_COLUMNS = 6
MOST_PANELS, MOST_GROUPS = 3, len(charts.SHAPES)
#: With more dots than this, each group gets a panel of its own.
MOST_DOTS = 50
#: In inches: what page one has left under the findings.
TALLEST = 5.6
FIGURES = ["estimate", "ci_low", "ci_high"]
#: For ±, an interval's shorter side is at least this share of its longer one.
EVEN_ENOUGH = 0.8
UNLIKE_BEST, SIGNIFICANT = "*", "†"


@dataclass(frozen=True, eq=False)
class Column:
    part: PartAnalysis
    keys: dict[str, str]
    headline: Headline
    title: str

    @property
    def names(self) -> list[str]:
        return self.headline.rows["name"].tolist()

    @property
    def group(self) -> str:
        return self.keys.get("group", "")

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return _cells(self)

    @property
    def width(self) -> float:
        """Limits take more room than ±."""
        return 1.5 if any("[" in cell.text for cell in self.cells.values()) else 1


#: The columns of one measure: one for each group.
Measure = list[Column]


def measures_of(parts: Sequence[PartAnalysis]) -> list[Measure]:
    found: dict[str, Measure] = {}
    for part in parts:
        for piece in part.claiming:
            if not isinstance(piece.topic, Analysis):
                continue
            keys = dict(piece.keys)
            about = [part.context.name * (len(parts) > 1), keys.get("scale", "")]
            if "round" in keys and not part.context.heats:
                about.append(f"round {keys['round']}")
            for headline in piece.topic.headlines():
                title = ": ".join(filter(None, [", ".join(filter(None, about)), headline.label]))
                if headline.rows["estimate"].notna().any():
                    found.setdefault(title, []).append(Column(part, keys, headline, title))
    return list(found.values())


def main_tables(measures: Sequence[Measure]) -> Iterator[MainTable]:
    """Measures share a table where they share names."""
    tables: list[list[Column]] = []
    for columns in _kept_together(measures):
        if (table := next((one for one in tables if _fits(columns, one)), None)) is None:
            tables.append(table := [])
        table += columns
    for place, columns in enumerate(tables, 1):
        yield _table("main" + f"-{place}" * (place > 1), columns)


def _kept_together(measures: Sequence[Measure]) -> Iterator[list[Column]]:
    """All of a part's scales if they fit across a page, or else as much of a measure as does."""
    for _, same_part in groupby(measures, lambda measure: measure[0].part.context.name):
        own = list(same_part)
        columns = [column for measure in own for column in measure]
        if "scale" in columns[0].keys and sum(one.width for one in columns) <= MOST_COLUMNS:
            yield columns
            continue
        for measure in own:
            most = int(MOST_COLUMNS / max(column.width for column in measure))
            yield from (measure[start : start + most] for start in range(0, len(measure), most))


def _fits(columns: list[Column], table: list[Column]) -> bool:
    has_room = sum(column.width for column in table + columns) <= MOST_COLUMNS
    return has_room and not set(_names(table)).isdisjoint(_names(columns))


def _names(columns: Sequence[Column]) -> list[str]:
    names = list(dict.fromkeys(name for column in columns for name in column.names))
    order = [name for column in columns for name in column.part.context.given_names]
    return charts.in_order(names, order)


def _table(name: str, columns: list[Column]) -> MainTable:
    cells = [column.cells for column in columns]
    rows = [[Cell(one), *(own.get(one, Cell("–")) for own in cells)] for one in _names(columns)]
    corner, titles = columns[0].headline.kind.capitalize(), [column.title for column in columns]
    caption = " ".join(_caption(columns))
    if not any(column.group for column in columns):
        return MainTable(name, caption, [], [corner, *titles], rows)
    spans = [(title, len(list(same))) for title, same in groupby(["", *titles])]
    return MainTable(name, caption, spans, [corner, *(column.group for column in columns)], rows)


def _cells(column: Column) -> dict[str, Cell]:
    headline, context, cells = column.headline, column.part.context, {}
    keys = column.keys | ({"group": context.as_given(column.group)} if column.group else {})
    best, unlike, significant = headline.best, headline.unlike_best, headline.significant
    for name, value, low, high in headline.rows[["name", *FIGURES]].to_numpy():
        if np.isnan(value):
            continue
        text = number(value, headline.decimals) + _interval(value, low, high, headline.decimals)
        marks = UNLIKE_BEST * (name in unlike) + SIGNIFICANT * (name in significant)
        result = Result(context.name, context.as_given(name), keys)
        cells[name] = Cell(text, name in best, marks, result)
    return cells


def _interval(value: float, low: float, high: float, decimals: int) -> str:
    """The limits, unless one figure can stand for both sides.

    >>> _interval(4.33, 4.21, 4.44, 2), _interval(79.2, 39.1, 95.8, 1), _interval(60, 15, 100, 0)
    (' ± 0.12', ' [39.1, 95.8]', ' [15, 100]')
    """
    if not np.isfinite(high - low):
        return ""
    shorter, longer = sorted([value - low, high - value])
    overshoots = value - longer < 0 <= low or high <= 100 < value + longer
    if overshoots or shorter < EVEN_ENOUGH * longer:
        return f" [{number(low, decimals)}, {number(high, decimals)}]"
    return f" ± {number(longer, decimals)}"


def _has_intervals(columns: Iterable[Column]) -> bool:
    return any(column.headline.rows["ci_low"].notna().any() for column in columns)


def _caption(columns: list[Column]) -> Iterator[str]:
    headlines = [column.headline for column in columns]
    by_group = " and group of listeners" * any(column.group for column in columns)
    intervals = ", with 95% intervals" * _has_intervals(columns)
    yield f"Results by {headlines[0].kind}{by_group}{intervals}."
    texts = [cell.text for column in columns for cell in column.cells.values()]
    if any("±" in text for text in texts) and any("[" in text for text in texts):
        yield "A lopsided interval has its limits in brackets."
    if ranked := [one for one in headlines if one.best]:
        aside = dict.fromkeys(
            name
            for one in ranked
            for name in one.rows["name"]
            if name not in (*one.merit.index, OVERALL)
        )
        best = "The best" if len(ranked) == len(headlines) else "Where a column has a best, it"
        yield f"{best} is in bold{f', leaving aside {joined(aside)}' * bool(aside)}."
        if any(map(_best_is_adjusted, ranked)):
            yield "It is the best after allowing for who heard what, as the tests do."
    yield from _marks(headlines)


def _marks(headlines: list[Headline]) -> Iterator[str]:
    tested = [one for one in headlines if one.best and one.pairs is not None]
    if any(one.unlike_best for one in tested):
        yield (
            f"{UNLIKE_BEST} marks a significant difference from the best (p < 0.05, corrected "
            "over all pairs)."
        )
    elif any(one.pairs is not None and one.pairs["p_adjusted"].count() for one in tested):
        yield "None differs significantly from the best, once p is corrected over all pairs."
    if against := dict.fromkeys(one.against for one in headlines if one.significant):
        yield (
            f"{SIGNIFICANT} marks a significant difference from {' or '.join(against)} (p < 0.05, "
            "corrected)."
        )


def _best_is_adjusted(headline: Headline) -> bool:
    printed = headline.rows.set_index("name")["estimate"].reindex(headline.merit.index)
    return bool(printed.min() < printed[headline.best[0]] < printed.max())


def leaders(measure: Measure) -> Iterator[str]:
    """A sentence on which came first in each group."""
    where: dict[str, list[str]] = {}
    for column in measure:
        if best := column.headline.best:
            where.setdefault(joined(best, 3), []).append(column.group)
    firsts = [
        f"{name} in {'every group' if len(groups) == len(measure) else joined(groups)}"
        for name, groups in where.items()
    ]
    if 0 < len(firsts) <= MOST_COLUMNS:
        yield f"{measure[0].title}: the best was {'; '.join(firsts)}."


def main_figure(measures: Sequence[Measure]) -> Figure | None:
    shown = [one for one in measures if len(one) <= MOST_GROUPS][:MOST_PANELS]
    if not shown:
        return None
    most = max(len(_names(one)) for one in shown)
    groups = max(map(len, shown))
    # Page one must hold the table too, which grows by the same rows.
    room = max(1.2 + 0.1 * most, min(1.6 + 0.1 * most + 0.1 * groups, 3))
    height = min(charts.height_for(most) + 0.03 * most * (groups - 1), room, TALLEST)
    subject = shown[0][0].title if len(shown) == 1 else "The main results"
    caption = subject + ", with 95% intervals" * any(map(_has_intervals, shown)) + "."
    return Figure("main", caption, partial(_draw, shown), height, both_widths=True)


def _draw(measures: list[Measure], canvas: "Canvas") -> None:
    first, *others = measures
    if not others and len(first) > 1 and sum(len(one.names) for one in first) > MOST_DOTS:
        _draw_groups_apart(first, canvas)
        return
    if canvas.get_figwidth() < charts.PAGE_WIDTH and len(measures) > 1:
        heights = [charts.height_for(len(_names(one))) for one in measures]
        panels = canvas.subplots(len(measures), squeeze=False, height_ratios=heights)[:, 0]
        canvas.set_figheight(min(charts.PAGE_HEIGHT, sum(heights)))
    else:
        panels = canvas.subplots(1, len(measures), squeeze=False)[0]
    groups = list(dict.fromkeys(column.group for one in measures for column in one if column.group))
    dots: dict[str, Line2D] = {}
    for axes, measure in zip(panels, measures, strict=True):
        dots |= _panel(axes, measure, groups)
    if groups:
        names = [charts.short(name) for name in groups]
        canvas.legend([dots[name] for name in groups], names, loc="outside upper right", ncols=4)


def _draw_groups_apart(measure: Measure, canvas: "Canvas") -> None:
    names = _names(measure)
    panels = canvas.subplots(1, len(measure), sharex=True, sharey=True)
    for axes, column in zip(panels, measure, strict=True):
        rows = column.headline.rows.set_index("name").reindex(names)
        charts.intervals(axes, names, *(rows[one] for one in FIGURES))
        axes.set_title(charts.short(column.group, 12))
    canvas.supxlabel(measure[0].title, size="medium")


def _panel(axes: "Axes", measure: Measure, groups: list[str]) -> "dict[str, Line2D]":
    names, dots = pd.Index(_names(measure)), {}
    for place, column in enumerate(measure):
        style = charts.line_style(groups.index(column.group) if column.group else 0)
        color, shape = style["color"], style["marker"]
        rows, shift = column.headline.rows, 0.7 * (place + 0.5) / len(measure) - 0.35
        down = names.get_indexer(pd.Index(rows["name"])) + shift
        axes.hlines(down, rows["ci_low"], rows["ci_high"], color=color, linewidth=1.2)
        dots[column.group] = axes.plot(rows["estimate"], down, shape, color=color, ms=3.5)[0]
    charts.name_rows(axes, names)
    about = measure[0].title.removesuffix(measure[0].headline.label).removesuffix(": ")
    axes.set(title=charts.short(about), xlabel=charts.short(measure[0].headline.label, 40))
    axes.grid(axis="x")
    return dots
