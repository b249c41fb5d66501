"""The one exception for input that its author can put right."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

MOST_NAMED = 12


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cure."""


class ArgumentError(InputError):
    """Its cure is an argument, which a command, Python and a form each give in their own way."""

    def __init__(self, fact: str, cure: str = "", argument: str = "") -> None:
        super().__init__(f"{fact} {cure}")
        self.fact, self.argument = fact, argument


class Cure(NamedTuple):
    """One reading of a file, and the option that asks for it.

    >>> print(Cure("If 1 means the first clip", "recode", ("1=first", "not sure=tie")))
    If 1 means the first clip, give --recode 1=first --recode "not sure=tie".
    """

    when: str
    #: A field of `Reading`, or "option" for an option of the analysis.
    option: str
    #: The option is given once with each, as a command would take it.
    values: tuple[str, ...]

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-").replace("columns", "column")
        # Double quotes work in the shells of Windows too.
        typed = (
            text if re.fullmatch(r"[\w=,./-]*\w", text) else '"' + re.sub('["$`!]', "*", text) + '"'
            for text in self.values
        )
        return f"{self.when}, give {' '.join(f'{flag} {text}' for text in typed)}."


class Ambiguous(InputError):  # noqa: N818 - it reads better in `raise` and `except`
    """A file that could mean several things, with the option for each."""

    def __init__(self, fact: str, cures: Sequence[Cure] = ()) -> None:
        super().__init__(" ".join([fact, *map(str, cures)]))
        self.fact, self.cures = fact, cures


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


def two_spellings(name: str, one: str, other: str) -> str:
    return (
        f"{name} is spelt both '{one}' and '{other}', which would count as two. "
        "Use one spelling, or names that differ by more than their case."
    )
