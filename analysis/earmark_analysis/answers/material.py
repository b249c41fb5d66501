"""Columns that tell what was heard, under names of the researcher's own.

A test that does not allow for sentences or speakers is too sure of itself, and allowing for a
column that turns out not to matter costs little. So these guesses are acted on, and told.
"""

from collections.abc import Sequence

from earmark_analysis.answers.guessing import guess_columns
from earmark_analysis.answers.roles import Role
from earmark_analysis.answers.sheet import Sheet

MATERIAL = ("sentence", "speaker", "stimulus")


def with_material(sheet: Sheet, roles: Sequence[Role]) -> Sheet:
    """Each is copied, so that options can still name it by its header."""
    absent = [r.name for r in roles if r.name in MATERIAL and r.optional and r.blank]
    absent = [name for name in absent if name not in sheet.cells]
    free = [name for name in sheet.cells.columns if name not in sheet.origin.headers]
    for role, header in guess_columns(free, absent).items():
        if sheet.cells[header].nunique() > 1:
            sheet = sheet.with_columns({role: sheet.cells[header]}).telling(
                f"It took the {role} from “{header}”, going by that name."
            )
    return sheet
