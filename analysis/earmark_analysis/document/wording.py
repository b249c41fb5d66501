"""Phrases that findings and methods share."""

from collections.abc import Iterable, Sequence


def count(number: int, noun: str, plural: str = "") -> str:
    """
    >>> count(1, "listener"), count(2500, "stimulus", "stimuli")
    ('1 listener', '2,500 stimuli')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def how_many(number: int) -> str:
    """
    >>> how_many(0), how_many(1200)
    ('none', '1,200')
    """
    return f"{number:,}" if number else "none"


def joined(names: Iterable[object], most: int = 6) -> str:
    """
    >>> joined("abc"), joined("abcde", most=3)
    ('a, b and c', 'a, b, c and 2 more')
    """
    texts = [str(name) for name in names]
    if len(texts) > most:
        texts = [*texts[:most], f"{len(texts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def number(value: float, decimals: int = 2) -> str:
    """A number with a true minus sign, and none on zero.

    >>> number(-1.234), number(-0.001), number(float("nan"))
    ('−1.23', '0.00', 'undefined')
    """
    return f"{value:z,.{decimals}f}".replace("-", "−") if value == value else "undefined"


def p_value(p: float) -> str:
    """
    >>> p_value(0.0004), p_value(0.0213)
    ('p < 0.001', 'p = 0.021')
    """
    return "p < 0.001" if p < 0.001 else f"p = {number(p, 3)}"


def corrected_p(p: float, tests: int, looks: int | Sequence[float]) -> str:
    """A p that was corrected for so many tests, and for the option `looks`.

    >>> corrected_p(0.02, 1, 1), corrected_p(0.02, 3, 1), corrected_p(0.02, 1, (0.5,))
    ('p = 0.020', 'adjusted p = 0.020', 'adjusted p = 0.020')
    """
    return "adjusted " * (tests > 1 or looks != 1) + p_value(p)
