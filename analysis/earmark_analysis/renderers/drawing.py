"""Draw a figure as SVG with real text, as wide as a page or as a column of a paper."""

import io
import threading
import warnings
from textwrap import fill
from typing import Any

import matplotlib.style
from cycler import cycler
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FixedLocator

from earmark_analysis.document.blocks import Figure
from earmark_analysis.document.charts import (
    COLUMN_WIDTH,
    FAINT,
    INK,
    MUTED,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    PALETTE,
)
from earmark_analysis.renderers.fonts import BUNDLED, Fonts
from earmark_analysis.renderers.formatting import fit_for_xml

STYLE: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.formatter.useoffset": False,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "font.size": 8.5,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "earmark",  # The same figure gives the same file.
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a name is not the start of a formula.
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
}
#: In points, in a column: the size of text, and the most room that names down the side may take.
NARROW_TEXT, NARROW_NAMES = 7.5, 120
#: A letter's usual width, as a share of its size.
EM = 0.6
# Matplotlib's settings and font cache belong to the process, and reports are written in threads.
_ONE_AT_A_TIME = threading.Lock()


def draw_svg(figure: Figure, fonts: Fonts, *, narrow: bool = False) -> str:
    # The last is for a browser that has none of the others.
    style = {**STYLE, "font.family": [*fonts.families, "sans-serif"]}
    style |= {"font.sans-serif": [BUNDLED, "Verdana", "Arial"]}
    if narrow:
        style |= dict.fromkeys(["font.size", "legend.fontsize", "axes.titlesize"], NARROW_TEXT)
    size = COLUMN_WIDTH if narrow else PAGE_WIDTH, min(figure.height, PAGE_HEIGHT)
    svg = io.StringIO()
    with _ONE_AT_A_TIME, matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The report says so itself.
        canvas = Canvas(size, dpi=72)
        backend = FigureCanvasSVG(canvas)
        canvas.set_layout_engine("constrained")
        figure.draw(canvas)
        if narrow:
            warnings.filterwarnings("ignore", "constrained_layout not applied")
            _fit_column(canvas)
        _pin_empty_labels(canvas)
        # Unlike savefig, this does not draw everything a second time to find the layout.
        backend.print_svg(svg, metadata={"Date": None})  # type: ignore[no-untyped-call]
    return fit_for_xml(svg.getvalue())


def _pin_empty_labels(canvas: Canvas) -> None:
    """Matplotlib would measure every name along an axis three more times to place them."""
    for axis in (one for axes in canvas.axes for one in (axes.xaxis, axes.yaxis)):
        if not axis.get_label_text():
            axis.set_label_coords(0.5, 0.5)


def _fit_column(canvas: Canvas) -> None:
    """Leave the data the width: names get smaller, and legends go underneath."""
    for axes in canvas.axes:
        if isinstance(axes.yaxis.get_major_locator(), FixedLocator) and (
            names := axes.get_yticklabels()
        ):
            longest = max(1, *(len(line) for name in names for line in name.get_text().split("\n")))
            size = min(float(names[0].get_fontsize()), NARROW_TEXT, NARROW_NAMES / EM / longest)
            size = min(size, 62 * canvas.get_figheight() / len(names))
            axes.tick_params(axis="y", labelsize=size)
        for second_scale in axes.child_axes:
            second_scale.tick_params(labelsize=5)
        if grid := axes.get_gridspec():
            axes.set_xlabel(fill(axes.get_xlabel(), max(14, 36 // grid.ncols)))
    legends = [*canvas.legends, *filter(None, (axes.get_legend() for axes in canvas.axes))]
    if len(legends) != 1:
        return
    (legend,) = legends
    labels = [text.get_text() for text in legend.get_texts()]
    room = 72 * COLUMN_WIDTH / NARROW_TEXT
    across = max(1, int(room / (EM * max(map(len, labels), default=0) + 3.6)))
    title = legend.get_title().get_text()
    legend.remove()
    canvas.legend(
        [handle for handle in legend.legend_handles if handle],
        labels,
        title=title or None,
        loc="outside lower center",
        ncols=across,
        columnspacing=1,
        handletextpad=0.5,
    )
    lines = -(-len(labels) // across) + bool(title)
    canvas.set_figheight(min(PAGE_HEIGHT, canvas.get_figheight() + 0.15 * lines))
