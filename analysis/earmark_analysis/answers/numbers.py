"""Read numbers as people type them, and refuse those that could mean two things."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark_analysis.answers.sheet import Origin

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
#: A minus sign, and the full-width marks that Chinese and Japanese keyboards give.
_TYPED = str.maketrans("−－．", "--.")
_THOUSANDS = r"[-+−]?[1-9]\d{0,2}%s\d{3}"


def parse_numbers(cells: "pd.Series[Any]", origin: Origin) -> "pd.Series[float]":
    """A column of text as floats, with NaN for empty cells."""
    if pd.api.types.is_float_dtype(cells):
        return cells
    codes, found = pd.factorize(cells)
    texts = found.tolist()
    values = numbers_in(texts)
    wrong = ~np.isfinite(values) & (found != "")
    if wrong.any():
        cause = "{} is not a number. Write it like 4, -2 or 3.5, or delete the row."
        raise origin.error(cells[wrong[codes]], cause)
    if unclear := _maybe_thousands(texts, origin):
        cause = "{} could be a decimal or thousands. Use a decimal point and no thousands mark."
        raise origin.error(cells[cells.isin(unclear)], cause)
    return pd.Series(values[codes], index=cells.index, name=cells.name)


def numbers_in(texts: Sequence[str]) -> NDArray[np.float64]:
    """With NaN for what is no number."""
    # Machine scores are all different, and nearly always need no more than this.
    if re.fullmatch(r"[-+.\deE]*", "".join(texts)):
        with suppress(ValueError):
            return np.array(texts, dtype=float)
    return np.array([number_in(text) for text in texts], dtype=float)


def number_in(text: str) -> float | None:
    text = text.translate(_TYPED)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _maybe_thousands(texts: list[str], origin: Origin) -> list[str]:
    """Those like 1,234, unless the column or the file shows that their mark is a decimal one."""
    commas = [text for text in texts if "," in text]
    if not commas:
        return []
    points = [text for text in texts if "." in text]
    unclear = [text for text in commas if re.fullmatch(_THOUSANDS % ",", text)]
    if points:
        return unclear + [text for text in points if re.fullmatch(_THOUSANDS % r"\.", text)]
    return [] if origin.decimal_comma or len(unclear) < len(commas) else unclear
