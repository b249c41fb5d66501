"""One sentence serves a report, which tells what happened, and a draft, which tells what will."""

from collections.abc import Callable

#: Takes a verb in the past tense.
Tense = Callable[[str], str]

_BARE = {
    "covered": "cover",
    "followed": "follow",
    "had": "have",
    "heard": "hear",
    "held": "hold",
    "made": "make",
    "paired": "pair",
    "rotated": "rotate",
    "was": "be",
    "were": "be",
}


def past(verb: str) -> str:
    return verb


def future(verb: str) -> str:
    """
    >>> future("made"), future("never had")
    ('will make', 'will never have')
    """
    *adverbs, last = verb.split()
    return " ".join(["will", *adverbs, _BARE[last]])
