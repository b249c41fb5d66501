"""Gorilla: a log of events, from either version of its task builder."""

import pandas as pd

from earmark_analysis.answers.layouts.asking import is_chosen, refuse_pooling
from earmark_analysis.answers.layouts.base import Layout, Preset
from earmark_analysis.answers.layouts.unpacking import as_stimulus
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document.wording import count

LISTENER, STATUS = "Participant Private ID", "Participant Status"
#: The kind of each event, in the first version and in the second.
ZONE, KIND = "Zone Type", "Response Type"
SPREADSHEET = "Spreadsheet: "
SPREADSHEET_ROLES = ("system", "sentence", "speaker", "condition", "first", "second", "truth")
#: What tells one question from another, in a task and in a questionnaire.
SCREENS = ("Task Name", "display", "Screen Name", "Screen", ZONE)
QUESTIONS = ("Task Name", "Question Key", "Question", "Key")
#: And within one screen.
ZONES = ("Screen Number", "Attempt", "Zone Name", "Object Name", "Tag")
TRIAL = (LISTENER, "Tree Node Key", "Repeat Key", "Trial Number", "Spreadsheet Row")


class Gorilla(Layout):
    description = "results from Gorilla"
    headers = ("Event Index", LISTENER, ZONE)

    def fits(self, sheet: Sheet) -> bool:
        headers = set(sheet.cells.columns)
        # A questionnaire in the short form has a column for each question, and no Response.
        pairs = ({LISTENER, "Response"}, {LISTENER, "Tree Node Key"}, {"Event Index", ZONE})
        return any(pair <= headers for pair in pairs)

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        if STATUS in sheet.cells and not is_chosen(asked, STATUS):
            rejected = sheet.cells[STATUS].str.casefold().str.startswith("rejected")
            sheet = sheet.without(rejected, "of rejected participants")
        headers = list(sheet.cells.columns)
        # The first version puts the spreadsheet's columns last, under their own names.
        last = headers[headers.index("display") + 1 :] if "display" in headers else []
        own = [header for header in headers if header.startswith(SPREADSHEET)] or last
        clips = own or [header for header in headers if header != "Response"]
        columns = {role: SPREADSHEET + role for role in SPREADSHEET_ROLES}
        columns |= {"listener": LISTENER, "answer": "Response", **as_stimulus(sheet, clips)}
        return Preset(sheet, columns, own=own)

    def trials(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Sheet:
        sheet = _responses(sheet, asked)
        if "Trial Number" not in sheet.cells:
            refuse_pooling(sheet, asked, (*QUESTIONS, ZONE))
            return sheet
        refuse_pooling(sheet, asked, SCREENS)
        # Each button is a zone of its own, so zones matter only if a trial has several answers.
        trial = [header for header in map(sheet.find, (*TRIAL, *SCREENS)) if header]
        if not (further := int(sheet.cells.duplicated(trial).sum())):
            return sheet
        refuse_pooling(sheet, asked, ZONES)
        return sheet.telling(
            f"It kept {count(further, 'response')} that followed another in the same trial."
        )


def _responses(sheet: Sheet, asked: Reading) -> Sheet:
    """One download may join tasks of both versions."""
    kinds = pd.Series("", sheet.cells.index, dtype=str)
    for header in (KIND, ZONE):
        if header in sheet.cells:
            own = sheet.cells[header]
            kinds = kinds.mask(own != "", "response" if is_chosen(asked, header) else own)
    answers = kinds.str.startswith("response")
    # A slider logs each of its moves, and then where it was left.
    if (kinds == "response_slider_endValue").any():
        answers &= kinds != "response_slider"
    return sheet.without(~answers, "of events other than responses") if answers.any() else sheet


LAYOUT = Gorilla()
