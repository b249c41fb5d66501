"""How a table reads on a page: headers in words, and numbers at a sensible precision."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd

from earmark_analysis.document.wording import number

LOWER, UPPER = "Lower 95% limit", "Upper 95% limit"
HEADERS = {
    **{name: name for name in ("n", "p", "t", "r", "x", "y", "d", "df", "df1", "df2")},
    "a_prime": "A′",
    "b_double_prime": "B″",
    "d_prime": "d′",
    "f": "F",
    **dict.fromkeys(("ci_low", "fleiss_low", "alpha_low", "percent_low"), LOWER),
    **dict.fromkeys(("ci_high", "fleiss_high", "alpha_high", "percent_high"), UPPER),
    "p_chance": "p (chance)",
    "p_adjusted": "p (adjusted)",
    "fleiss_kappa": "Fleiss’ kappa",
    "krippendorff_alpha": "Krippendorff’s alpha",
    "cohen_kappa_mean": "Cohen’s kappa, mean",
    "cohen_kappa_sd": "Cohen’s kappa, SD",
    "pearson_r": "Pearson’s r",
}
WORDS = {
    "percent": "%",
    "hz": "(Hz)",
    **{word: word.upper() for word in ("sd", "se", "ci", "eer", "auc", "icc", "mos")},
}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?\+00:00")


@dataclass(frozen=True)
class Column:
    header: str
    numeric: bool
    cells: list[str]
    decimals: int = 0


def formatted(rows: pd.DataFrame) -> list[Column]:
    columns: list[Column] = []
    for name, values in rows.items():
        # An interval follows its estimate, and has its precision.
        follows = name in ("ci_low", "ci_high") and columns and columns[-1].decimals
        columns.append(_column(str(name), values, columns[-1].decimals if follows else 0))
    return columns


def for_a_page(rows: pd.DataFrame) -> list[Column]:
    """With an interval's two limits in one column, and no column that has nothing in it."""
    columns: list[Column] = []
    for column in formatted(rows):
        if column.header == UPPER and columns and columns[-1].header == LOWER:
            limits = zip(columns.pop().cells, column.cells, strict=True)
            cells = [f"{low or '?'} to {high or '?'}" * bool(low or high) for low, high in limits]
            columns.append(Column("95% interval", True, cells))
        else:
            columns.append(column)
    return [column for column in columns if any(column.cells)] or columns


def fit_for_xml(text: str) -> str:
    return _NOT_XML.sub("", text)


def header(name: str) -> str:
    """
    >>> header("percent_correct"), header("p_uncorrected"), header("SF_15")
    ('% correct', 'p uncorrected', 'SF_15')
    """
    if name in HEADERS or not re.fullmatch(r"[a-z0-9_]+", name):
        return HEADERS.get(name, name)
    text = " ".join(WORDS.get(word, word) for word in name.split("_"))
    return text if text.startswith(("p ", "n ")) else text[:1].upper() + text[1:]


def plain_values(values: "pd.Series[Any]") -> list[Any]:
    """Python's own numbers, booleans and text, with None for what is undefined."""
    return [
        None if absent else value
        for value, absent in zip(values.tolist(), values.isna().tolist(), strict=True)
    ]


def _column(name: str, values: "pd.Series[Any]", decimals: int) -> Column:
    cells = plain_values(values)
    present = [cell for cell in cells if cell is not None]
    if not all(isinstance(cell, int | float) and not isinstance(cell, bool) for cell in present):
        show = _moment if name == "when" or name.endswith("_at") else _text
        return Column(header(name), False, [show(cell) for cell in cells])
    is_p = name == "p" or name.startswith("p_") or name.endswith("_p")
    decimals = 3 if is_p else decimals or _decimals(name, present)
    texts = [
        "" if cell is None else "< 0.001" if is_p and cell < 0.001 else number(cell, decimals)
        for cell in cells
    ]
    return Column(header(name), True, texts, 0 if is_p else decimals)


def _decimals(name: str, values: list[float]) -> int:
    if all(isinstance(value, int) for value in values):
        return 0
    if name == "n" or name.startswith(("df", "n_")):
        return 0 if all(float(value).is_integer() for value in values) else 1
    if "percent" in name:
        return 1
    return 3 if max(map(abs, values)) <= 1 else 2


def _moment(cell: object) -> str:
    """
    >>> _moment("2026-03-09T14:05:59+00:00"), _moment("after lunch")
    ('9 Mar 2026, 14:05 UTC', 'after lunch')
    """
    if _MOMENT.fullmatch(text := _text(cell)):
        with suppress(ValueError):
            return f"{datetime.fromisoformat(text):%d %b %Y, %H:%M} UTC".lstrip("0")
    return text


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)
