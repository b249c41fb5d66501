"""Gives a draft's clips the attributes in a table, whichever of the two came first."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict

from earmark_analysis.errors import InputError
from earmark_experiments.apps.stimuli.models import Intake
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.planning.attributes import named_attributes
from earmark_experiments.protocol.study.file_table import FileFinder, FileTable
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.stimuli_table import (
    not_listed_in,
    refuse_too_many,
    stimulus_from,
)
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus
from earmark_experiments.services.stimuli.file_names import cells_of, pattern_of

Row = dict[str, str]


def intake_of(study: Study) -> Intake:
    intake = Intake.of(study)
    if not pattern_of(study.protocol):
        intake.table_columns = list(study.attributes)
    return intake


def pattern_left(pattern: str, attributes: Collection[str], intake: Intake) -> str:
    """The pattern, unless tables now supply every attribute."""
    return "" if intake.table_columns and set(attributes) <= set(intake.table_columns) else pattern


def forget_rows(intake: Intake, attributes: Mapping[str, str]) -> None:
    """A clip with these attributes has come, so rows that say the same no longer wait for one."""
    intake.absent = [row for row in intake.absent if not says_the_same(row, attributes)]


def says_the_same(row: Mapping[str, str], attributes: Mapping[str, str]) -> bool:
    shared = row.keys() & attributes.keys()
    return bool(shared) and all(row[name] == attributes[name] for name in shared)


def table_of(intake: Intake) -> FileTable | None:
    return FileTable(**intake.table) if intake.table else None


def keep_table(intake: Intake, table: FileTable | None, fault: str = "") -> None:
    if table:
        refuse_too_many(len(table.rows))
    intake.table, intake.table_fault, intake.absent = table and asdict(table), fault, []


def with_table(
    clips: Sequence[Stimulus],
    covered: Collection[str],
    table: FileTable,
    intake: Intake,
    protocol: Protocol,
    *,
    again: bool = False,
) -> list[Stimulus]:
    """Notes in `intake` what the table leaves over. If it is refused, `intake` stays as it was.

    Each `covered` clip needs a row, or is left out. A table applied `again` changes no others.
    """
    if not table.column:
        keep_table(intake, table)
        return list(clips)
    rows, absent = rows_by_file(table, [clip.file for clip in clips])
    if again:
        awaited = {row["file"] for row in intake.absent}
        rows = {file: row for file, row in rows.items() if file in covered}
        absent = [row for row in absent if row["file"] in awaited]
    keep_table(intake, table)
    intake.absent = absent
    if not rows:
        return list(clips)
    staying = list(clips[0].attributes)
    if len(covered) == len(clips) and table.attributes:
        typed = set(staying) - set(intake.table_columns) if intake.pattern_typed else set()
        staying = [name for name in staying if name in typed | _in_use(protocol)]
    names = list(dict.fromkeys([*staying, *table.attributes]))
    intake.table_columns = [n for n in names if n in (*intake.table_columns, *table.attributes)]
    described = []
    for clip in clips:
        cells = {name: clip[name] for name in names} | cells_of(clip, attributes=False)
        if row := rows.get(clip.file):
            if intake.unlisted.pop(clip.file, None):
                cells["role"] = "test"
            cells |= row | {"file": clip.file}
            # An empty `expected` column must not leave a check that was set by hand without one.
            cells["expected"] = cells["expected"] or clip.expected * ("role" not in row)
        elif clip.file in covered and clip.role == "test":
            cells["role"], intake.unlisted[clip.file] = UNUSED, not_listed_in(table.name)
        described.append(stimulus_from(cells))
    return described


def rows_by_file(table: FileTable, files: Sequence[str]) -> tuple[dict[str, Row], list[Row]]:
    """The row of each file that has one, and the rows that have no file."""
    finder, rows, absent = FileFinder(files, table), dict[str, Row](), []
    for place, cells in table.entries():
        with naming(place):
            stimulus_from(cells)
            if not (file := finder.find(cells)):
                absent.append(cells)
            elif rows.setdefault(file, cells) is not cells:
                raise InputError(f"{file} has an earlier row too. Remove one of them.")
    return rows, absent


def _in_use(protocol: Protocol) -> set[str]:
    """The attributes that its parts name."""
    names = set()
    for part in protocol.listening_parts.values():
        names |= {name for keys in (part, part.design) for _, name in named_attributes(keys)}
        names |= {name for alternative in part.where for name in alternative}
    return names
