"""The option `names`: a part's twin, analyzed under the names that the report prints.

Replacing names in finished sentences could not tell a system named "3" or "A" from the words
around it. So the twin's answers are renamed, and the first analysis keeps the data's own names.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from earmark_analysis.context import PartContext, StudyContext
from earmark_analysis.document import charts
from earmark_analysis.document.blocks import Block, Figure, Section, TableBlock
from earmark_analysis.errors import InputError, suggestion
from earmark_analysis.reports.factors.attributes import columns_of
from earmark_analysis.reports.parts import PartAnalysis
from earmark_analysis.scoring.printed_names import read_names

#: The options whose values are names.
NAMING = ("baseline", "reference", "target", "join", "kinds", "leave_out", "planned", "contenders")
#: The columns of a table that say what a row is about.
NAME_COLUMNS = ("system", "condition", "name", "label")
_VERSUS = re.compile(r"(\s+vs\.?\s+)", re.IGNORECASE)


class Family(NamedTuple):
    """Columns whose values name the same things, and what joins several names in one cell."""

    columns: Sequence[str]
    joiner: str = ""

    def pieces(self, column: str, cell: str) -> list[str]:
        is_joined = self.joiner and column not in ("system", "first", "second")
        return cell.split(self.joiner) if is_joined else [cell]


def file_as_printed(part: PartAnalysis) -> PartAnalysis:
    """In a file, a name that no answer has is a slip."""
    names = read_names(part.options.names)
    for sentence in _unknown([part], names):
        raise InputError(sentence)
    return as_printed(part, names)


def all_as_printed(parts: Sequence[PartAnalysis]) -> tuple[list[PartAnalysis], list[str]]:
    """Under one set of names, so that what matched between them still does, and nothing else."""
    names = {name: new for part in parts for name, new in read_names(part.options.names).items()}
    try:
        _refuse_merging(names, _known(parts) if names else set(), "")
        return [as_printed(part, names) for part in parts], list(_unknown(parts, names))
    except InputError as error:
        return list(parts), [f"The names are printed as the answers have them. {error}"]


def study_as_printed(
    parts: Mapping[str, PartAnalysis],
) -> tuple[dict[str, PartAnalysis], list[str]]:
    """One part's names serve the others too. A fault in them is a note, and costs no result."""
    own = {name: read_names(part.options.names) for name, part in parts.items()}
    shared = {name: printed for names in own.values() for name, printed in names.items()}
    printed, notes = dict(parts), list(_unknown(list(parts.values()), shared))
    for name, part in parts.items():
        try:
            printed[name] = as_printed(part, {**own[name], **shared, **own[name]})
        except InputError as error:
            notes.append(f"The part “{name}” keeps its own names. {error}")
    return printed, notes


def supplements_as_printed(
    context: StudyContext, parts: Mapping[str, PartAnalysis]
) -> StudyContext:
    def renamed(part: PartContext) -> PartContext:
        given = parts[part.name].context.given_names if part.name in parts else {}
        names = {name: printed for printed, name in given.items()}

        def cell(column: str, value: Any) -> Any:
            is_name = column in (*NAME_COLUMNS, "group") and isinstance(value, str)
            return _by_sides(names, value) if is_name else value

        extras = [
            replace(one, rows=[{k: cell(k, v) for k, v in row.items()} for row in one.rows])
            for one in part.supplements
        ]
        return replace(part, supplements=extras)

    return replace(context, parts=list(map(renamed, context.parts)))


def printed_tables(part: PartAnalysis) -> dict[str, Callable[[], pd.DataFrame | None]]:
    def ordered(make: Callable[[], pd.DataFrame | None]) -> pd.DataFrame | None:
        return (
            None if (rows := make()) is None else rows_in_order(rows, [*part.context.given_names])
        )

    return {name: partial(ordered, make) for name, make in part.tables().items()}


def _families(part: PartAnalysis) -> Iterator[tuple[Family, set[str]]]:
    """A name belongs to the first that has it, so that system 1 is not group 1 too."""
    cells, whole = part.sheet.cells, part.whole
    sides = [side for side in ("first", "second") if side in cells]
    same = [
        f"{side}_speaker"
        for side in sides
        if f"{side}_speaker" in cells and cells[side].equals(cells[f"{side}_speaker"])
    ]
    by = [columns_of(whole, name) for name in getattr(part.options, "by", ()) if part.analyses]
    for family in (
        Family(["system", "condition", *sides, *same], "/"),
        Family(whole.label_columns, "|"),
        *map(Family, [["group"], *by]),
    ):
        columns = [column for column in family.columns if column in cells]
        found = {
            name
            for column in columns
            for cell in cells[column].unique()
            for name in (cell, *family.pieces(column, cell))
        }
        offered = part.context.choices if family.joiner == "|" and columns else ()
        yield family._replace(columns=columns), {*found, *offered} - {""}


def _known(parts: Sequence[PartAnalysis]) -> set[str]:
    return {name for part in parts for _, own in _families(part) for name in own}


def _unknown(parts: Sequence[PartAnalysis], names: Mapping[str, str]) -> Iterator[str]:
    """A sentence on each that no answer has."""
    known = _known(parts) if names else set()
    for name in names:
        if name not in known:
            yield (
                f"Option 'names': no system, condition, label or group is named '{name}'. "
                + suggestion(name, sorted(known))
            )


def as_printed(part: PartAnalysis, names: Mapping[str, str]) -> PartAnalysis:
    """Names that this part does not have are passed over."""
    if not names:
        return part
    columns, used = {}, dict[str, str]()
    for family, known in _families(part):
        own = {name: names[name] for name in known - used.keys() if name in names}
        _refuse_merging(own, known, family.joiner)
        used |= own
        for column in family.columns if own else ():
            cells = part.sheet.cells[column]
            rename = partial(_renamed, own, family.joiner, partial(family.pieces, column))
            columns[column] = cells.map({cell: rename(cell) for cell in cells.unique()})
    context = part.context
    choices, plan = context.choices, context.plan_at_opening
    if part.whole.label_columns:
        choices = {used.get(label, label): words for label, words in choices.items()}
    context = replace(
        context,
        options=_options(part.options.model_dump(exclude_unset=True), used),
        choices=choices,
        anchors=[used.get(name, name) for name in context.anchors],
        plan_at_opening=plan and replace(plan, **_options({"planned": plan.planned}, used)),
        given_names={used[name]: name for name in names if name in used},
    )
    return PartAnalysis(type(part.whole), part.sheet.with_columns(columns), context)


def _renamed(
    names: Mapping[str, str], joiner: str, split: Callable[[str], list[str]], cell: str
) -> str:
    return names.get(cell) or joiner.join(names.get(piece, piece) for piece in split(cell))


def _by_sides(names: Mapping[str, str], name: str) -> str:
    """A name, or a condition such as N/SF."""
    return _renamed(names, "/", lambda text: text.split("/"), name)


def _refuse_merging(names: Mapping[str, str], known: set[str], joiner: str) -> None:
    printed = [names.get(name, name) for name in known]
    for name, new in names.items():
        if printed.count(new) > 1 and new != name:
            raise InputError(
                f"Option 'names': '{name}' would be printed as '{new}', and so would another. "
                "Give each its own name."
            )
        if joiner == "|" and joiner in new:
            raise InputError(f"Option 'names': '{new}' holds |, which joins tags. Leave it out.")


def _options(options: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    def renamed(option: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: renamed(option, item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [renamed(option, item) for item in value]
        if option == "planned":
            return "".join(_by_sides(names, piece) for piece in _VERSUS.split(value))
        return value and names.get(value, value)

    return {key: renamed(key, value) if key in NAMING else value for key, value in options.items()}


def rows_in_order(rows: pd.DataFrame, order: Sequence[str]) -> pd.DataFrame:
    """By the column of names, within whatever the columns of text before it divide."""
    column = next((name for name in rows.columns if name in NAME_COLUMNS), None)
    if column is None or not order or rows.empty:
        return rows
    before = rows.iloc[:, : list(rows.columns).index(column)].select_dtypes(exclude="number")
    runs = before.astype(str).ne(before.astype(str).shift()).any(axis=1).cumsum()
    keys = list(zip(runs, charts.ranks(rows[column], order), strict=True))
    return rows.iloc[sorted(range(len(rows)), key=keys.__getitem__)]


def section_in_order(section: Section, order: Sequence[str]) -> Section:
    def ordered(block: Block) -> Block:
        if isinstance(block, TableBlock):
            return replace(block, rows=rows_in_order(block.rows, order))
        if isinstance(block, Figure):
            return replace(block, draw=partial(charts.draw_in_order, block.draw, order))
        return block

    return replace(section, blocks=list(map(ordered, section.blocks))) if order else section
