"""The rule that needs everyone's answers: does a listener agree with the others?"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from math import sqrt
from statistics import median
from typing import NamedTuple

from earmark_experiments.protocol.types.answers import Judgment

LEAST_LISTENERS = 5
LEAST_SHARED = 10
#: Where the usual listener correlates less, the task is too hard to hold anything against one.
LEAST_USUAL = 0.4
SHARE_OF_USUAL = 1 / 3

#: A number has one feature. A label is a feature of its own, with the value 1.
_Features = dict[Hashable, float]


class _Totals(NamedTuple):
    """By subject."""

    sums: dict[Hashable, _Features]
    squares: dict[Hashable, float]
    counts: dict[Hashable, int]


def disagreeing(judgments: Mapping[int, Sequence[Judgment]]) -> dict[int, tuple[float, float]]:
    """Listeners who correlate with the others far less than usual: their figure, and the usual."""
    everyone = _totals(chain.from_iterable(judgments.values()))
    figures = {
        listener: figure
        for listener, own in judgments.items()
        if (figure := _correlation_with_others(own, everyone)) is not None
    }
    if len(figures) < LEAST_LISTENERS or (usual := median(figures.values())) < LEAST_USUAL:
        return {}
    return {who: (own, usual) for who, own in figures.items() if own < SHARE_OF_USUAL * usual}


def _features(value: float | str) -> _Features:
    return dict.fromkeys(value.split("|"), 1) if isinstance(value, str) else {None: value}


def _totals(judgments: Iterable[Judgment]) -> _Totals:
    totals = _Totals(defaultdict(dict), defaultdict(float), defaultdict(int))
    sums, squares, counts = totals
    for (subject, value), times in Counter(judgments).items():
        counts[subject] += times
        own = sums[subject]
        for feature, size in _features(value).items():
            own[feature] = own.get(feature, 0) + times * size
            squares[subject] += times * size * size
    return totals


def _correlation_with_others(judgments: Sequence[Judgment], everyone: _Totals) -> float | None:
    """Pearson's r between their judgments and the others' means, pooled over features."""
    own = _totals(judgments)
    shared, products, my_squares, their_squares = 0, 0.0, 0.0, 0.0
    mine, theirs = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
    for subject, count in own.counts.items():
        if not (others := everyone.counts[subject] - count):
            continue
        shared += count
        my_squares += own.squares[subject]
        for feature, total in everyone.sums[subject].items():
            given = own.sums[subject].get(feature, 0)
            mean = (total - given) / others
            products += given * mean
            their_squares += count * mean * mean
            mine[feature] += given
            theirs[feature] += count * mean

    def centered(raw: float, left: _Features, right: _Features) -> float:
        return raw - sum(left[feature] * right[feature] for feature in left) / shared

    if shared < LEAST_SHARED or (their_spread := centered(their_squares, theirs, theirs)) < 1e-9:
        return None
    if (my_spread := centered(my_squares, mine, mine)) <= 1e-9:
        return 0.0
    return centered(products, mine, theirs) / sqrt(my_spread * their_spread)
