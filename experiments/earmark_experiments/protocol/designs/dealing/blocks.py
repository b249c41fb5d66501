"""Balanced incomplete blocks: trials that each hold a few of the conditions.

A first row is moved around the circle of n conditions, which puts each once in every slot. If the
steps from earlier to later slots, over all first rows, take every size equally often, then every
condition also comes before every other equally often.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import combinations
from math import comb, gcd
from random import Random

Row = tuple[int, ...]

#: Counted rather than timed, so that a seed gives the same lists on any machine.
MOST_TRIES = 20_000
#: Exchanges tried for each trial of a list.
TRIES_PER_TRIAL = 16


@cache
def balanced_rows(n: int, size: int) -> list[Row]:
    """Rows of `size` numbers below `n`. Where no exact balance is found, the nearest.

    >>> rows = balanced_rows(7, 3)
    >>> len(rows), set(Counter(pair for row in rows for pair in combinations(row, 2)).values())
    (14, {1})
    """
    fewest = (n - 1) // gcd(n - 1, comb(size, 2))
    for count in (fewest, 2 * fewest):
        firsts, exact = _first_rows(n, size, count)
        if exact:
            break
    return [tuple((one + turn) % n for one in row) for row in firsts for turn in range(n)]


def _first_rows(n: int, size: int, count: int) -> tuple[list[list[int]], bool]:
    """Changes one number at a time, and keeps each change that leaves the steps no less even."""
    rng, share = Random(0), count * comb(size, 2) // (n - 1)
    rows = [rng.sample(range(n), size) for _ in range(count)]
    steps = Counter(step for row in rows for step in _steps(row, n))
    uneven = sum((steps[step] - share) ** 2 for step in range(1, n))

    def exchange(old: list[int], new: list[int]) -> int:
        harm = 0
        for row, change in ((old, -1), (new, 1)):
            for step in _steps(row, n):
                harm += 2 * change * steps[step] + 1
                steps[step] += change
        return harm

    for _ in range(MOST_TRIES):
        if not uneven:
            break
        number, slot, put = rng.randrange(count), rng.randrange(size), rng.randrange(n)
        old = rows[number]
        new = [put if one == old[slot] else old[slot] if one == put else one for one in old]
        if (harm := exchange(old, new)) <= 0:
            rows[number], uneven = new, uneven + harm
        else:
            exchange(new, old)
    return rows, not uneven


def _steps(row: Sequence[int], n: int) -> list[int]:
    return [(later - earlier) % n for earlier, later in combinations(row, 2)]


def match_items(
    rows: Sequence[Row], items: Sequence[Hashable], heard: Counter[Hashable], rng: Random
) -> list[Row]:
    """A row for each item, of the conditions that it has had least. It adds them to `heard`."""
    matched = rng.sample(rows, len(rows))

    def cost(place: int, row: Row) -> int:
        return sum(heard[items[place], condition] ** 2 for condition in row)

    for _ in range(TRIES_PER_TRIAL * len(rows)):
        one, other = rng.randrange(len(rows)), rng.randrange(len(rows))
        mine, theirs = matched[one], matched[other]
        if cost(one, theirs) + cost(other, mine) <= cost(one, mine) + cost(other, theirs):
            matched[one], matched[other] = theirs, mine
    heard.update((item, one) for item, row in zip(items, matched, strict=True) for one in row)
    return matched
