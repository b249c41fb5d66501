"""Any table that no tool's layout fits."""

from earmark_analysis.answers.layouts.base import Layout
from earmark_analysis.answers.sheet import Sheet


class Plain(Layout):
    description = "a plain table"

    def fits(self, sheet: Sheet) -> bool:
        return False


LAYOUT = Plain()
