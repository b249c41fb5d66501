"""The share of a whole test's information that a look at it has."""

from collections.abc import Sequence

#: A study that may stop early looks after each of so many equal parts of its lists.
LOOKS = 4
#: The least by which a share must rise. Boundaries are found on a grid too coarse for less.
LEAST_STEP = 0.01


def next_share(earlier: Sequence[float], shrinking: float, done: float) -> float:
    """At a look with the fraction `done` of the listeners, after looks with the `earlier` shares.

    Of a difference's variance now, more listeners shrink the fraction `shrinking`. The rest comes
    from the sentences and speakers, and stays.

    >>> next_share([], 1, 0.25), next_share([], 0.77, 0.25), next_share([0.9], 0.5, 0.5)
    (0.25, 0.42, 0.91)
    """
    if done >= 1:
        return 1
    least = (earlier[-1] if earlier else 0) + LEAST_STEP
    return round(min(max(1 - shrinking * (1 - done), least), 1 - LEAST_STEP), 2)


def share_between(earlier: Sequence[float], then: float, done: float) -> float:
    """The same without fitting anything, from the last look, which had `then` of the listeners.

    >>> share_between([0.42], 0.25, 0.5)
    0.68
    """
    shrinking = (1 - earlier[-1]) / (1 - then)
    left = shrinking * then / done
    return next_share(earlier, left / (left + 1 - shrinking), done)
