"""Keep rows, leave them out or empty their cells, by what one of their columns holds."""

from collections.abc import Sequence
from difflib import get_close_matches

from earmark_analysis.answers.matching import among, items, matching, plain
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document.wording import count
from earmark_analysis.errors import InputError, suggestion

#: How alike a value must be to one in the file to count as a slip in typing it.
NEAR = 0.8


def filtered(sheet: Sheet, header: str, values: Sequence[str], *, keep: bool) -> Sheet:
    texts, typed = sheet.cells[header].unique().tolist(), ", ".join(values)
    found = matching(texts, values)
    others = [text for text in texts if text not in found]
    for value in () if any("," in text for text in found) else items(values):
        if "," in value or matching(texts, [value]):
            continue
        # The next batch may have nobody to leave out, and L12 is no misspelling of L1.
        near = not any(map(str.isdigit, value)) and get_close_matches(
            plain(value), map(plain, others[:1000]), cutoff=NEAR
        )
        if near or (keep and not found):
            raise InputError(
                f"{sheet.origin.name}: no row has '{value}' in the column '{header}'. "
                f"{suggestion(value, filter(None, texts[:1000]))}"
            )
        sheet = sheet.telling(f"No row had “{value}” in the column “{header}”.")
    hit, wanted = sheet.cells[header].isin(found), f"“{typed}”" if typed else "empty"
    return sheet.without(hit != keep, f"whose “{header}” is {'not ' * keep}{wanted}")


def emptied(sheet: Sheet, header: str, values: Sequence[str]) -> Sheet:
    hit = among(cells := sheet.cells[header], values)
    told = f"It took “{', '.join(values)}” in “{header}” as unknown, in {count(hit.sum(), 'row')}."
    return sheet.with_columns({header: cells.mask(hit, "")}).telling(told)
