"""Allows for results having been looked at while a study grew.

A look is told by the share of the planned information that it had. The looks up to a share of 1
make one run, and share out 5% among them. A look after that was not planned, and begins another
run. The p-values of the nth run are multiplied by n squared, so four runs spend 5 + 1.25 + 0.56 +
0.31%, whatever was added between them. A whole number stands for so many looks with a share of 1.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from earmark_analysis.scoring.shares import LEAST_STEP
from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.estimates import ALPHA
from earmark_analysis.statistics.spending import nominal_level, repeated_p

Looks = int | tuple[float, ...]
MOST_SHARES = 100


def read_looks(given: Any) -> Looks:
    """
    >>> read_looks("2"), read_looks("0.42, 0.68")
    (2, (0.42, 0.68))
    """
    expected = ValueError(
        "give the number of looks, or each look's share of the information, as in 0.42, 0.68. "
        f"Shares rise by {LEAST_STEP} or more, up to 1"
    )
    listed = given.split(",") if isinstance(given, str) else given
    listed = listed if isinstance(listed, list | tuple) else [listed]
    try:
        shares = tuple(map(float, listed)) if len(listed) <= MOST_SHARES else ()
    except (TypeError, ValueError, OverflowError):
        raise expected from None
    if len(shares) == 1 and shares[0].is_integer() and 1 <= shares[0] <= 1e9:
        return int(shares[0])
    steps = pairwise((1, *shares))
    if not shares or not all(was % 1 + LEAST_STEP - 1e-9 <= now <= 1 for was, now in steps):
        raise expected
    return shares


def runs(looks: Looks) -> int:
    return looks if isinstance(looks, int) else 1 + looks[:-1].count(1)


def planned_shares(looks: Looks) -> tuple[float, ...]:
    """Those of the last run. Empty if it is one look at everything, which needs no boundary.

    >>> planned_shares((1, 0.4, 0.7)), planned_shares((0.4, 1, 1))
    ((0.4, 0.7), ())
    """
    if isinstance(looks, int):
        return ()
    start = max((place for place, share in enumerate(looks[:-1], 1) if share == 1), default=0)
    return () if looks[start] == 1 else looks[start:]


def allowing_for(p: FloatArray, looks: Looks, sides: int = 2) -> FloatArray:
    """The p-values that allow for the planned looks. A one-sided test spends all 5% on its side.

    >>> allowing_for(np.array([0.0055, 0.7]), (0.25, 0.5), sides=1).round(3)
    array([0.05, 0.7 ])
    """
    if not (shares := planned_shares(looks)):
        return p
    return np.asarray(np.maximum(repeated_p(np.minimum(p * 2 / sides, 1), shares) * sides / 2, p))


def look_level(looks: Looks, alpha: float = ALPHA) -> float:
    """What an ordinary two-sided p must be under, for the planned looks to show a difference."""
    return nominal_level(shares, alpha) if (shares := planned_shares(looks)) else alpha


def confidence(looks: Looks, alpha: float = ALPHA) -> float:
    """The level at which an ordinary interval holds at all the planned looks at once.

    >>> confidence(1), round(confidence((0.25, 0.5)), 3)
    (0.95, 0.997)
    """
    # A float cannot lie much nearer to 1.
    return 1 - max(look_level(looks, alpha), 1e-12)


def strictest(*sides: Looks) -> Looks:
    return min(sides, key=lambda looks: look_level(looks) / runs(looks) ** 2)
