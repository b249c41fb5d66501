"""The rule that needs everyone's answers: does a listener agree with the others?"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from math import sqrt
from statistics import median

from earmark_experiments.vocabulary.answers import Judgment

LEAST_LISTENERS = 5
LEAST_SHARED = 10
#: Where the usual listener correlates less, the task is too hard to hold anything against one.
LEAST_USUAL = 0.4
SHARE_OF_USUAL = 1 / 3

#: A number has one feature. A label is a feature of its own, with the value 1.
_Features = dict[Hashable, float]


def disagreeing(judgments: Mapping[int, Sequence[Judgment]]) -> dict[int, tuple[float, float]]:
    """Listeners who correlate with the others far less than usual: their figure, and the usual."""
    sums: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    counts: Counter[Hashable] = Counter()
    for own in judgments.values():
        _add(own, sums, counts)
    figures = {
        listener: figure
        for listener, own in judgments.items()
        if (figure := _correlation_with_others(own, sums, counts)) is not None
    }
    if len(figures) < LEAST_LISTENERS or (usual := median(figures.values())) < LEAST_USUAL:
        return {}
    return {who: (own, usual) for who, own in figures.items() if own < SHARE_OF_USUAL * usual}


def _features(value: float | str) -> _Features:
    return dict.fromkeys(value.split("|"), 1) if isinstance(value, str) else {None: value}


def _add(
    own: Sequence[Judgment], sums: dict[Hashable, Counter[Hashable]], counts: Counter[Hashable]
) -> None:
    for subject, value in own:
        counts[subject] += 1
        sums[subject].update(_features(value))


def _correlation_with_others(
    own: Sequence[Judgment], sums: dict[Hashable, Counter[Hashable]], counts: Counter[Hashable]
) -> float | None:
    """Pearson's r between their judgments and the others' means, pooled over features."""
    own_sums: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    own_counts: Counter[Hashable] = Counter()
    _add(own, own_sums, own_counts)
    mine, theirs = [], []
    for subject, value in own:
        if others := counts[subject] - own_counts[subject]:
            mine.append(_features(value))
            less = own_sums[subject]
            theirs.append({f: (total - less[f]) / others for f, total in sums[subject].items()})
    if len(mine) < LEAST_SHARED or (their_spread := _covariance(theirs, theirs)) < 1e-9:
        return None
    my_spread = _covariance(mine, mine)
    return _covariance(mine, theirs) / sqrt(my_spread * their_spread) if my_spread > 1e-9 else 0.0


def _covariance(left: Sequence[_Features], right: Sequence[_Features]) -> float:
    def dot(one: _Features, other: _Features) -> float:
        return sum(value * other.get(feature, 0) for feature, value in one.items())

    def total(rows: Sequence[_Features]) -> _Features:
        sums: _Features = defaultdict(float)
        for row in rows:
            for feature, value in row.items():
                sums[feature] += value
        return sums

    return sum(map(dot, left, right)) - dot(total(left), total(right)) / len(left)
