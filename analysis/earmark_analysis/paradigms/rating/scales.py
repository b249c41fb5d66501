"""The ends of a rating scale: as an option states them, or as the ratings suggest."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from earmark_analysis.answers.codes import codes_apart
from earmark_analysis.statistics.arrays import BoolArray, FloatArray
from earmark_analysis.statistics.bounded import Scale

Ends = tuple[float, float]
#: The first that holds every rating is assumed.
USUAL = ((0, 1), (1, 5), (1, 7), (-3, 3), (1, 9), (1, 10), (0, 10), (0, 100))
_SHORT = USUAL[1:-1]
#: Beyond this share of the ratings, or this many values, those far from the rest belong to a scale.
MOST_STRAY, MOST_CODES = 0.15, 3
#: A point just outside a usual scale is doubted up to this share of the ratings, unless the places
#: where it was given are this many times likelier for a point of the scale than for a code.
RARE, CONVINCING = 0.1, 100
#: After this many 5s, it is no longer chance that a 7 comes without any 6.
_BEFORE_A_GAP = 10
#: A clip's own rate of a rating counts for half once it has this many ratings.
_SHRINKAGE = 5
_EXPECTED = 'give the lowest and the highest rating, as "1,5" or "quality=1,5, accent=1,9"'


def _read(option: Any) -> Any:
    if isinstance(option, str) and "=" in option:
        before, *entries = re.split(r"(?:^|[,;])([^,;=]+)=", option)
        if before:
            raise ValueError(_EXPECTED)
        option = dict(zip(map(str.strip, entries[::2]), entries[1::2], strict=True))
    if isinstance(option, dict):
        return {name: _ends(ends) for name, ends in option.items()}
    return None if option is None else _ends(option)


def _ends(given: Any) -> Ends:
    try:
        low, high = map(float, given.split(",") if isinstance(given, str) else given)
    except (TypeError, ValueError):
        raise ValueError(_EXPECTED) from None
    if not -np.inf < low < high < np.inf:
        raise ValueError(_EXPECTED)
    return low, high


#: For all scales, or for each by its name.
ScaleOption = Annotated[Ends | dict[str, Ends] | None, BeforeValidator(_read)]


def ends_on(option: ScaleOption, scale: str) -> Ends | None:
    return option.get(scale) if isinstance(option, dict) else option


def scale_of(ratings: FloatArray, stated: Ends | None) -> Scale:
    """Unless it is stated: the usual scale that holds the ratings, or else their own range.

    >>> scale_of(np.array([2.0, 4.0, 5.0]), None)
    Scale(low=1, high=5, step=1.0)
    """
    points = np.unique(ratings)
    usual = (ends for ends in USUAL if ends[0] <= points[0] and points[-1] <= ends[1])
    low, high = stated or next(usual, (points[0], points[-1] + (len(points) == 1)))
    return Scale(low, high, float(np.diff(points).min(initial=1)))


def strays(ratings: FloatArray) -> tuple[Ends, BoolArray] | None:
    """The short scale that nearly all ratings are on, and the few that lie far off it, if any do.

    Such a value is a slip or a code for "no answer" more often than it is a rating.

    >>> ends, off = strays(np.array([1, 2, 3, 4, 5, 4, 3, 2, 4, 55.0]))
    >>> ends, int(off.sum()), strays(np.array([1, 2, 3, 4, 5, 4, 3, 2, 4, 7.0]))
    ((1, 5), 1, None)
    """
    codes = codes_apart(np.unique(ratings).tolist())
    # Ratings of a short scale that were shifted thin out through 0 toward −1.
    if (ratings == -1).sum() <= (ratings == 0).sum() and ratings.max() < 9:
        codes = [code for code in codes if code != -1]
    if codes:
        off = np.isin(ratings, codes)
        rest = scale_of(ratings[~off], None)
        return (rest.low, rest.high), off
    if any(low <= ratings.min() and ratings.max() <= high for low, high in _SHORT):
        return None
    for low, high in _SHORT:
        off = (ratings < low) | (ratings > high)
        if off.mean() <= MOST_STRAY and len(np.unique(ratings[off])) <= MOST_CODES:
            far = (ratings[off] < low - 1) | (ratings[off] > 2 * high)
            # A fraction is the tail of a measure without ends, such as a z-score.
            if (far & (ratings[off] % 1 == 0)).all() and len(np.unique(ratings[~off])) > 2:
                return (low, high), off
    return None


def doubtful_points(
    ratings: "pd.Series[float]", groupings: "Sequence[list[pd.Series[str]]]"
) -> tuple[Ends, list[float]] | None:
    """A usual scale, and the rare points just outside it, which may be codes for "no answer".

    `groupings` tell what was rated, from the coarsest to the finest: systems, and then clips.
    """
    counts = ratings.value_counts()
    points, rare = set(counts.index), set(counts.index[counts <= RARE * len(ratings)])
    if not points <= set(range(11)) or len(points) < 3:
        return None
    high, top = 7 if points >= set(range(1, 8)) else 5, max(points)
    doubted: list[float] = []
    if top in rare and [point for point in points if point > high] == [top]:
        if top > high + 1:
            doubted += [top] * int(counts.get(high, 0) >= _BEFORE_A_GAP)
        elif not _goes_on_from(ratings == top, ratings == high, groupings):
            doubted.append(top)
    top = high if doubted else top
    if 0 in rare and 5 <= top <= 7 and not _goes_on_from(ratings == 0, ratings == 1, groupings):
        doubted.append(0)
    return ((1, top), doubted) if doubted else None


def _goes_on_from(
    point: "pd.Series[bool]",
    neighbor: "pd.Series[bool]",
    groupings: "Sequence[list[pd.Series[str]]]",
) -> bool:
    """A real 0 goes to the clips that others gave a 1, and a code goes to any clip.

    This is the likelihood ratio of the two. A code passes it at most once in `CONVINCING` files.
    """
    if not (overall := neighbor.mean()):
        return False
    rates = pd.Series(overall, neighbor.index)
    for keys in groupings:
        own = neighbor.groupby(keys)
        rates = (own.transform("sum") + _SHRINKAGE * rates) / (own.transform("size") + _SHRINKAGE)
    return bool(np.log(rates[point] / rates.mean()).sum() >= np.log(CONVINCING))
