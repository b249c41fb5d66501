"""Rows at the edges of a table that are no answers: units on top, and totals at the end."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark_analysis.answers.numbers import number_in, numbers_in
from earmark_analysis.answers.sheet import Sheet

MOST_TOTALS = 8
TOTALS = re.compile(
    r"(grand |overall )?(totals?|sum|means?|average|avg|median|sd|std\.?|stdev|standard deviation"
    r"|count|min|max|mos|mean (score|rating)"
    r"|keskiarvo|mittelwert|moyenne|promedio|平均值?|合计)[:.]?",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[][^()\[\]]*[)\]]|-?\d+ ?(-|–|to|\.\.) ?\d+"
    r"|ms|s|sec|seconds|hz|db|%|points|id|name|text|-",
    re.IGNORECASE,
)


def without_stray_rows(sheet: Sheet) -> Sheet:
    """Only the first row and the last few are looked at, so that a clean file pays nothing."""
    if len(sheet.cells) < 3:
        return sheet
    if _gives_units(sheet.cells):
        sheet = _without_row(sheet, 0, "giving units")
    if [text.upper() for text in sheet.cells.iloc[-1] if text] == ["END OF FILE"]:
        sheet = _without_row(sheet, -1, "marking the end of a file")
    for _ in range(min(MOST_TOTALS, len(sheet.cells) - 2)):
        if not (_gives_totals(sheet.cells) or _gives_means(sheet.cells)):
            break
        sheet = _without_row(sheet, -1, "of totals")
    return sheet


def _without_row(sheet: Sheet, place: int, reason: str) -> Sheet:
    index = sheet.cells.index
    return sheet.without(pd.Series(index == index[place], index), reason)


def _is_figure(text: str) -> bool:
    return text == "#DIV/0!" or number_in(text.removesuffix("%")) is not None


def _gives_units(cells: pd.DataFrame) -> bool:
    """Every cell looks like a unit, and one stands above a number."""
    pairs = [(top, below) for top, below in zip(cells.iloc[0], cells.iloc[1], strict=True) if top]
    return all(_UNIT.fullmatch(top) for top, _ in pairs) and any(
        _is_figure(below) for _, below in pairs
    )


def _gives_totals(cells: pd.DataFrame) -> bool:
    """The last row begins with a word such as Mean, which no other row has, and goes on in numbers.

    A system may be called "average", but its rows name a listener too.
    """
    (column, word), *rest = [*((c, text) for c, text in cells.iloc[-1].items() if text), ("", "")]
    return bool(
        TOTALS.fullmatch(word)
        # Max is a listener's name more often than it is the only total.
        and (word.casefold() != "max" or TOTALS.fullmatch(cells[column].iloc[-2]))
        and all(_is_figure(text) for _, text in rest if text)
        and (cells[column] == word).sum() == 1
    )


def _gives_means(cells: pd.DataFrame) -> bool:
    """The last row has fractions under several columns of whole numbers, whatever it is called."""
    last = numbers_in(cells.iloc[-1].tolist())
    if (last % 0.5 > 0).sum() < 2 or len(cells) < 5:
        return False
    above = cells.iloc[: max(3, min(100, len(cells) - MOST_TOTALS))].to_numpy(object)
    numbers = numbers_in(above.ravel().tolist()).reshape(above.shape)
    whole = ~(numbers % 1 > 0).any(axis=0) & ~np.isnan(numbers).all(axis=0) & ~np.isnan(last)
    return bool((last[whole] % 0.5 > 0).sum() > 1) and looks_computed(last[whole])


def looks_computed(numbers: NDArray[np.float64]) -> bool:
    """People give whole and half points."""
    return bool((numbers % 0.5 > 0).mean() >= 0.5)


def without_total_listeners(sheet: Sheet) -> Sheet:
    """A long table may end with a row for each system, whose listener is "Mean"."""
    if "listener" not in sheet.cells:
        return sheet
    names = sheet.cells["listener"]
    # A short word may be somebody's initials.
    totals = [
        name for name in pd.unique(np.asarray(names)) if len(name) > 3 and TOTALS.fullmatch(name)
    ]
    return sheet.without(names.isin(totals), "of totals") if totals else sheet
