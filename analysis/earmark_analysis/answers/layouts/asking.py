"""Ask for what a tool leaves to the researcher, with the option for each answer."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.roles import Role
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import Ambiguous, Cure, listing

MOST_OFFERED = 6


def is_given(sheet: Sheet, asked: Reading, role: str) -> bool:
    """Whether an option or a column's own name fills the role."""
    return bool(asked.header_for(role) or sheet.find(role))


def is_chosen(asked: Reading, header: str) -> bool:
    """Whether the researcher has said which of a column's values to keep."""
    return any(name.casefold() == header.casefold() for name, _ in asked.only)


def chosen_question(
    sheet: Sheet, asked: Reading, questions: Sequence[str], *further: Cure
) -> str | None:
    """The only one of `questions`, or the one that is named as the answer."""
    if named := asked.header_for("answer"):
        return next((one for one in questions if one.casefold() == named.casefold()), None)
    if asked.wide or not questions:
        return None
    if len(questions) == 1:
        return questions[0]
    cures = [Cure(f"To analyze {one}", "columns", (f"answer={one}",)) for one in questions]
    raise Ambiguous(
        f"{sheet.origin.name}: the answers could be those in {listing(questions, 30)}.",
        [*cures[:MOST_OFFERED], *further],
    )


def refuse_pooling(sheet: Sheet, asked: Reading, names: Iterable[str]) -> None:
    """Columns that tell one question from another must each have one value, or fill a role."""
    with_roles = {header.casefold() for header in asked.columns.values()}
    for header in filter(None, map(sheet.find, names)):
        if header.casefold() in with_roles or is_chosen(asked, header):
            continue
        if len(values := sheet.cells[header].value_counts().index) > 1:
            cures = [
                Cure(
                    f"To analyze {value or 'the rows without one'}", "only", (f"{header}={value}",)
                )
                for value in values[:MOST_OFFERED]
            ]
            raise Ambiguous(
                f"{sheet.origin.name}: the answers may be to different questions, since '{header}' "
                f"has several values: {listing(value or '(empty)' for value in values)}.",
                [*cures, Cure("If they belong together", "only", (f"{header}=*",))],
            )


def ask_for_roles(sheet: Sheet, roles: Sequence[Role], own: Sequence[str]) -> None:
    """Offer the researcher's `own` columns for a role that the named `sheet` lacks."""
    absent = [role.name for role in roles if not role.optional and role.name not in sheet.cells]
    if not (own and absent and len(sheet.cells)) or {"answer", "listener"}.intersection(absent):
        return
    role, cells = absent[0], sheet.cells
    named = {header: name for name, header in sheet.origin.headers.items()}
    varying = [
        (header, column.iloc[0][:120])
        for header in own
        if named.get(header, "stimulus") == "stimulus"
        and (name := named.get(header, header)) in cells
        and (column := cells[name][cells[name] != ""]).nunique() > 1
    ]
    cures = [
        Cure(f"If '{header}' names it, as in {example}", "columns", (f"{role}={header}",))
        for header, example in varying[:MOST_OFFERED]
    ]
    if role != "stimulus" and "stimulus" in cells:
        path = PurePosixPath(cells["stimulus"].max().replace("\\", "/").partition("?")[0])
        if role == "system" and (mark := "/" if path.parent.name else "_" * ("_" in path.name)):
            when = f"If it begins each clip's name, as in {'/'.join(path.parts[-2:])}"
            pattern = f"stimulus={{system}}{mark}{{sentence}}{path.suffix}"
            cures.insert(0, Cure(when, "split", (pattern,)))
        cures.append(Cure("If a table of the clips has it", "stimuli", ("TABLE.csv",)))
    if cures:
        raise Ambiguous(f"{sheet.origin.name}: no column for {role}.", cures)
