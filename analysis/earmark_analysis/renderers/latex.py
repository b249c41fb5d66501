"""A table as LaTeX, to \\input into a paper."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from textwrap import wrap

import pandas as pd

from earmark_analysis.document.blocks import Cell, MainTable
from earmark_analysis.renderers.formatting import formatted

ROWS_ON_A_PAGE = 45
#: About how many letters wide a cell of the main table is.
CELL_LETTERS = 15
_ESCAPES = str.maketrans(
    {
        **dict.fromkeys(map(chr, range(32)), " "),
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        # Braces keep these from being read as part of the \\ that ends the row before.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "±": r"$\pm$",
        "–": "--",
        "†": r"$\dagger$",
        "′": "$'$",
        "″": "$''$",
    }
)


def render_latex(rows: pd.DataFrame) -> str:
    columns = formatted(rows)
    long = len(rows) > ROWS_ON_A_PAGE
    environment = "longtable" if long else "tabular"
    cells = zip(*([column.header, *column.cells] for column in columns), strict=True)
    head, *body = (_row(cell.translate(_ESCAPES) for cell in row) for row in cells)
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    lines = [
        rf"% Needs \usepackage{{booktabs{',longtable' * long}}}",
        rf"\begin{{{environment}}}{{{alignment}}}",
        r"\toprule",
        head,
        r"\midrule" + r"\endhead" * long,
        *body,
        r"\bottomrule",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def render_main_table(table: MainTable) -> str:
    """A whole float with its caption. One with many columns spans both of a paper's."""
    lines = [r"\toprule"]
    if table.spans:
        ends = list(accumulate(span for _, span in table.spans))
        lines += [
            _row(rf"\multicolumn{{{n}}}{{c}}{{{_stacked(text, n)}}}" for text, n in table.spans),
            "".join(rf"\cmidrule(lr){{{start + 1}-{end}}}" for start, end in pairwise(ends)),
        ]
    corner, *headers = table.headers
    lines += [_row([corner.translate(_ESCAPES), *map(_stacked, headers)]), r"\midrule"]
    lines += [*(_row(map(_cell, row)) for row in table.rows), r"\bottomrule"]
    environment = "table" if table.narrow and len(headers) <= 2 else "table*"
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            rf"\begin{{{environment}}}",
            rf"\caption{{{table.caption.translate(_ESCAPES)}}}",
            rf"\label{{tab:{table.name}}}",
            r"\centering\small",
            rf"\begin{{tabular}}{{l{'c' * len(headers)}}}",
            *lines,
            r"\end{tabular}",
            rf"\end{{{environment}}}",
            "",
        ]
    )


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _stacked(header: str, span: int = 1) -> str:
    """On as many lines as keep it about as wide as its cells."""
    lines = [line.translate(_ESCAPES) for line in wrap(header, CELL_LETTERS * span)]
    stack = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stack}\end{{tabular}}" if lines[1:] else stack


def _cell(cell: Cell) -> str:
    text = cell.text.translate(_ESCAPES)
    # The marks hang to the right, so that the figures of a column stay in line.
    marks = rf"\rlap{{\textsuperscript{{{cell.marks.translate(_ESCAPES)}}}}}" * bool(cell.marks)
    return (rf"\textbf{{{text}}}" if cell.bold else text) + marks
