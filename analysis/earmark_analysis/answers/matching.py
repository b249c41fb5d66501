"""Find the cells that an option's values mean, however they are typed."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

import pandas as pd


def plain(text: str) -> str:
    """The spelling by which texts are compared.

    >>> plain("Not sure"), plain("−1.00")
    ('not sure', '-1')
    """
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text.strip().casefold().replace("−", "-"))


def items(values: Iterable[str]) -> list[str]:
    """Each text whole, since a cell may hold a comma, and its pieces between commas."""
    return list(dict.fromkeys(one.strip() for text in values for one in (text, *text.split(","))))


def matching(texts: Iterable[str], values: Iterable[str]) -> list[str]:
    """Those of `texts` that any of `values` means.

    >>> matching(["Same - one voice", "-1.0", "1"], ["same*, -1"])
    ['Same - one voice', '-1.0']
    """
    if not (wanted := {plain(value) for value in items(values)}):
        return []
    patterns = [re.sub(r"[?[]", r"[\g<0>]", value) for value in wanted if "*" in value]
    return [
        text
        for text in texts
        if (own := plain(text)) in wanted or any(fnmatchcase(own, one) for one in patterns)
    ]


def among(cells: "pd.Series[str]", values: Iterable[str]) -> "pd.Series[bool]":
    return cells.isin(matching(cells.unique(), values))
