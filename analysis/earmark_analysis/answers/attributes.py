"""Further columns: out of a clip's path, or from a table of clips."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from earmark_analysis.answers.codes import codes_apart
from earmark_analysis.answers.codings import NOTHING
from earmark_analysis.answers.numbers import numbers_in
from earmark_analysis.answers.sheet import Origin, Sheet, sheet_from_frame
from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import Cure, InputError
from earmark_analysis.tables.encodings import encoding_warnings
from earmark_analysis.tables.patterns import compile_pattern, read_names
from earmark_analysis.tables.reading import read_table

_FILE_HEADERS = ("file", "filename", "file_name", "filepath", "path", "stimulus", "clip", "wav")
_EXTENSION = re.compile(r"(?i)\.(wav|flac|mp3|ogg|m4a|aiff?)(?=$|\?)")


def with_split(sheet: Sheet, header: str, pattern: str, made: Collection[str]) -> Sheet:
    """A cell that misses the pattern gives empty cells, since a filter may yet drop its row.

    Earlier patterns have `made` some of the columns.
    """
    columns = _fields(sheet.cells[header], pattern)
    sheet = replace(sheet, cells=sheet.cells.rename(columns={header: _source(header, pattern)}))
    for name, values in columns.items():
        if name in made:
            # The two clips of a pair may have different sentences, as in a study's export.
            other = sheet.cells[name]
            columns[name] = values.where(values == other, other + " + " + values)
        elif taken := sheet.find(name):
            columns[name] = _agreed(sheet, taken, values, f"the column '{header}'")
            sheet = replace(sheet, cells=sheet.cells.drop(columns=taken))
    told = f"The {joined(columns)} came from the column “{header}”, by the pattern {pattern}."
    return sheet.with_columns(columns).telling(told)


def refuse_unsplit(sheet: Sheet, header: str, pattern: str) -> None:
    cells = sheet.cells[_source(header, pattern)]
    first = next(iter(_fields(cells, pattern).values()))
    if (missed := cells[(first == "") & (cells != "")]).size:
        cure = Cure("If it is no part of the test", "without", (f"{cells.name}={missed.iloc[0]}",))
        raise sheet.origin.error(missed, f"{{}} does not fit the pattern {pattern}.", cure)


def _source(header: str, pattern: str) -> str:
    """A column that gives a field of its own name goes on as first_stimulus, or the like."""
    replaced = header.casefold() in compile_pattern(pattern).groupindex
    return f"{header.casefold()}_stimulus" if replaced else header


def _fields(cells: "pd.Series[str]", pattern: str) -> "dict[str, pd.Series[str]]":
    tail = re.sub(r"^(\*+/)+", "", pattern.replace("\\", "/"))
    depth = tail.count("/") + 1
    ends = {text: "/".join(_pieces(text)[-depth:]) for text in cells.unique()}
    names = read_names(sorted(set(ends.values())), tail)
    if not names.attributes:
        raise InputError(f"The pattern '{pattern}' names nothing. Put in a blank, as {{system}}.")
    names.refuse_unsettled()
    read = {text: names.read.get(end, {}) for text, end in ends.items()}
    return {
        name: cells.map({text: own.get(name, "") for text, own in read.items()}).astype(str)
        for name in names.attributes
    }


def read_clips(path: Path) -> tuple[Sheet, str]:
    """A table of clips, and the header of its files."""
    table = read_table(path, likely=_FILE_HEADERS)
    frame = pd.DataFrame(table.rows, columns=table.columns, dtype=object)
    clips = sheet_from_frame(frame, Origin(str(path)), table.row_numbers)
    file = next(filter(None, map(clips.find, _FILE_HEADERS)), None) or clips.require("file")
    told = encoding_warnings(path.name, table.encoding, chain(table.columns, *table.rows))
    return replace(_with_numbers_checked(clips, file), told=tuple(told)), file


def with_stimuli(sheet: Sheet, header: str, path: Path) -> Sheet:
    """Add the columns of the table at `path`, whose `file` is the clip under `header`."""
    clips, file = read_clips(path)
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
            values = _agreed(sheet, clash, values, path.name)
        columns[clash or str(name)] = values
    told = f"{path.name} gave the clips their {joined(columns, most=12)}."
    if unknown := [text for text in heard if text not in found]:
        told += f" It lacks {count(len(unknown), 'clip')}: {joined(unknown, most=3)}."
    return sheet.with_columns(columns).telling(" ".join([told, *clips.told]))


def _with_numbers_checked(clips: Sheet, file: str) -> Sheet:
    """A metric that failed on a clip leaves `nan`, or a code."""
    for name, cells in clips.cells.drop(columns=file).items():
        cells = cells.mask(cells.str.casefold().isin(NOTHING), "")
        given = cells[cells != ""]
        if len(given) and not np.isnan(numbers := numbers_in(given.tolist())).any():
            codes = [code for code in codes_apart(numbers.tolist()) if code <= -99 or code >= 999]
            if codes:
                cause = "{} is set apart from the other values. If it means none, empty the cell."
                raise clips.origin.error(given[np.isin(numbers, codes)], cause)
            clips = clips.with_columns({str(name): cells})
    return clips


def _agreed(sheet: Sheet, header: str, listed: "pd.Series[str]", source: str) -> "pd.Series[str]":
    own = sheet.cells[header]
    if (differs := (own != listed) & (own != "") & (listed != "")).any():
        cause = f"{{}} is '{listed[differs].iloc[0]}' in {source}."
        raise sheet.origin.error(own[differs], cause, Cure("If that is right", "ignore", (header,)))
    return own.where(own != "", listed)


def _same_clips(heard: Iterable[str], files: Iterable[str]) -> dict[str, str]:
    """Each clip's file: the one with its path, or else the only one that ends as it does."""
    # Metrics are often listed without the extension.
    bare = not all(any(map(_EXTENSION.search, names)) for names in (heard, files))

    def own_pieces(path: str) -> tuple[str, ...]:
        *folders, name = _pieces(path)
        return (*folders, _EXTENSION.sub("", name) if bare else name)

    paths, endings = {}, defaultdict(list)
    for file in files:
        pieces = own_pieces(file)
        paths[pieces] = file
        for start in range(len(pieces)):
            endings[pieces[start:]].append(file)
    found = {}
    for text in heard:
        pieces = own_pieces(text)
        shorter = [paths[end] for i in range(len(pieces)) if (end := pieces[i:]) in paths]
        if len(candidates := shorter[:1] or endings.get(pieces, [])) == 1:
            found[text] = candidates[0]
    # A bare name that several folders have says nothing of which is meant.
    owners = defaultdict(set)
    for text, file in found.items():
        owners[file].add(own_pieces(text))
    return {
        text: file
        for text, file in found.items()
        if len(owners[file]) == 1 or own_pieces(text) == own_pieces(file)
    }


def _pieces(path: str) -> list[str]:
    """Of a path from any system, or of a link without its query."""
    return re.split(r"[/\\]", path.partition("?")[0] if "://" in path else path)
