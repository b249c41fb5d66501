"""The steps from files to one part's answers, shared by every way in.

Each step takes a sheet and returns one, counts the rows that it leaves out, and says what else it
did. It rewrites what can mean only one thing, and raises `Ambiguous` at what could mean two.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from earmark_analysis.answers import attributes, listeners
from earmark_analysis.answers.codings import Coding
from earmark_analysis.answers.copies import without_copied_files, without_copies
from earmark_analysis.answers.files import Gathered, Responses, gather, require_in_each_file
from earmark_analysis.answers.filters import emptied, filtered
from earmark_analysis.answers.layouts import PLAIN, all_layouts, layout_of
from earmark_analysis.answers.layouts.asking import ask_for_roles
from earmark_analysis.answers.layouts.base import Layout
from earmark_analysis.answers.matching import items, matching
from earmark_analysis.answers.material import with_material
from earmark_analysis.answers.other_roles import with_other_roles_checked
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.roles import Role, require_columns
from earmark_analysis.answers.selection import SHARED_ROLES, one_part
from earmark_analysis.answers.sessions import without_second_sessions
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.answers.spellings import with_one_spelling
from earmark_analysis.answers.stray_rows import without_total_listeners
from earmark_analysis.answers.wide import from_wide
from earmark_analysis.errors import Ambiguous, Cure, InputError
from earmark_analysis.tables.patterns import compile_pattern


@dataclass(frozen=True)
class Opened:
    """Files whose layout is known. That may tell the paradigm, and so the roles."""

    gathered: Gathered
    sheet: Sheet
    reading: Reading
    #: What the layout supplies.
    columns: Mapping[str, str]
    paradigm: str | None
    options: Mapping[str, Any]
    own: Sequence[str]
    layout: Layout

    def header(self, sheet: Sheet, name: str) -> str | None:
        """A column is named by its role or its header."""
        role = name.strip().casefold()
        names = (self.reading.header_for(role), name, self.columns.get(role))
        return next(filter(None, (sheet.find(one) for one in names if one)), None)

    def required(self, sheet: Sheet, name: str) -> str:
        return self.header(sheet, name) or sheet.require(name)


def role_names(roles: Iterable[Role]) -> list[str]:
    return list(dict.fromkeys([*(role.name for role in roles), *SHARED_ROLES]))


def open_answers(
    responses: Responses, reading: Reading, paradigm: str | None, likely: Sequence[str]
) -> Opened:
    """The `likely` headers tell a table's header from a title above it."""
    named = [*reading.columns.values(), *reading.named]
    known = [header for layout in all_layouts().values() for header in layout.headers]
    # In a wide table, a word such as "first" is likelier an answer than a header.
    likely = ["listener"] if reading.wide else likely
    gathered = gather(responses, [*likely, *named, *known], reading)
    if (sheet := gathered.sheet).cells.empty:
        raise InputError(f"{sheet.origin.name}: there are no rows below the header.")
    layout = layout_of(sheet, reading.layout)
    first = f"Earmark read {gathered.source} as {layout.description}."
    origin = replace(sheet.origin, exact=layout.exact, kept=reading.keep)
    sheet = replace(sheet, origin=origin, told=(first, *sheet.told))
    if not layout.exact:
        own = sheet.find(reading.header_for("listener") or "listener")
        sheet = without_copied_files(without_copies(sheet, own), own)
    if listeners.FILE_NAME in map(str.casefold, named) and not sheet.find(listeners.FILE_NAME):
        sheet = listeners.with_file_names(sheet)
    sheet, whole = _without_ignored(sheet, reading.ignore), sheet
    if reading.ignore and not layout.exact and layout.fits(whole) and not layout.fits(sheet):
        cause = (
            f"{sheet.origin.name}: a column that is ignored is needed to read {layout.description}."
        )
        raise Ambiguous(cause, [Cure("To read it as it stands", "layout", (PLAIN,))])
    preset = layout.preset(sheet, reading, paradigm)
    options = preset.options if paradigm in (None, preset.paradigm) else {}
    paradigm = paradigm or preset.paradigm
    return Opened(
        gathered, preset.sheet, reading, preset.columns, paradigm, options, preset.own, layout
    )


def read_part(
    opened: Opened,
    roles: Sequence[Role],
    coding: Coding,
    part: str | None,
    like: Sheet | None = None,
) -> tuple[str, Sheet]:
    """The part's name, and its rows with columns named for their roles.

    It will be compared with `like`, and so must spell names as that does.
    """
    reading = opened.reading
    sheet = _selected(opened, _reshaped(opened, roles))
    name, sheet = one_part(_named(opened, sheet, roles, coding), part)
    ask_for_roles(sheet, roles, opened.own)
    require_columns(sheet, roles)
    if exact := opened.layout.exact:
        sheet = coding.read(sheet, reading)
    else:
        sheet = coding.read(without_total_listeners(sheet), reading)
        sheet = with_material(with_other_roles_checked(sheet, roles, reading), roles)
    if sheet.cells.empty:
        reasons = "; ".join(f"{n:,} {reason}" for reason, n in sheet.left_out.items())
        raise InputError(f"{sheet.origin.name}: every row is left out ({reasons}).")
    if reading.letter_case or not exact:
        sheet = with_one_spelling(sheet, reading.letter_case, like)
    trial = [role for role in role_names(roles) if role in sheet.cells and role != coding.column]
    return name, sheet if exact else without_second_sessions(sheet, trial, reading.copies)


def _without_ignored(sheet: Sheet, names: Sequence[str]) -> Sheet:
    ignored = matching(sheet.cells.columns, names)
    for name in items(names):
        if "," not in name and not any("," in h for h in ignored) and not matching(ignored, [name]):
            sheet.require(name)
    return replace(sheet, cells=sheet.cells.drop(columns=ignored)) if ignored else sheet


def _reshaped(opened: Opened, roles: Sequence[Role]) -> Sheet:
    sheet, reading = opened.sheet, opened.reading
    made: set[str] = set()
    if reading.wide:
        used = [*role_names(roles), *reading.named]
        spared = {opened.header(sheet, name) for name in used if name != "answer"}
        spared |= {name for name in sheet.cells.columns if name.startswith("listener_")}
        patterns = (reading.wide, *reading.split.values())
        fields = {name for pattern in patterns for name in compile_pattern(pattern).groupindex}
        if not ("listener" in fields or reading.header_for("listener")) and not opened.header(
            sheet, "listener"
        ):
            sheet, spared = listeners.with_a_listener_a_row(sheet), {*spared, "listener"}
        sheet = from_wide(sheet, reading.wide, list(filter(None, spared)), reading.keep)
    for name, pattern in reading.split.items():
        sheet = attributes.with_split(sheet, opened.required(sheet, name), pattern, made)
        made |= set(compile_pattern(pattern).groupindex)
    if reading.stimuli:
        sheet = attributes.with_stimuli(sheet, opened.required(sheet, "stimulus"), reading.stimuli)
    return sheet


def _selected(opened: Opened, sheet: Sheet) -> Sheet:
    reading = opened.reading
    for filters, keep in ((reading.only, True), (reading.without, False)):
        for name, values in filters:
            sheet = filtered(sheet, opened.required(sheet, name), values, keep=keep)
    for name, values in reading.unknown:
        sheet = emptied(sheet, opened.required(sheet, name), values)
    if len(sheet.cells):
        sheet = opened.layout.trials(sheet, reading, opened.paradigm)
    for name, pattern in reading.split.items():
        attributes.refuse_unsplit(sheet, opened.required(sheet, name), pattern)
    return sheet


def _named(opened: Opened, sheet: Sheet, roles: Sequence[Role], coding: Coding) -> Sheet:
    names, reading = role_names(roles), opened.reading
    chosen = {sheet.require(header) for header in reading.columns.values()}
    supplied = {
        role: found
        for role, header in opened.columns.items()
        if role in names and not reading.header_for(role)
        if role == "answer" or not sheet.find(role)
        if (found := sheet.find(header)) and found not in chosen
    }
    if reading.wide and not reading.header_for(coding.column):
        supplied[coding.column] = "answer"
    sheet = sheet.named(names, supplied | reading.columns)
    headers = sheet.origin.headers
    require_in_each_file(opened.gathered, [headers[r] for r in names if r in headers])
    if opened.gathered.headers and "listener" in names and "listener" not in sheet.cells:
        trial = [role.name for role in roles if role.name in headers and role.name != "answer"]
        sheet = listeners.with_a_listener_a_file(sheet, trial)
    return sheet
