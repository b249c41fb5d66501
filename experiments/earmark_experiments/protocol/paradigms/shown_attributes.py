"""Attributes that listeners read: in a question's braces, or as a text beside the clips."""

import re
from collections.abc import Collection, Mapping, Sequence

from earmark_experiments.protocol.types.stimulus import Stimulus, values_of

_BRACES = re.compile(r"\{([^{}]+)\}")


def in_braces(question: str) -> list[str]:
    """In lower case, as attributes are kept."""
    return [name.lower() for name in _BRACES.findall(question)]


def with_braces_renamed(question: str, names: Mapping[str, str]) -> str:
    return _BRACES.sub(lambda braces: f"{{{names.get(braces[1].lower(), braces[1])}}}", question)


def shown_value(clips: Sequence[Stimulus], attribute: str) -> str:
    """Where the clips of a trial differ in it, each value once, in playing order."""
    return " / ".join(values_of(clips, attribute))


def fill_in(question: str, clips: Sequence[Stimulus], attributes: Collection[str]) -> str:
    """In one pass, so that braces within a value stay as they are.

    >>> fill_in("{Word} or {so}?", [Stimulus("a.wav", {"word": "{word}s"})], ["word"])
    '{word}s or {so}?'
    """

    def value(braces: re.Match[str]) -> str:
        name = braces[1].lower()
        return shown_value(clips, name) if name in attributes else braces[0]

    return _BRACES.sub(value, question)
