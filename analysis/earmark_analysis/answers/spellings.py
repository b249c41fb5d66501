"""Names that differ only in letter case, such as vits and VITS."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import Ambiguous, Cure, two_spellings

#: The columns of each entry draw on one stock of names.
NAMED = (
    *(("system",), ("first", "second"), ("condition",), ("speaker",), ("sentence",)),
    *(("stimulus",), ("listener",), ("group",), ("scale",)),
)
COMPARED = {"system", "first", "second", "condition"}
_NOUNS = {"first": "a name", "answer": "a label"}


def with_one_spelling(
    sheet: Sheet,
    letter_case: str | None,
    like: Sheet | None = None,
    stocks: Iterable[Sequence[str]] = NAMED,
) -> Sheet:
    """The names in `like`, with which it will be compared, come first."""
    for names in stocks:
        if columns := [name for name in names if name in sheet.cells]:
            sheets = [like, sheet] if like and set(names) <= COMPARED else [sheet]
            cells = [one.cells[name] for one in sheets for name in names if name in one.cells]
            texts = (text for column in cells for text in pd.unique(np.asarray(column)))
            sheet, chosen = settled(sheet, columns, texts, letter_case)
            if chosen:
                sheet = sheet.with_columns({c: sheet.cells[c].replace(chosen) for c in columns})
    return sheet


def alike_but_for_case(distinct: Iterable[str]) -> list[list[str]]:
    spellings = defaultdict(list)
    for name in distinct:
        spellings[name.casefold()].append(name)
    return [own for own in spellings.values() if len(own) > 1]


def settled(
    sheet: Sheet, columns: Sequence[str], names: Iterable[str], letter_case: str | None
) -> tuple[Sheet, dict[str, str]]:
    """For each later spelling of a name, the first. Unless `letter_case` says, it is refused."""
    distinct = dict.fromkeys(names)
    # A column of whole numbers gains .0 in pandas, as soon as one of its cells is empty.
    chosen = {n: n[:-2] for n in distinct if n[-2:] == ".0" and n[:-2] in distinct}
    twins = alike_but_for_case(distinct) if letter_case != "keep" else []
    if twins and letter_case is None:
        noun = _NOUNS.get(columns[0], columns[0])
        raise Ambiguous(
            f"{sheet.origin.name}: {two_spellings(noun, *twins[0][:2])}",
            [
                Cure("If they are the same", "letter_case", ("ignore",)),
                Cure("If they are different", "letter_case", ("keep",)),
            ],
        )
    chosen |= {later: first for first, *others in twins for later in others}
    told = joined(f"“{later}” as “{first}”" for later, first in chosen.items())
    return sheet.telling(f"It counted {told}.") if chosen else sheet, chosen
