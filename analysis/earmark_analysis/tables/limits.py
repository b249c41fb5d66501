"""How large a table may be. A small file can stand for a huge one, so size is checked first."""

from pathlib import Path

from earmark_analysis.errors import InputError

MOST_ROWS = 5_000_000
#: More than a spreadsheet has.
MOST_COLUMNS = 20_000
MOST_CELLS = 100_000_000
MOST_FILES = 20_000
SAVE_AS = 'Save it as XLSX, or as "CSV UTF-8".'


def refuse_many_cells(path: Path | str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{path}: {rows:,} rows of {columns:,} columns are more than the {MOST_CELLS:,} cells "
            "that a table may have. Delete the columns that you do not need, or split it by part."
        )
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{path}: has over {MOST_COLUMNS:,} columns. Delete those that you do not need."
        )
