"""Reads the option `names`, in which each is written "ckpt_40k=Proposed"."""

from collections.abc import Mapping, Sequence
from typing import Any

from earmark_analysis.errors import InputError

MOST_NAMES, LONGEST = 1000, 200


def as_entries(option: Any) -> Any:
    """A mapping is the same as a list of its entries."""
    if isinstance(option, Mapping):
        return [f"{name}={printed}" for name, printed in option.items()]
    return option


def read_names(entries: Sequence[str]) -> dict[str, str]:
    """What to print for each name, in order. A name alone is printed as it is.

    The last = divides the two, since a checkpoint's name may hold one.

    >>> read_names(["lr=0.1 = Proposed", "baseline"])
    {'lr=0.1': 'Proposed', 'baseline': 'baseline'}
    """
    if len(entries) > MOST_NAMES:
        raise InputError(f"at most {MOST_NAMES:,} names can be given")
    names: dict[str, str] = {}
    for entry in entries:
        name, _, printed = map(str.strip, entry.rpartition("=") if "=" in entry else [entry] * 3)
        if not (name and printed):
            raise InputError(f"'{entry}' should be a name and what to print, as in v2=Proposed")
        if len(printed) > LONGEST:
            raise InputError(f"a printed name may have {LONGEST} characters at most")
        if name in names:
            raise InputError(f"'{name}' is named twice. Keep one")
        if printed in names.values():
            raise InputError(f"two things would be printed as '{printed}'. Give each its own name")
        names[name] = printed
    return names


def well_named(entries: tuple[str, ...]) -> tuple[str, ...]:
    read_names(entries)
    return entries
