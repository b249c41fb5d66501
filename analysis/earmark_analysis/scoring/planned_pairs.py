"""Reads the option `planned`, in which each comparison is written "proposed vs baseline"."""

import re
from collections.abc import Collection, Iterable, Sequence

from earmark_analysis.errors import InputError, suggestion

Pair = tuple[str, str]
MOST_PLANNED = 100
LONGEST = 1000
AS_A_SHARE = "for plain choices the margin is a share. Give one below 1: 0.1 is 55% against 45%."
_NEEDS = {
    "system": "To compare them, each clip needs a system, and labels need a truth too.",
    "condition": "To compare them, each trial needs a condition and a right answer.",
}
_VERSUS = re.compile(r"(?<=\S)\s+vs\.?\s+(?=\S)", re.IGNORECASE)


def read_pair(text: str, names: Collection[str] = ()) -> Pair:
    """A name may itself hold "vs". The `names` that there are then tell where to cut.

    >>> read_pair("new vs old"), read_pair("a vs b vs c", ["a vs b", "c"])
    (('new', 'old'), ('a vs b', 'c'))
    """
    if len(text := text.strip()) > LONGEST:
        raise InputError(f"a comparison may have {LONGEST:,} characters at most")
    cuts = [(text[: cut.start()], text[cut.end() :]) for cut in _VERSUS.finditer(text)]
    if not cuts:
        raise InputError(f"'{text}' should name two things to compare, as in proposed vs baseline")
    return next((pair for pair in cuts if all(name in names for name in pair)), cuts[0])


def well_written(planned: tuple[str, ...]) -> tuple[str, ...]:
    """What can be checked without the names that there are."""
    if len(planned) > MOST_PLANNED:
        raise InputError(f"at most {MOST_PLANNED} comparisons can be planned")
    seen = set()
    for text in planned:
        pair = frozenset(read_pair(text))
        if len(pair) == 1:
            raise InputError(f"'{text}' compares something with itself. Name two that differ")
        if pair in seen:
            raise InputError(f"'{text}' is planned twice. Each test looks both ways, so keep one")
        seen.add(pair)
    return planned


def check_margin(margin: float | None, widest: float) -> None:
    """`widest` is the largest difference that the scale allows."""
    if margin and margin >= widest:
        raise InputError(
            f"a margin of {margin:g} would hold every difference, since none can be over "
            f"{widest:g} on this scale. Give a smaller one, in points of the scale."
        )


def known_pairs(planned: Sequence[str], names: Collection[str], kind: str) -> list[Pair]:
    """Refuses a name that is not among `names`, which are of a `kind` such as "system"."""
    pairs = [read_pair(text, names) for text in planned]
    for text, pair in zip(planned, pairs, strict=True):
        require_known(pair, names, kind, f"the comparison '{text}' is planned")
    return pairs


def require_known(wanted: Iterable[str], names: Collection[str], kind: str, asked: str) -> None:
    for name in wanted:
        if name not in names:
            cure = suggestion(name, sorted(names)) if names else _NEEDS.get(kind, "There are none.")
            raise InputError(f"{asked}, but no {kind} is named '{name}'. {cure}")
