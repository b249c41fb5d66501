"""What several tools have in common: clips' names, JSON inside cells, and unnamed sessions."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from earmark_analysis.answers.listeners import FILE_NAME, with_file_names
from earmark_analysis.answers.sheet import Sheet, as_text
from earmark_analysis.answers.wide import stacked
from earmark_analysis.document.wording import count
from earmark_analysis.tables.json_files import json_cell
from earmark_analysis.tables.limits import refuse_many_cells
from earmark_analysis.tables.patterns import Fields

AUDIO = r"\.(?:wav|mp3|ogg|oga|opus|flac|m4a|aac|aiff?|webm|mp4)"
_CLIP = re.compile(rf"(?i){AUDIO}(\?\S{{0,2000}})?$")


def clip_columns(sheet: Sheet, headers: Iterable[str]) -> list[str]:
    """Those that name sound files."""
    return [h for h in headers if _CLIP.search(next(filter(None, sheet.cells[h].array), ""))]


def as_stimulus(sheet: Sheet, headers: Iterable[str]) -> dict[str, str]:
    """The role `stimulus`, if just one of `headers` names several clips."""
    clips = clip_columns(sheet, headers)
    varying = [h for h in clips if sheet.cells[h][sheet.cells[h] != ""].nunique() > 1] or clips
    return {"stimulus": varying[0]} if len(varying) == 1 else {}


def parsed(text: str) -> Any:
    """The list or the object that a cell holds as JSON, or else None."""
    try:
        return json.loads(text) if text.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return None


def frame_of(sheet: Sheet, records: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Values from JSON as cells of text."""
    keys = {key for record in records for key in record}
    refuse_many_cells(sheet.origin.name, len(records), len(keys) + sheet.cells.shape[1])
    texts = [
        {json_cell(key): as_text(json_cell(value)) for key, value in one.items()} for one in records
    ]
    return pd.DataFrame(texts, range(len(texts)), dtype=object).fillna("").astype(str)


def spread(sheet: Sheet, records: Sequence[Sequence[Mapping[str, Any]]], what: str) -> Sheet:
    """A row for each of a row's `records`, whose keys are further columns. `what` a record is."""
    new = frame_of(sheet, [record for own in records for record in own])
    rows = np.repeat(np.arange(len(records)), [len(own) for own in records])
    cells = sheet.cells.iloc[rows].reset_index(drop=True)
    cells[new.columns] = new
    origin = replace(sheet.origin, places=sheet.places.iloc[rows].reset_index(drop=True))
    long = replace(sheet, cells=cells, origin=origin)
    if len(rows) == len(records):
        return long
    return long.telling(f"With a row for each {what}, there were {count(len(rows), 'row')}.")


def stacked_as(
    sheet: Sheet, question: str, slots: Sequence[Mapping[str, str]], fields: Sequence[Fields]
) -> Sheet:
    """As `stacked`, with the answers under the name by which the `question` is chosen."""
    sheet = stacked(sheet, slots, fields)
    return replace(sheet, cells=sheet.cells.rename(columns={"answer": question}))


def begins_a_file(sheet: Sheet) -> "pd.Series[bool]":
    return ~sheet.places["file"].duplicated()


def with_sessions(sheet: Sheet, starts: "pd.Series[bool]", sign: str) -> Sheet:
    """Listeners who follow one another, each from one of the `starts`, which `sign` tells."""
    files = with_file_names(sheet).cells[FILE_NAME]
    names = "session " + starts.groupby(files).cumsum().astype(str)
    if files.nunique() > 1:
        names = files if starts.sum() == files.nunique() else files + ", " + names
    return sheet.with_columns({"listener": names}).telling(
        "No column names the listeners, so each session was taken as one. A session begins "
        f"{sign}, which gave {count(int(starts.sum()), 'session')}."
    )
