"""Read a JSON list of records as rows, as jsPsych and Label Studio save their results."""

import json
import re
from pathlib import Path
from typing import Any

from earmark_analysis.errors import InputError
from earmark_analysis.tables.limits import refuse_many_cells

#: Parsed JSON takes many times its size in memory.
LARGEST_MEGABYTES = 100
#: A title in brackets above a CSV header does not fit.
_OPENING = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*([\[{"\]]|-?[\d.]+\s*,)|\{\s*["}])')
_SPACE = re.compile(r"\s*")
#: Keys of the tools whose nested values a layout unpacks.
_KNOWN_KEYS = {"trial_type", "annotations", "annotation_id"}


def is_json(text: bytes) -> bool:
    return bool(_OPENING.match(text))


def json_rows(path: Path, text: bytes) -> list[list[str]]:
    """A header and a row for each record. A nested value stays JSON, as in those tools' CSV."""
    if len(text) > LARGEST_MEGABYTES * 2**20:
        raise InputError(f"{path}: holds over {LARGEST_MEGABYTES} MB of JSON. Export it as CSV.")
    records = _records(path, text.decode("utf-8-sig"))
    if not records or not all(isinstance(record, dict) for record in records):
        raise _not_a_table(path)
    keys = list(dict.fromkeys(key for record in records for key in record))
    refuse_many_cells(path, len(records), len(keys))
    values = (value for record in records for value in record.values())
    if _KNOWN_KEYS.isdisjoint(keys) and any(isinstance(value, dict | list) for value in values):
        raise _not_a_table(path)
    return [
        [*map(json_cell, keys)],
        *([json_cell(record.get(key)) for key in keys] for record in records),
    ]


def json_cell(value: object) -> str:
    """A JSON value as the text of a cell.

    >>> json_cell(None), json_cell(" a "), json_cell({"Q0": True})
    ('', 'a', '{"Q0": true}')
    """
    if value is None:
        return ""
    try:
        text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    except RecursionError:
        raise InputError("A value in the JSON is nested too deeply. Export it again.") from None
    # JSON can spell half of a character, which no report could hold.
    return text.encode(errors="replace").decode()


def _records(path: Path, text: str) -> list[Any]:
    """JATOS and JSON Lines put several values in one file, one after another."""
    decoder, records = json.JSONDecoder(), []
    place = len(text) - len(text.lstrip())
    try:
        while place < len(text):
            value, place = decoder.raw_decode(text, place)
            records += value if isinstance(value, list) else [value]
            place += len(space.group()) if (space := _SPACE.match(text, place)) else 0
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InputError(f"{path}: this JSON cannot be read ({cause}). Export it again.") from error
    return records


def _not_a_table(path: Path) -> InputError:
    return InputError(
        f"{path}: this is JSON, but neither the results of jsPsych or Label Studio nor a list of "
        "plain records. Turn it into a CSV file with a row for each answer."
    )
