"""Rows that were submitted twice. Without a time or a number, like rows are real repeats."""

import re
from pathlib import Path

import pandas as pd

from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document.wording import joined

_STAMP = re.compile(r"(?i)time|date|stamp|(_|\b)at$|start|end|submit|created|finish")
_NUMBERING = re.compile(
    r"(?i)(trial|event|row|item)?[ _.]?(index|number|num|no|nr|n|order|position|count)?"
)
#: A time of day with its seconds, or seconds since 1970.
_CLOCK = re.compile(r".*\d:\d\d:\d\d.*|1\d{9,12}(\.\d+)?")
_COPY = re.compile(r"(?i)( ?\(\d+\)|[ _-]+copy( \d+)?)?\.\w+(\.gz)?$")
#: A smaller file may equal another by chance.
FEWEST_ROWS = 5


def without_copies(sheet: Sheet, listener: str | None) -> Sheet:
    """`listener` is that column's header. Two listeners' trials are numbered alike."""
    cells = sheet.cells
    for column in cells.columns if len(cells) else ():
        sample = next((text for text in cells[column].iloc[:200] if text), "")
        timed = _STAMP.search(column) and _CLOCK.fullmatch(sample)
        if timed or (listener and _NUMBERING.fullmatch(column) and sample.isdigit()):
            if cells[column].is_unique:
                break
            keys = list(dict.fromkeys([column, listener or column]))
            sheet = sheet.without(_copies(sheet.cells, keys), "submitted twice")
    return sheet


def _copies(cells: pd.DataFrame, keys: list[str]) -> "pd.Series[bool]":
    """One time may stand for a whole session. It was sent twice only if all of it comes twice."""
    copies = pd.Series(False, cells.index)
    rows = cells[cells.duplicated(keys, keep=False) & (cells[keys[0]] != "")]
    if len(rows) and (again := rows.duplicated()).any():
        alone = ~rows.duplicated(keep=False)
        sent_once = alone.groupby([rows[key] for key in keys]).transform("any")
        copies[rows.index[again & ~sent_once]] = True
    return copies


def without_copied_files(sheet: Sheet, listener: str | None) -> Sheet:
    """Such as "ann (1).csv", ann.xlsx beside ann.csv, or all.csv beside the files that it joins."""
    if sheet.origin.places is None or (files := sheet.places["file"]).nunique() == 1:
        return sheet
    # Without a listener column, two people may well have given the same answers.
    stems = {file: "" if listener else _COPY.sub("", file) for file in files.unique()}
    rows = pd.util.hash_pandas_object(sheet.cells.assign(**{"": files.map(stems)}), index=False)
    elsewhere = files.groupby(rows).transform("first") != files
    copied = elsewhere.groupby(files).transform("all") & (
        files.groupby(files).transform("size") >= FEWEST_ROWS
    )
    names = joined(Path(file).name for file in files[copied].unique())
    return sheet.without(copied, f"of {names}, which other files hold too")
