"""Orders in which every condition follows every other equally often (Williams, 1949).

Adding 0, 1, ... n - 1 to one order gives n orders, in which each step of size d becomes every
succession (c, c + d). So successions are even when the sizes of the steps are.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import gcd
from random import Random

CANDIDATES = 8


def williams_rows(n: int) -> list[list[int]]:
    """The square's n rows, followed when n is odd by their mirror images.

    >>> williams_rows(4)
    [[0, 1, 3, 2], [1, 2, 0, 3], [2, 3, 1, 0], [3, 0, 2, 1]]
    """
    return [[(sign * c + shift) % n for c in _row(n)] for sign in _signs(n) for shift in range(n)]


def rows_in_set(n: int) -> int:
    return n * len(_signs(n))


def long_orders(n: int, length: int, repeats: int, rng: Random) -> Iterator[list[int]]:
    """First orders of squares without end, each `repeats` passes of `length` conditions.

    A pass is made of Williams rows, joined by the steps that have been rarest so far.
    """
    steps: Counter[int] = Counter()
    while True:
        orders = [_order(n, length, repeats, steps.copy(), rng) for _ in range(CANDIDATES)]
        counts = [steps + _steps(order, n) for order in orders]
        steps, order = min(zip(counts, orders, strict=True), key=lambda one: _cost(one[0]))
        for sign in _signs(n):
            yield [sign * condition % n for condition in order]


def _row(n: int) -> list[int]:
    return [(place + 1) // 2 if place % 2 else -(place // 2) % n for place in range(n)]


def _signs(n: int) -> tuple[int, ...]:
    return (1, -1) if n % 2 and n > 1 else (1,)


def _size(step: int, n: int) -> int:
    # The mirror image turns each step into its opposite, so the two count as one.
    return min(sign * step % n for sign in _signs(n))


def _steps(order: list[int], n: int) -> Counter[int]:
    return Counter(_size(second - first, n) for first, second in pairwise(order))


def _cost(steps: Counter[int]) -> tuple[int, int]:
    return steps[0], sum(count**2 for count in steps.values())


def _order(n: int, length: int, repeats: int, steps: Counter[int], rng: Random) -> list[int]:
    units = [unit for unit in range(1, n + 1) if gcd(unit, n) == 1]
    first_row = _row(n)

    def row() -> list[int]:
        unit = rng.choice(units)
        return [unit * condition % n for condition in first_row]

    whole, rest = divmod(length, n)
    start = rng.randrange(n - rest + 1)
    short = row()[start : start + rest]
    for _ in range(repeats):
        steps += _steps(short, n)
    order: list[int] = []
    for _ in range(repeats):
        # Built backward from the short row, which must hold the same conditions in every pass.
        rows = [short] if short else []
        for _ in range(whole):
            new = row()
            joins = rng.sample(range(1, n), n - 1)
            join = min(joins, key=lambda step: steps[_size(step, n)], default=0)
            if after := (rows[-1] if rows else order):
                steps[_size(join, n)] += 1
                new = [(condition + after[0] - join - new[-1]) % n for condition in new]
            rows.append(new)
        if short and order:
            steps[_size(order[0] - short[-1], n)] += 1
        order = [condition for row_ in reversed(rows) for condition in row_] + order
    return order
