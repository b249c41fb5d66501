"""A study's own responses.csv."""

from earmark_analysis.answers.layouts.base import Layout
from earmark_analysis.answers.sheet import Sheet


class Export(Layout):
    description = "an export from Earmark"
    headers = ("listener", "list", "part", "position", "role", "answer", "analyzed")
    exact = True

    def fits(self, sheet: Sheet) -> bool:
        return set(self.headers) <= set(sheet.cells.columns)


LAYOUT = Export()
