"""Numbers that survey tools and statistics packages write for "no answer"."""

from collections.abc import Iterable, Sequence

import pandas as pd

from earmark_analysis.answers.matching import matching
from earmark_analysis.answers.sheet import Origin
from earmark_analysis.errors import Cure

CODES = {-9999, -999, -99, -9, -1, 8, 9, 77, 88, 97, 98, 99, 888, 998, 999, 9999, 99999}


def codes_apart(numbers: Iterable[float]) -> list[float]:
    """Those of the usual codes that are set apart from all other `numbers`.

    >>> codes_apart([-1, 1, 2, 5, 99]), codes_apart([-1, 0, 1]), codes_apart([-1, 1, 12, 70, 99])
    ([-1, 99], [], [-1])
    """
    given = set(numbers)
    if not (rest := given - CODES):
        return []
    low, high = min(rest), max(rest)
    # A scale of −1 to 3 may be one of −3 to 3 whose lower end nobody chose.
    apart: dict[float, bool] = {
        -1: 0 <= low < high and high > (3 if low == 0 else 1),
        **dict.fromkeys((8, 9), 0 <= low < high <= 5 and len(rest) > 2),
        **dict.fromkeys((77, 88, 97, 98, 99), low >= -10 and high <= 10),
        # Reaction times in milliseconds come near these.
        **{code: high < code for code in (9999, 99999)},
    }
    far = 4 * max(abs(low), abs(high))
    return [
        code
        for code in sorted(given & CODES)
        if apart.get(code, abs(code) > far or code < 0 <= low)
    ]


def refuse_codes_in(numbers: "pd.Series[float]", origin: Origin) -> None:
    """In a column beside the answers, such as a confidence of 99."""
    apart = [] if origin.exact else codes_apart(numbers.dropna().unique().tolist())
    texts = [f"{code:g}" for code in apart]
    if codes := [text for text in texts if not matching([text], origin.kept)]:
        header = origin.headers.get(str(numbers.name), numbers.name)
        raise origin.error(
            numbers[numbers.isin([*map(float, codes)])],
            "{} is set apart from the other values.",
            Cure("If it means that none is known", "unknown", (f"{header}={','.join(codes)}",)),
            as_it_stands(codes, "If it is a real value"),
        )


def as_it_stands(values: Sequence[str], when: str) -> Cure:
    return Cure(when, "keep", (",".join(values),))


def as_missing(values: Iterable[object]) -> Cure:
    typed = ",".join(f"{one:g}" if isinstance(one, float) else str(one) for one in values)
    return Cure("If it means that no answer was given", "missing", (typed,))
