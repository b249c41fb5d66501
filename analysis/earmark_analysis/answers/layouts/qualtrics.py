"""Qualtrics: a row for each response, below the questions' texts and their import ids."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import pandas as pd

from earmark_analysis.answers.layouts.asking import (
    chosen_question,
    is_chosen,
    is_given,
    refuse_pooling,
)
from earmark_analysis.answers.layouts.base import Layout, Preset
from earmark_analysis.answers.layouts.unpacking import as_stimulus, stacked_as
from earmark_analysis.answers.listeners import with_a_listener_a_row
from earmark_analysis.answers.matching import matching
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.document.wording import count
from earmark_analysis.errors import Cure, InputError
from earmark_analysis.tables.patterns import compile_pattern

LOOP, STATEMENT = "loop", "statement"
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']:\s*["']([^"']*)""")
#: By id or else by header: timing, the order of display, the browser, and the analysis of text.
_ABOUT_A_QUESTION = re.compile(
    r"^Q_[A-Z][a-z]|_DO(_.+)?$|_TEXT_\w+$| - (Parent Topic|Topic|Sentiment)"
    r"|_(FIRST_CLICK|LAST_CLICK|PAGE_SUBMIT|CLICK_COUNT|BROWSER|VERSION|OS|RESOLUTION)$"
    r"|_(First Click|Last Click|Page Submit|Click Count|Browser|Version|Operating System"
    r"|Resolution)$"
)
_QUESTION = re.compile(r"(?:(\w+?)_)?(Q(?:ID)?\d[\d.#]*)([_-].*)?")
#: `Status` as a number or in words, and `DistributionChannel`.
_NOT_REAL = {
    "from a preview or a test": r"(?i)1|2|9|17|.*\b(preview|test)\b.*",
    "that Qualtrics marked as spam": r"(?i)8|12|40|.*\bspam",
}


class _Column(NamedTuple):
    """The header 3_Q5_2 is the third loop of Q5, and the second statement of its matrix."""

    header: str
    loop: str
    statement: str


class Qualtrics(Layout):
    description = "results from Qualtrics"
    # The legacy format has V1 and V2 above a row that has ResponseID.
    headers = ("ResponseId", "V1", "V2")

    def fits(self, sheet: Sheet) -> bool:
        if sheet.cells.empty:
            return False
        top, key = sheet.cells.iloc[:2, 0], sheet.find("ResponseId")
        return (
            any(map(_IMPORT_ID.match, top))
            or (top.name == "V1" and list(top[:1]) == ["ResponseID"])
            or bool(key and (sheet.find("StartDate") or _texts_row(sheet)))
            or bool(key and sheet.find("Status") and sheet.cells[key].iloc[0].startswith("R_"))
        )

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        sheet, texts, ids = _below_headers(sheet)
        sheet = _real_responses(sheet, asked)
        unread = [h for h in sheet.cells.columns if _ABOUT_A_QUESTION.search(ids.get(h, h))]
        if asked.wide:
            sheet = replace(sheet, cells=sheet.cells.drop(columns=unread))
            sheet = _with_statements_aligned(sheet, asked, texts)
        if not (is_given(sheet, asked, "listener") or sheet.find("ResponseId") or asked.wide):
            sheet = with_a_listener_a_row(sheet)
        questions = _questions(sheet, ids, unread)
        asking = [column.header for own in questions.values() for column in own]
        own = [h for h in sheet.cells.columns if _is_embedded(h, ids) and h not in asking]
        columns = {"listener": "ResponseId", **as_stimulus(sheet, own)}
        if sheet.find("answer") and not asked.header_for("answer"):
            return Preset(sheet, columns, own=own)
        if not (name := chosen_question(sheet, asked, list(questions), *_as_wide(asking))):
            return Preset(sheet, columns, own=own)
        if sheet.find(name):
            return Preset(sheet, {**columns, "answer": name}, own=own)
        headers = [column.header for column in questions[name]]
        fields = _fields(questions[name], texts)
        sheet = stacked_as(sheet, name, [{"answer": header} for header in headers], fields)
        columns |= {"answer": name, "stimulus": next(iter(fields[0]))}
        return Preset(sheet, columns, own=[*fields[0], *own])

    def trials(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Sheet:
        if LOOP in sheet.cells and STATEMENT not in asked.split:
            refuse_pooling(sheet, asked, [STATEMENT])
        return sheet


def _texts_row(sheet: Sheet) -> bool:
    """Whether the questions' texts stand in the first row, in whatever language."""
    ids = sheet.cells[sheet.require("ResponseId")].iloc[:2].tolist()
    real = [text.startswith("R_") for text in ids]
    return real == [False, True] or ids[:1] in (["Response ID"], ["ResponseID"], ["ResponseId"])


def _below_headers(sheet: Sheet) -> tuple[Sheet, dict[str, str], dict[str, str]]:
    """The responses, and each header's text and import id. Each of several files has those rows."""
    cells = sheet.cells
    if cells.columns[0] == "V1":
        names = {h: text for h, text in cells.iloc[0].items() if re.fullmatch(r"V\d+", str(h))}
        sheet = replace(sheet, cells=(cells := cells.rename(columns=names)))
    is_ids = cells.iloc[:, 0].str.match(_IMPORT_ID.pattern)
    is_texts = is_ids.shift(-1, fill_value=False) & (not is_ids.iloc[0])
    if (key := sheet.find("ResponseId")) and not is_ids.iloc[0] and _texts_row(sheet):
        is_texts |= cells[key] == cells[key].iloc[0]
    texts, ids = _first_filled(sheet, is_texts), _first_filled(sheet, is_ids)
    ids = {h: found[1] for h, text in ids.items() if (found := _IMPORT_ID.match(text))}
    return sheet.without(is_texts | is_ids, "of further headers"), texts, ids


def _first_filled(sheet: Sheet, rows: "pd.Series[bool]") -> dict[str, str]:
    """Each header's first text among those rows. Pandas is slow at this for thousands of loops."""
    columns = zip(sheet.cells.columns, sheet.cells[rows].to_numpy().T, strict=True)
    filled = {str(h): [t for t in texts if isinstance(t, str) and t] for h, texts in columns}
    return {header: texts[0] for header, texts in filled.items() if texts}


def _real_responses(sheet: Sheet, asked: Reading) -> Sheet:
    marks = [h for h in map(sheet.find, ("Status", "DistributionChannel")) if h]
    before = sheet
    for header in () if any(is_chosen(asked, one) for one in marks) else marks:
        for reason, pattern in _NOT_REAL.items():
            sheet = sheet.without(sheet.cells[header].str.fullmatch(pattern), reason)
    if before.cells.empty:
        raise InputError(f"{sheet.origin.name}: there are no responses below the headers.")
    if sheet.cells.empty:
        cause = "every response is a preview, a test or spam."
        cure = Cure("To analyze them all the same", "only", (f"{marks[0]}=*",))
        raise sheet.origin.error(before.cells[marks[0]].iloc[:1], cause, cure)
    finished = sheet.find("Finished")
    if finished and (left := int(sheet.cells[finished].str.casefold().isin(["0", "false"]).sum())):
        return sheet.telling(
            f"The column “{finished}” marks {count(left, 'response')} as unfinished."
        )
    return sheet


def _as_wide(headers: Sequence[str]) -> list[Cure]:
    """The options for a survey that has a question of its own for each clip or sentence."""
    patterns = {
        r"Q\d+": ("If each question is about one clip", "Q{stimulus}"),
        r"Q\d+_\d+": ("If each question has the same systems in one order", "Q{sentence}_{system}"),
    }
    return [
        Cure(when, "wide", (pattern,))
        for form, (when, pattern) in patterns.items()
        if sum(bool(re.fullmatch(form, header)) for header in headers) > 1
    ]


def _with_statements_aligned(sheet: Sheet, asked: Reading, texts: Mapping[str, str]) -> Sheet:
    """A matrix numbers its own statements, so Q1_1 and Q2_1 need not be one system."""
    if not asked.wide.casefold().endswith("_{system}"):
        return sheet
    pattern, ignored = compile_pattern(asked.wide), matching(list(texts), asked.ignore)
    statements = {
        header: text.rpartition(" - ")[2]
        for header, text in texts.items()
        if header in sheet.cells and header not in ignored and " - " in text
        if pattern.fullmatch(header) and header.rpartition("_")[2].isdecimal()
    }
    places = {(text, header.rpartition("_")[2]) for header, text in statements.items()}
    numbers = {text: n for n, text in enumerate(dict.fromkeys(statements.values()), 1)}
    renamed = {h: f"{h.rpartition('_')[0]}_{numbers[text]}" for h, text in statements.items()}
    cells = sheet.cells.rename(columns=renamed)
    if len(places) == len(numbers):
        named = {number: text for text, number in sorted(places, key=lambda one: int(one[1]))}
        if not named or len(named) < len(places):
            return sheet
        return sheet.telling(f"The systems are the statements: {_key(named)}.")
    if not cells.columns.is_unique:
        return sheet
    key = _key({str(number): text for text, number in numbers.items()})
    return replace(sheet, cells=cells).telling(
        "The questions list their statements in different orders, so they were numbered anew by "
        f"their texts: {key}."
    )


def _key(texts: Mapping[str, str]) -> str:
    return ", ".join(f"{number} is “{text}”" for number, text in texts.items())


def _is_embedded(header: str, ids: Mapping[str, str]) -> bool:
    """Embedded data has its own name as its id, and Qualtrics' own columns have another."""
    return ids.get(header) == header and not header.startswith("Q_")


def _questions(
    sheet: Sheet, ids: Mapping[str, str], unread: Sequence[str]
) -> dict[str, list[_Column]]:
    """The answered questions' columns. A researcher may rename a question, but not its id."""
    by_id = defaultdict(list)
    for header in sheet.cells.columns.drop(list(unread), errors="ignore"):
        if (found := _QUESTION.fullmatch(ids.get(header, header))) and any(sheet.cells[header]):
            loop, question, ending = found.groups("")
            name = header.removeprefix(f"{loop}_")
            if ending[1:].isdecimal():
                by_id[question, ""].append(_Column(header, loop, name))
            # Of the rest, the box beside a choice such as "Other" is no question.
            elif not re.fullmatch(r"[_-]\d+[_-]TEXT", ending):
                by_id[question, name].append(_Column(header, loop, ""))
    questions = {}
    for (question, name), own in by_id.items():
        if len(own) == 1 and not own[0].loop:
            name = own[0].header
        elif not name:
            name = _shared_start([column.statement for column in own])
            own = [c._replace(statement=c.statement.removeprefix(f"{name}_")) for c in own]
        if not name or name in questions or (len(own) > 1 and sheet.find(name)):
            name = f"{name} ({question})" if name else question
        questions[name] = own
    return questions


def _shared_start(headers: Sequence[str]) -> str:
    """
    >>> _shared_start(["my_mos_1", "my_mos_12"]), _shared_start(["clear", "warm"])
    ('my_mos', '')
    """
    pieces = zip(*(header.split("_")[:-1] for header in headers), strict=False)
    return "_".join(own[0] for own in takewhile(lambda own: len(set(own)) == 1, pieces))


def _fields(columns: Sequence[_Column], texts: Mapping[str, str]) -> list[dict[str, str]]:
    """Each column's loop and statement: by its text if that tells them apart, or else by number."""
    pieces = {}
    for column in columns:
        text = texts.get(column.header, "")
        own = text.split(" - ") if " - " in text else text.rsplit("-", 1)
        pieces[column] = [p.strip() for p in own if not p.startswith(f"{column.loop}_")]
    everywhere = set.intersection(*map(set, pieces.values()))
    fields: list[dict[str, str]] = [{} for _ in columns]
    for field in (LOOP, STATEMENT):
        groups = defaultdict(list)
        for column in columns:
            groups[getattr(column, field)].append(pieces[column])
        names = {
            number: " - ".join(
                p for p in first if p not in everywhere and all(p in other for other in others)
            )
            for number, (first, *others) in groups.items()
        }
        if not all(names.values()) or len(set(names.values())) < len(names):
            names = {number: number for number in groups}
        for own_fields, column in zip(fields, columns, strict=True) if any(groups) else ():
            own_fields[field] = names[getattr(column, field)]
    return fields


LAYOUT = Qualtrics()
