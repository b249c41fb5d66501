"""Praat's ExperimentMFC: the table that "Collect to Table" makes of its results."""

from earmark_analysis.answers.layouts.base import Layout, Preset
from earmark_analysis.answers.listeners import FILE_NAME
from earmark_analysis.answers.numbers import number_in
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet

HEADERS = ["subject", "stimulus", "response"]
SIDES = ("first", "second")


class Praat(Layout):
    description = "results from Praat's ExperimentMFC"
    headers = ("reactionTime",)

    def fits(self, sheet: Sheet) -> bool:
        headers = list(sheet.cells.columns)
        return headers[:3] == HEADERS and set(headers[3:]) <= {
            "goodness",
            "reactionTime",
            FILE_NAME,
        }

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        columns = {"listener": "subject", "answer": "response"}
        # A tab-separated file has ? for an empty cell. It is also how some write a glottal stop.
        skipped = sheet.cells["response"].isin(["", "?"] if "?" not in asked.keep else [""])
        if "reactionTime" in sheet.cells:
            skipped &= sheet.cells["reactionTime"] == "0"
        # Goodness is counted from 1, and stays 0 where none was given.
        if (asked.header_for("answer") or "").casefold() == "goodness":
            skipped |= sheet.cells[sheet.require("goodness")] == "0"
        sheet = sheet.without(skipped, "with no answer")
        responses = set(sheet.cells["response"].str.casefold())
        # A stimulus names its sounds with commas between them, and then any text after a bar.
        sounds = sheet.cells["stimulus"].str.split("|").str[0].str.split(",")
        sizes, told = set(map(len, sounds)), None
        if sizes == {2}:
            sheet = sheet.with_columns({s: sounds.str[i].str.strip() for i, s in enumerate(SIDES)})
            told = "same-different" if responses <= {"same", "different"} else None
        elif sizes == {1} and any(number_in(text) is None for text in responses):
            told = "classification"
        return Preset(sheet, columns, told, own=["stimulus"])


LAYOUT = Praat()
