"""A table as LaTeX, to \\input into a paper."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from textwrap import wrap

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from earmark_analysis.document.blocks import Cell, MainTable
from earmark_analysis.renderers.formatting import for_a_page

ROWS_ON_A_PAGE, COLUMNS_ON_A_PAGE = 45, 8
#: About how many letters wide a cell of the main table is, and a header of any other.
CELL_LETTERS, HEADER_LETTERS = 15, 12
#: As many as fit one column of a paper, and its whole page.
COLUMN_LETTERS, PAGE_LETTERS = 42, 85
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
#: A Greek letter that serves as a symbol, as in β-VAE, or a sign. Greek words stay as they are.
_SYMBOLS = re.compile(
    r"(?<![\u0370-\u03ff])[\u0391-\u03a9\u03b1-\u03c9]{1,2}(?![\u0370-\u03ff])|[≤≥≠≈∞]"
)
_BEYOND_LATIN = re.compile(r"[^\x00-\u017f—‘’“”…]")


def for_a_paper(rows: pd.DataFrame, shown: Iterable[str]) -> pd.DataFrame:
    """A table that is too wide for a page keeps the columns `shown`, and the names before them.

    They take that order too, in which each interval stands beside its figure.
    """
    kept = [name for name in shown if name in rows]
    if len(rows.columns) <= COLUMNS_ON_A_PAGE or not kept:
        return rows
    names = rows.iloc[:, : rows.columns.isin(kept).argmax()].select_dtypes(exclude="number")
    return rows[list(dict.fromkeys([*names.columns, *kept]))]


def render_latex(rows: pd.DataFrame) -> str:
    columns = for_a_page(rows)
    long = len(rows) > ROWS_ON_A_PAGE
    environment = "longtable" if long else "tabular"
    body = zip(*(map(_escaped, column.cells) for column in columns), strict=True)
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    lines = [
        rf"\begin{{{environment}}}{{{alignment}}}",
        r"\toprule",
        _row(_stacked(column.header, HEADER_LETTERS) for column in columns),
        r"\midrule" + r"\endhead" * long,
        *map(_row, body),
        r"\bottomrule",
        rf"\end{{{environment}}}",
    ]
    letters = sum(
        max(map(len, [*one.header.split(), *one.cells]), default=0) + 2 for one in columns
    )
    if letters > PAGE_LETTERS:
        size = r"\footnotesize" if letters < 1.3 * PAGE_LETTERS else r"\scriptsize"
        lines = [rf"{{{size}\setlength{{\tabcolsep}}{{3pt}}", *lines, "}"]
    return _file(lines, "booktabs" + ",longtable" * long)


def render_main_table(table: MainTable) -> str:
    """A whole float with its caption. One with many columns spans both of a paper's."""
    lines = [r"\toprule"]
    if table.spans:
        ends = list(accumulate(span for _, span in table.spans))
        lines += [
            _row(
                rf"\multicolumn{{{n}}}{{c}}{{{_stacked(text, n * CELL_LETTERS)}}}"
                for text, n in table.spans
            ),
            "".join(rf"\cmidrule(lr){{{start + 1}-{end}}}" for start, end in pairwise(ends)),
        ]
    corner, *headers = table.headers
    lines += [_row([_escaped(corner), *map(_stacked, headers)]), r"\midrule"]
    lines += [*(_row(map(_cell, row)) for row in table.rows), r"\bottomrule"]
    environment = "table" if table.letters <= COLUMN_LETTERS and len(headers) <= 2 else "table*"
    whole = [
        rf"\begin{{{environment}}}",
        rf"\caption{{{_escaped(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\centering\small",
        rf"\begin{{tabular}}{{l{'c' * len(headers)}}}",
        *lines,
        r"\end{tabular}",
        rf"\end{{{environment}}}",
    ]
    return _file(whole, "booktabs")


def _file(lines: list[str], packages: str) -> str:
    text = "\n".join(lines)
    engine = ", and LuaLaTeX or XeLaTeX with a font that has every letter of the names"
    return (
        rf"% Needs \usepackage{{{packages}}}{engine * bool(_BEYOND_LATIN.search(text))}"
        + f"\n{text}\n"
    )


@lru_cache(4096)
def _escaped(text: str) -> str:
    return _SYMBOLS.sub(lambda symbol: unicode_to_latex(symbol[0]), text.translate(_ESCAPES))


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _stacked(header: str, letters: int = CELL_LETTERS) -> str:
    """On as many lines as keep it about as wide as its cells."""
    lines = [_escaped(line) for line in wrap(header, letters, break_long_words=False)]
    stack = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}c@{{}}}}{stack}\end{{tabular}}" if lines[1:] else stack


def _cell(cell: Cell) -> str:
    text = _escaped(cell.text)
    # The marks hang to the right, so that the figures of a column stay in line.
    marks = rf"\rlap{{\textsuperscript{{{_escaped(cell.marks)}}}}}" * bool(cell.marks)
    return (rf"\textbf{{{text}}}" if cell.bold else text) + marks
