"""Checks on the columns beside the answer, in files that other programs wrote."""

import re
from collections.abc import Sequence

from earmark_analysis.answers.codes import as_it_stands
from earmark_analysis.answers.codings import MAYBE_NOTHING, NOTHING
from earmark_analysis.answers.layouts.asking import refuse_pooling
from earmark_analysis.answers.matching import matching
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.roles import Role
from earmark_analysis.answers.selection import SHARED_ROLES, tested
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import Cure, listing

_KIND_OF_TRIAL = re.compile(r"(?i)phase|block|type|stage|task|kind|section|session|practice")
_PRACTICE = re.compile(r"(?i)practi[cs]e.*|warm.?up.*|familiari[sz]ation")
_EVENT = re.compile(r"(?i)(event|action)([ _.]?(type|name))?")
_ANSWERING = ("respon*", "answer*", "rat*", "submit*")


def with_other_roles_checked(sheet: Sheet, roles: Sequence[Role], reading: Reading) -> Sheet:
    for role in roles:
        if role.name not in sheet.cells or role.name == "answer":
            continue
        if role.blank and (role.number or role.choices):
            cells = sheet.cells[role.name]
            nothing = [text for text in cells.unique() if text and text.casefold() in NOTHING]
            sheet = sheet.with_columns({role.name: cells.mask(cells.isin(nothing), "")})
        if role.name == "truth" and role.choices:
            _refuse_other_truths(sheet, role.choices)
        if role.name == "listener":
            _refuse_nameless(sheet, reading)
    decided = {*SHARED_ROLES, *(role.name for role in roles), *dict(reading.only)}
    for header in sheet.cells.columns:
        if header.casefold() not in map(str.casefold, decided):
            _refuse_practice(sheet, header)
            if _logs_events(sheet, header):
                refuse_pooling(sheet, reading, [header])
    return sheet


def _refuse_other_truths(sheet: Sheet, choices: Sequence[str]) -> None:
    truth = sheet.cells["truth"][tested(sheet)]
    if others := [text for text in truth.unique() if text.casefold() not in ("", *choices)]:
        cures = [
            Cure(
                f"If it means {own[0]}",
                "recode",
                tuple(map("=".join, zip(others[:2], own, strict=False))),
            )
            for own in (choices, choices[::-1])
        ]
        cause = f"{{}} is not one of: {listing(choices)}."
        raise sheet.origin.error(truth[truth.isin(others)], cause, *cures)


def _refuse_nameless(sheet: Sheet, reading: Reading) -> None:
    """All whose name is missing would count as one person."""
    names = sheet.cells["listener"]
    doubted = names[names.isin(set(MAYBE_NOTHING) - set(matching(MAYBE_NOTHING, reading.keep)))]
    if len(doubted):
        header = sheet.origin.headers.get("listener", "listener")
        raise sheet.origin.error(
            doubted,
            "{} could be one listener's name, or stand for names that are missing.",
            Cure("To leave those rows out", "without", (f"{header}={doubted.iloc[0]}",)),
            as_it_stands([doubted.iloc[0]], "If it is a name"),
        )


def _refuse_practice(sheet: Sheet, header: str) -> None:
    if not _KIND_OF_TRIAL.search(header):
        return
    kinds = sheet.cells[header][tested(sheet)]
    texts = kinds.unique().tolist()
    marked = re.fullmatch(r"(?i)(is)?[ _]?practice", header)
    practice = matching(texts, ["true,1,yes"]) if marked else [*filter(_PRACTICE.fullmatch, texts)]
    if 0 < len(practice) < len(texts):
        raise sheet.origin.error(
            kinds[kinds.isin(practice)],
            "{} seems to mark a practice trial.",
            Cure("To leave those out", "without", (f"{header}={','.join(practice)}",)),
            Cure("If they count", "only", (f"{header}=*",)),
        )


def _logs_events(sheet: Sheet, header: str) -> bool:
    """In a log, a row for playing a clip may have a number where the answers stand."""
    return bool(_EVENT.fullmatch(header) and matching(sheet.cells[header].unique(), _ANSWERING))
