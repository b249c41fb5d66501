"""Mechanical Turk's batch results: a row for each assignment, with its inputs and its answers."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from earmark_analysis.answers.codings import NOTHING
from earmark_analysis.answers.layouts.asking import chosen_question, is_chosen
from earmark_analysis.answers.layouts.base import Layout, Preset
from earmark_analysis.answers.layouts.unpacking import (
    as_stimulus,
    clip_columns,
    frame_of,
    parsed,
    stacked_as,
)
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.selection import SHARED_ROLES
from earmark_analysis.answers.sheet import Sheet

STATUS, PACKED, INPUT, ANSWER = "AssignmentStatus", "Answer.taskAnswers", "Input.", "Answer."
INPUT_ROLES = ("system", "sentence", "speaker", "condition", "first", "second", "truth", "stimulus")
_REMARKS = re.compile(r"(?i)comment|feedback")
_LAST_NUMBER = re.compile(r"(.*?)[_-]?(\d{1,6})(\D*)")

#: Headers that differ only in a number, by that number.
Series = dict[int, str]


class MechanicalTurk(Layout):
    description = "results from Mechanical Turk"
    headers = ("HITId", "WorkerId", STATUS)

    def fits(self, sheet: Sheet) -> bool:
        return STATUS in sheet.cells or ("WorkerId" in sheet.cells and bool(_under(sheet, ANSWER)))

    def preset(self, sheet: Sheet, asked: Reading, paradigm: str | None) -> Preset:
        sheet = _without_earlier_downloads(sheet)
        if STATUS in sheet.cells and not is_chosen(asked, STATUS):
            sheet = _without_rejected(sheet)
        sheet = _with_choices(_unpacked(sheet), asked)
        answers, own = _under(sheet, ANSWER), _under(sheet, INPUT)
        played = clip_columns(sheet, answers)
        series = _series([*own, *answers])
        paired = {
            name: one
            for name, one in series.items()
            if name.startswith(ANSWER) and _partners(sheet, name, series)
        }
        in_series = {header: name for name, one in paired.items() for header in one.values()}
        questions = dict.fromkeys(
            in_series.get(header, header)
            for header in answers
            if header not in played and not _REMARKS.search(header) and any(sheet.cells[header])
        )
        ready = sheet.find("answer") and not asked.header_for("answer")
        name = None if ready else chosen_question(sheet, asked, list(questions))
        clips = [*own, *played]
        if name in paired:
            partners = _partners(sheet, name, series)
            slots = [
                {"answer": header} | {new: one[number] for new, one in partners.items()}
                for number, header in sorted(paired[name].items())
            ]
            sheet = stacked_as(sheet, name, slots, [{} for _ in slots])
            pairs = " and ".join(f"“{header}”" for header in list(slots[0].values())[1:])
            sheet = sheet.telling(
                f"Columns were paired by number: “{slots[0]['answer']}” with {pairs}."
            )
            clips, own = list(partners), [*partners, *_under(sheet, INPUT)]
        columns = {"listener": "WorkerId", **as_stimulus(sheet, clips)}
        columns |= {role: INPUT + role for role in INPUT_ROLES if sheet.find(INPUT + role)}
        return Preset(sheet, columns | ({"answer": name} if name else {}), own=own)


def _under(sheet: Sheet, prefix: str) -> list[str]:
    return [header for header in sheet.cells.columns if header.startswith(prefix)]


def _without_rejected(sheet: Sheet) -> Sheet:
    """Work is reviewed offline by writing a reason under Reject, and uploading the file."""
    sheet = sheet.without(sheet.cells[STATUS].str.casefold() == "rejected", "of rejected work")
    if "Reject" not in sheet.cells:
        return sheet
    marked = ~sheet.cells["Reject"].str.casefold().isin([*NOTHING, "", "0", "false", "no"])
    waiting = sheet.cells[STATUS].str.casefold() == "submitted"
    return sheet.without(marked & waiting, "of work that is marked in the column “Reject”")


def _without_earlier_downloads(sheet: Sheet) -> Sheet:
    """An assignment that was reviewed between two downloads is in both, in rows that differ."""
    if not {STATUS, "AssignmentId"} <= set(sheet.cells.columns):
        return sheet
    files, ids = sheet.places["file"], sheet.cells["AssignmentId"]
    reviewed_first = (sheet.cells[STATUS] == "Submitted").sort_values(kind="stable").index
    latest = files[reviewed_first].groupby(ids).transform("first")[ids.index]
    return sheet.without((files != latest) & (ids != ""), "that another file has too")


def _unpacked(sheet: Sheet) -> Sheet:
    """A crowd-form sends all its fields as JSON. They get the columns that they otherwise have."""
    if PACKED not in sheet.cells:
        return sheet
    packed = sheet.cells[PACKED]
    forms = [parsed(text or "[{}]") for text in packed]
    whole = [isinstance(one, list) and len(one) == 1 and isinstance(one[0], dict) for one in forms]
    if not all(whole):
        cause = "{} is not the JSON of a crowd-form. Download the results again."
        raise sheet.origin.error(packed[[not one for one in whole]], cause)
    fields = frame_of(sheet, [_flat(form) for (form,) in forms]).set_axis(packed.index)
    rest = sheet.cells.drop(columns=[PACKED, *fields.columns], errors="ignore")
    return replace(sheet, cells=pd.concat([rest, fields], axis=1))


def _flat(form: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in form.items():
        inner = value if isinstance(value, dict) else {"": value}
        flat |= {ANSWER + name + f".{key}" * bool(key): one for key, one in inner.items()}
    return flat


def _with_choices(sheet: Sheet, asked: Reading) -> Sheet:
    """A crowd-form gives each button a column of true or false, as Answer.quality.4."""
    buttons = defaultdict(list)
    for header in () if asked.wide else _under(sheet, ANSWER):
        found = re.fullmatch(r"(Answer\..+?)\.(.+)", header)
        flags = set(map(str.casefold, sheet.cells[header].unique())) if found else set()
        if (
            found
            and flags - {""}
            and flags <= {"true", "false", ""}
            and found[1] not in sheet.cells
        ):
            buttons[found[1]].append(header)
    for name, headers in buttons.items():
        if asked.header_for("answer") in headers:
            continue
        labels = [header.removeprefix(f"{name}.") for header in headers]
        pressed = (
            "|".join(
                label for label, flag in zip(labels, row, strict=True) if flag.lower() == "true"
            )
            for row in sheet.cells[headers].to_numpy()
        )
        cells = sheet.cells.drop(columns=headers).assign(**{name: list(pressed)})
        sheet = replace(sheet, cells=cells)
    return sheet


def _series(headers: list[str]) -> dict[str, Series]:
    """
    >>> _series(["Answer.q1.label", "Answer.q2.label", "Input.mp3"])
    {'Answer.q.label': {1: 'Answer.q1.label', 2: 'Answer.q2.label'}}
    """
    series = defaultdict[str, Series](dict)
    for found in filter(None, map(_LAST_NUMBER.fullmatch, headers)):
        series[found[1] + found[3]][int(found[2])] = found[0]
    return {name: one for name, one in series.items() if len(one) > 1 and name not in headers}


def _partners(sheet: Sheet, question: str, series: Mapping[str, Series]) -> dict[str, Series]:
    """The series that say what a question was about, by the names of their new columns.

    A page that shuffles its clips, as P.808's does, sends them back among the answers. The inputs
    are then in another order.
    """
    alike = {n: one for n, one in series.items() if one.keys() == series[question].keys()}
    cells = {n: sheet.cells[[one[k] for k in sorted(one)]].to_numpy() for n, one in alike.items()}
    inputs = [name for name in alike if name.startswith(INPUT)]
    played = [
        n for n in alike if n not in (*inputs, question) and clip_columns(sheet, alike[n].values())
    ]
    if played and not any((cells[a] == cells[b]).all() for a in inputs for b in played):
        return {name: alike[name] for name in played}
    partners = {}
    for name in inputs:
        short = name.removeprefix(INPUT)
        taken = short.casefold() in ("", "answer", "listener", *SHARED_ROLES) or sheet.find(short)
        partners[name if taken else short] = alike[name]
    return partners


LAYOUT = MechanicalTurk()
