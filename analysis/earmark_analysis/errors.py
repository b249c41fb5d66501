"""The one exception for input that its author can put right."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_NAMED = 12


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cure."""


class ArgumentError(InputError):
    """Its cure is an argument, which a command, Python and a form each give in their own way."""

    def __init__(self, fact: str, cure: str = "", argument: str = "") -> None:
        super().__init__(f"{fact} {cure}")
        self.fact, self.argument = fact, argument


def listing(names: Iterable[object], most: int = MOST_NAMED) -> str:
    """Name the first few of `names`, and count the rest.

    >>> listing(["a", "b"])
    'a, b'
    """
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def suggestion(wrong: str, known: Iterable[str], most: int = MOST_NAMED) -> str:
    """The cure for a name that is not known: the nearest one, or else the choices.

    >>> suggestion("sytem", ["system", "speaker"])
    "Did you mean 'system'?"
    """
    by_folded = {name.casefold(): name for name in known}
    if nearest := get_close_matches(wrong.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {listing(by_folded.values(), most)}." if by_folded else "There are none."
