"""What a menu of columns can offer for each role, before the answers are known to be readable."""

from collections.abc import Sequence

from earmark_analysis.answers.attributes import read_clips
from earmark_analysis.answers.guessing import guess_columns
from earmark_analysis.answers.listeners import FILE_NAME
from earmark_analysis.answers.pipeline import Opened
from earmark_analysis.answers.selection import SHARED_ROLES
from earmark_analysis.tables.patterns import compile_pattern


def columns_on_offer(opened: Opened) -> list[str]:
    """The file's own, and those that the options will add."""
    return list(dict.fromkeys([*opened.sheet.cells.columns, *_added(opened), FILE_NAME]))


def guess_roles(opened: Opened, roles: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The column that fills a role unasked, where there is one, and a guess for other roles."""
    sheet, reading = opened.sheet, opened.reading
    columns = [*sheet.cells.columns, *_added(opened)]
    by_name = {header.casefold(): header for header in columns}
    found = {
        role: header
        for role in roles
        if (header := by_name.get(role) or by_name.get(opened.columns.get(role, "").casefold()))
    }
    if opened.layout.exact:
        return found, {}
    taken = {*found.values(), *reading.columns.values(), *map(by_name.get, SHARED_ROLES)}
    if FILE_NAME not in opened.gathered.sheet.cells:
        taken.add(FILE_NAME)  # That is the file of answers, and no clip.
    wanted = [role for role in roles if role not in found and not reading.header_for(role)]
    return found, guess_columns((one for one in columns if one not in taken), wanted)


def _added(opened: Opened) -> list[str]:
    reading = opened.reading
    patterns = filter(None, (reading.wide, *reading.split.values()))
    added = [name for pattern in patterns for name in compile_pattern(pattern).groupindex]
    if reading.wide:
        added.append("answer")
    if reading.stimuli:
        clips, file = read_clips(reading.stimuli)
        added += [name for name in clips.cells.columns if name != file]
    return added
