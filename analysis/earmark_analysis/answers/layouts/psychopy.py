"""PsychoPy and Pavlovia: a row for each trial or routine, and columns for each component."""

import re

import pandas as pd

from earmark_analysis.answers.layouts.asking import chosen_question, is_given, refuse_pooling
from earmark_analysis.answers.layouts.base import Layout, Preset
from earmark_analysis.answers.layouts.unpacking import as_stimulus, begins_a_file, with_sessions
from earmark_analysis.answers.listeners import FILE_NAME
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import Ambiguous, Cure

#: A column that is added, with the names of the loops that a row is in.
LOOP = "trial loop"
COUNTER = ".thisN"
#: What a keyboard, a slider, a text box and a mouse save.
_RESPONSE = re.compile(r".+\.(keys|response|text|clicked_name)")
_FIXED = re.compile(
    r".*\..*|this[A-Z]\w*|notes|participant|session|date|exp(Name|Start|Version)|psychopyVersion"
    r"|frameRate|OS"
)


class PsychoPy(Layout):
    description = "results from PsychoPy"
    headers = ("expName", "psychopyVersion")

    def fits(self, sheet: Sheet) -> bool:
        return any(h == "psychopyVersion" or h.endswith(COUNTER) for h in sheet.cells.columns)

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        own = [header for header in sheet.cells.columns if not _FIXED.fullmatch(header)]
        loops = _loops(sheet)
        columns = as_stimulus(sheet, own)
        if "participant" in sheet.cells and all(sheet.cells["participant"][loops != ""]):
            columns["listener"] = "participant"
            _refuse_one_name(sheet, asked)
        elif "participant" in sheet.cells and not is_given(sheet, asked, "listener"):
            sheet = with_sessions(sheet, begins_a_file(sheet), "with each file")
        name = chosen_question(sheet, asked, _questions(sheet, loops))
        if named := name or asked.header_for("answer"):
            columns["answer"] = header = sheet.require(named)
            asks = (sheet.cells[header] != "").groupby(loops).transform("any")
            if _RESPONSE.fullmatch(header) and not header.endswith(".text"):
                sheet = sheet.with_columns({header: _unwrapped(sheet.cells[header])})
            if header.endswith(".keys") and paradigm == "rating" and not asked.recode:
                # The number pad's 4 is num_4.
                digits = sheet.cells[header].str.replace(r"^num_?(\d)$", r"\1", regex=True)
                sheet = sheet.with_columns({header: digits})
            sheet = sheet.with_columns({LOOP: loops}).without(~asks, "of other routines")
        return Preset(sheet, columns, own=own)

    def trials(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Sheet:
        refuse_pooling(sheet, asked, [LOOP])
        return sheet


def _refuse_one_name(sheet: Sheet, asked: Reading) -> None:
    """The opening dialog offers a name, which everyone may have left as it was."""
    if is_given(sheet, asked, "listener") or "date" not in sheet.cells:
        return
    rows = sheet.cells[sheet.cells["participant"] != ""]
    runs = min(rows["date"].nunique(), sheet.places["file"].nunique())
    if runs > 1 and rows["participant"].nunique() == 1:
        raise Ambiguous(
            f"{sheet.origin.name}: every file has the participant '{rows['participant'].iloc[0]}'.",
            [
                Cure("If each file is another listener's", "columns", (f"listener={FILE_NAME}",)),
                Cure("If they are all one listener's", "columns", ("listener=participant",)),
            ],
        )


def _loops(sheet: Sheet) -> "pd.Series[str]":
    loops = pd.Series("", sheet.cells.index, dtype=str)
    for header in sorted(h for h in sheet.cells.columns if h.endswith(COUNTER)):
        loops = loops.mask(sheet.cells[header] != "", loops + " " + header.removesuffix(COUNTER))
    return loops.str.strip()


def _questions(sheet: Sheet, loops: "pd.Series[str]") -> list[str]:
    """Components that are answered in a loop, and not always with one key, as instructions are."""
    cells = sheet.cells[loops != ""] if any(loops) else sheet.cells
    headers = [h for h in cells.columns if _RESPONSE.fullmatch(h) and any(cells[h])]
    # Newer versions save each column again, behind its loop's name.
    headers = [h for h in headers if h.partition(".")[2] not in headers]
    varying = [h for h in headers if len(set(_unwrapped(cells[h])) - {""}) > 1]
    # A column named answer often holds the right answer.
    return [*(varying or headers), *filter(None, [sheet.find("answer")])]


def _unwrapped(cells: "pd.Series[str]") -> "pd.Series[str]":
    """No response is None, and a component that keeps every key or click writes a list."""
    single = cells.str.replace(r"""^\[['"]([^'"]*)['"]\]$""", r"\1", regex=True)
    return single.replace(["None", "[]", "undefined"], "")


LAYOUT = PsychoPy()
