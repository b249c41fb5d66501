"""Whom a result holds for: the voices that were tested, or new ones too."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd

Speakers = Literal["random", "fixed"]
#: Fewer voices than this show too little of how voices differ.
LEAST_RANDOM = 5
_WORDS = {2: "two", 3: "three", 4: "four"}


def count_voices(table: pd.DataFrame, columns: Iterable[str] = ("speaker",)) -> int:
    """Those named in any of the `columns` that the table has. An empty cell names no voice.

    >>> count_voices(pd.DataFrame({"speaker": ["a", "", "b", "a"]}))
    2
    """
    sides = (table[column].dropna().unique() for column in columns if column in table)
    return len(set().union(*sides) - {""})


def are_random(option: Speakers | None, voices: int) -> bool:
    """Whether intervals and tests are to hold for new speakers. One voice can never show that.

    >>> are_random(None, 4), are_random(None, 5), are_random("random", 2), are_random("random", 1)
    (False, True, True, False)
    """
    return voices > 1 and (option == "random" if option else voices >= LEAST_RANDOM)


def for_whom(voices: int, *, random: bool) -> str:
    """The words with which a finding says whom it holds for.

    >>> for_whom(2, random=False), for_whom(12, random=True)
    ('for these two voices', 'for new voices like the 12 tested')
    """
    number = _WORDS.get(voices, f"{voices:,}")
    if random and voices > 1:
        return f"for new voices like the {number} tested"
    if voices == 1:
        return "for this one voice"
    return f"for these {number} voices"
