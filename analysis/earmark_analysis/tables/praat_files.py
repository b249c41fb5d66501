"""Read the results of Praat's ExperimentMFC from a text file, in its long or its short form."""

import re
from pathlib import Path

from earmark_analysis.errors import InputError

#: Praat reads only quoted texts and numbers that stand alone. All else is a label or a comment.
_VALUE = re.compile(r'"((?:[^"]++|"")*+)"|(?<!\S)([-+\d]\S*)|![^\n]*')
_OPENING = re.compile(rb'(\xef\xbb\xbf)?\s*(File type = )?"ooTextFile')
_FIELDS = ["stimulus", "response", "goodness", "reactionTime"]
#: How many of those each version has.
_WIDTHS = {"ResultsMFC": 2, "ResultsMFC 1": 3, "ResultsMFC 2": 4}
_CURE = 'In Praat, choose "Collect to Table" for the results, and "Save as tab-separated file".'


def is_praat(text: bytes) -> bool:
    return bool(_OPENING.match(text))


def praat_rows(path: Path, text: bytes) -> list[list[str]]:
    """The table that Praat would collect, in which the file's name is the subject."""
    found = (match for match in _VALUE.finditer(text.decode()) if match.lastindex)
    values = [(match[1] or match[2] or "").replace('""', '"').strip() for match in found]
    if len(values) < 3 or values[1] not in _WIDTHS:
        raise InputError(f"{path}: this Praat file is not one listener's ResultsMFC. {_CURE}")
    width, trials, cells = _WIDTHS[values[1]], values[2], values[3:]
    if len(cells) % width or str(len(cells) // width) != trials:
        raise InputError(f"{path}: it does not hold the {trials} trials that it states. {_CURE}")
    rows = ([path.stem, *cells[start : start + width]] for start in range(0, len(cells), width))
    return [["subject", *_FIELDS[:width]], *rows]
