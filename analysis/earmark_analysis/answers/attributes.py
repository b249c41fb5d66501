"""Further columns: out of a clip's path, or from a table of clips."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from earmark_analysis.answers.sheet import Origin, Sheet, sheet_from_frame
from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import Ambiguous, Cure, InputError
from earmark_analysis.tables.patterns import compile_pattern, read_names
from earmark_analysis.tables.reading import read_table


def with_split(sheet: Sheet, header: str, pattern: str) -> Sheet:
    """A cell that misses the pattern gives empty cells, since a filter may yet drop its row."""
    tail = re.sub(r"^(\*+/)+", "", pattern.replace("\\", "/"))
    depth = tail.count("/") + 1
    ends = {text: "/".join(_pieces(text)[-depth:]) for text in sheet.cells[header].unique()}
    names = read_names(sorted(set(ends.values())), tail)
    if not names.attributes:
        raise InputError(f"The pattern '{pattern}' names nothing. Put in a blank, as {{system}}.")
    names.refuse_unsettled()
    columns = {}
    for name in names.attributes:
        if taken := sheet.find(name):
            cause = f"{sheet.origin.name}: '{name}' would come both from a column and a pattern."
            raise Ambiguous(cause, [Cure("If the pattern is right", "ignore", (taken,))])
        values = {text: names.read.get(end, {}).get(name, "") for text, end in ends.items()}
        columns[name] = sheet.cells[header].map(values).astype(str)
    told = f"The {joined(columns)} came from the column “{header}”, by the pattern {pattern}."
    return sheet.with_columns(columns).telling(told)


def refuse_unsplit(sheet: Sheet, header: str, pattern: str) -> None:
    cells, field = sheet.cells, next(iter(compile_pattern(pattern).groupindex))
    if (missed := cells[header][(cells[field] == "") & (cells[header] != "")]).size:
        cure = Cure("If it is no part of the test", "without", (f"{header}={missed.iloc[0]}",))
        raise sheet.origin.error(missed, f"{{}} does not fit the pattern {pattern}.", cure)


def with_stimuli(sheet: Sheet, header: str, path: Path) -> Sheet:
    """Add the columns of the table at `path`, whose `file` is the clip under `header`."""
    table = read_table(path, required=["file"])
    frame = pd.DataFrame(table.rows, columns=table.columns, dtype=object)
    clips = sheet_from_frame(frame, Origin(str(path)), table.row_numbers)
    file = clips.require("file")
    files = (own := clips.cells.drop_duplicates())[file]
    if (twice := files.duplicated()).any():
        raise clips.origin.error(files[twice], "{} is in an earlier row too. Delete one of them.")
    heard = [text for text in sheet.cells[header].unique() if text]
    if not (found := _same_clips(heard, files)):
        raise InputError(
            f"{path}: no file in it is a stimulus of {sheet.origin.name}. It has "
            f"{joined(files, most=2)}, and the answers have {joined(heard, most=2)}."
        )
    added = own.set_index(file).reindex(sheet.cells[header].map(found)).fillna("").astype(str)
    columns = {}
    for name, values in added.set_axis(sheet.cells.index).items():
        if clash := sheet.find(str(name)):
            values = _agreed(sheet, clash, values, path)
        columns[clash or str(name)] = values
    told = f"{path.name} gave the clips their {joined(columns, most=12)}."
    if unknown := [text for text in heard if text not in found]:
        told += f" It lacks {count(len(unknown), 'clip')}: {joined(unknown, most=3)}."
    return sheet.with_columns(columns).telling(told)


def _agreed(sheet: Sheet, header: str, listed: "pd.Series[str]", path: Path) -> "pd.Series[str]":
    own = sheet.cells[header]
    if (differs := (own != listed) & (own != "") & (listed != "")).any():
        cause = f"{{}} is '{listed[differs].iloc[0]}' in {path.name}."
        raise sheet.origin.error(own[differs], cause, Cure("If that is right", "ignore", (header,)))
    return own.where(own != "", listed)


def _same_clips(heard: Iterable[str], files: Iterable[str]) -> dict[str, str]:
    """Each clip's file: the one with its path, or else the only one that ends as it does."""
    paths, endings = {}, defaultdict(list)
    for file in files:
        pieces = tuple(_pieces(file))
        paths[pieces] = file
        for start in range(len(pieces)):
            endings[pieces[start:]].append(file)
    found = {}
    for text in heard:
        pieces = tuple(_pieces(text))
        shorter = [paths[end] for i in range(len(pieces)) if (end := pieces[i:]) in paths]
        if len(candidates := shorter[:1] or endings.get(pieces, [])) == 1:
            found[text] = candidates[0]
    # A bare name that several folders have says nothing of which is meant.
    owners = defaultdict(set)
    for text, file in found.items():
        owners[file].add(tuple(_pieces(text)))
    return {
        text: file
        for text, file in found.items()
        if len(owners[file]) == 1 or _pieces(text) == _pieces(file)
    }


def _pieces(path: str) -> list[str]:
    """Of a path from any system, or of a link without its query."""
    return re.split(r"[/\\]", path.partition("?")[0] if "://" in path else path)
