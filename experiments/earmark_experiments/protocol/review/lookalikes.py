"""Finds values of an attribute that read alike, and that filters and results would tell apart."""

import unicodedata
from collections.abc import Iterator, Sequence

from earmark_experiments.protocol.types.remark import Remark
from earmark_experiments.protocol.types.stimulus import Stimulus, values_of

# Not Unicode's own compatibility forms, by which an aspirated pʰ would be ph.
_PLAIN: dict[int, int | None] = {
    **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff")),
}


def lookalike_values(stimuli: Sequence[Stimulus]) -> Iterator[Remark]:
    for attribute in stimuli[0].attributes if stimuli else ():
        seen: dict[str, str] = {}
        for value in values_of(stimuli, attribute):
            plain = " ".join(value.translate(_PLAIN).split())
            if (other := seen.setdefault(plain, value)) != value:
                files = [next(c.file for c in stimuli if c[attribute] == v) for v in (other, value)]
                yield Remark(
                    "lookalike-values",
                    f"{files[0]} and {files[1]} both seem to have the {attribute} “{plain}”, but "
                    f"the two differ by {_difference(other, value)}, and so count as two values. "
                    "Type them alike.",
                )
                break


def _difference(one: str, other: str) -> str:
    odd = max(set(one) ^ set(other), default=" ")
    return f"the character U+{ord(odd):04X} ({unicodedata.name(odd, 'invisible').lower()})"
