"""Two evaluations side by side, for any paradigm: differences, their tests, and correlation."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from earmark_analysis.answers.files import Responses, paths_of
from earmark_analysis.document.blocks import Chapter, Document
from earmark_analysis.document.wording import joined
from earmark_analysis.errors import InputError, listing
from earmark_analysis.paradigms.base import Analysis
from earmark_analysis.paradigms.systems.main_model import Modeled
from earmark_analysis.reports.analysis import load_part
from earmark_analysis.reports.bridging import Bridging
from earmark_analysis.reports.chapters import labeled_findings, labeled_sections
from earmark_analysis.reports.differences import UNNAMED, Differences
from earmark_analysis.reports.methods import counts, set_aside, software
from earmark_analysis.reports.pairing import Pairing, measure_rows
from earmark_analysis.reports.parts import PartAnalysis, Slice, stacked_tables
from earmark_analysis.reports.renaming import all_as_printed
from earmark_analysis.reports.report import Report
from earmark_analysis.reports.same_people import left_out_note, pairing_notes
from earmark_analysis.reports.what_was_read import what_was_read

Keys = tuple[tuple[str, str], ...]
UNLIKE = (
    "Accuracy cannot be compared for {}, since one evaluation had only same pairs there, and the "
    "other only different pairs."
)
NO_PLAN = (
    "The option 'planned' compares systems within one evaluation, so give it to analyze and leave "
    "it out here. To compare only some systems, keep their rows with the option only."
)
NO_BRIDGE = (
    "What only one evaluation had can be placed against the other’s systems for ratings, MUSHRA "
    "and transcription alone."
)
#: Options that a study's part may bring along, and that change nothing here.
IDLE = ("planned", "margin", "by", "contenders", "ordinal", "correlate")


def compare(
    first: Responses,
    second: Responses,
    paradigm: str | None = None,
    *,
    names: tuple[str, str] | None = None,
    part: str | tuple[str | None, str | None] | None = None,
    paired: bool | None = None,
    first_options: Mapping[str, Any] | None = None,
    second_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> Report:
    """Compare what two evaluations share. Bad input raises `InputError`.

    Args:
        first: One table of answers, as for `analyze`.
        second: The other. Differences are the first minus the second.
        paradigm: What listeners were asked in both, such as "rating".
        names: What the report calls the two. By default, their files' names. The names to print
            for systems go in `first_options`, and serve both.
        part: The part to compare: one name for both, or one for each.
        paired: By default, listeners with the same participant id or name are the same people,
            unless it is a running number, such as 7 or L007, in two different tables. True pairs
            those too, and False pairs nobody. The tests are valid even where a name is reused.
            If nearly all of one side took both tests, those who took only one are left out.
        first_options: Options for the first alone, such as its own `exclude` or `columns`.
        second_options: Options for the second alone.
        **options: Those for reading and the paradigm's, for both. `help(analyze)` lists them. With
            pool_groups=True, evaluations whose groups differ can be compared. `planned` is refused.

    Returns:
        A `Report`, whose tables are `overall`, `differences` and `correlation`, and `bridged` for
        systems that only one side rated or transcribed.
    """
    parts = part if isinstance(part, tuple) else (part, part)
    own_options = (first_options or {}, second_options or {})
    sides: list[PartAnalysis] = []
    for responses, name, own in zip((first, second), parts, own_options, strict=True):
        sides.append(load_part(responses, paradigm, name, {**options, **own}, *sides))
    if options.get("planned"):
        raise InputError(NO_PLAN)
    given, (sides, about_names) = sides, all_as_printed(sides)
    names = names or _default_names(sides)
    if (kinds := [side.context.paradigm for side in sides])[0] != kinds[1]:
        raise InputError(f"{names[0]} is a {kinds[0]} test, and {names[1]} a {kinds[1]} test.")
    if all(side.analyses for side in sides):
        sides[0].whole.check_comparable(sides[1].whole, names)
    if paired is None and _is_one_table(first, second):
        paired = True
    analyses, pairings = list(map(_by_keys, sides)), _pairings(sides, paired)
    slices = _slices(pairings, names)
    one, other = (
        {
            keys: pairings[keys].measures[side] if keys in pairings else measure_rows(analysis)
            for keys, analysis in analyses[side].items()
        }
        for side in (0, 1)
    )
    contents = [_contents(one, one), _contents(other, other)]
    unlike = joined(dict.fromkeys(name for own in pairings.values() for name in own.unlike))
    if unlike and not slices:
        raise InputError(UNLIKE.format(unlike))
    if not slices:
        raise InputError(
            f"{names[0]} and {names[1]} have nothing in common to compare. The first has: "
            f"{listing(contents[0]) or 'no answers'}. The second has: "
            f"{listing(contents[1]) or 'no answers'}. Give the same things the same names, or, "
            "if only the groups differ, use the option pool_groups=true."
        )
    bridged = [tuple(piece.keys.items()) for piece in slices if isinstance(piece.topic, Bridging)]
    placed = {name for side in (one, other) for name in _contents(side, bridged)}
    notes = [
        f"Only in {name}, and so not compared: {joined(alone, most=12)}."
        for name, own, others in zip(names, contents, reversed(contents), strict=True)
        if (alone := sorted(set(own) - set(others) - placed))
    ]
    notes += [NO_BRIDGE] * bool(notes and not isinstance(sides[0].whole, Modeled))
    if idle := [name for name in IDLE if any(getattr(one.options, name, None) for one in sides)]:
        notes.append(f"These options serve only an evaluation’s own report: {joined(idle, 9)}.")
    notes += about_names
    notes += [UNLIKE.format(unlike)] * bool(unlike)
    notes += left_out_note((own.left_out for own in pairings.values()), names)
    notes += pairing_notes(sides[0].whole.answers, sides[1].whole.answers, paired)
    document = partial(_document, slices, names, sides, notes)
    if sides == given:
        return Report(stacked_tables(slices), document)
    tables = stacked_tables(_slices(_pairings(given, paired), names))
    return Report(tables, document, printed=partial(stacked_tables, slices))


def _by_keys(side: PartAnalysis) -> dict[Keys, Analysis[Any]]:
    return {tuple(keys.items()): analysis for keys, analysis in side.analyses}


def _pairings(sides: list[PartAnalysis], paired: bool | None) -> dict[Keys, Pairing]:
    one, other = map(_by_keys, sides)
    return {keys: Pairing((own, other[keys]), paired) for keys, own in one.items() if keys in other}


def _slices(pairings: Mapping[Keys, Pairing], names: tuple[str, str]) -> list[Slice]:
    return [
        Slice(dict(keys), topic)
        for keys, pairing in pairings.items()
        if len(pairing.shared)
        for topic in filter(None, [Bridging.of(pairing, names), Differences(pairing, names)])
    ]


def _default_names(sides: list[PartAnalysis]) -> tuple[str, str]:
    """The shortest things that tell the two apart: file names, then folders, then parts."""
    paths = [Path(side.whole.origin.name) for side in sides]
    for one, other in (
        [path.name for path in paths],
        [path.parent.name for path in paths],
        [side.context.name for side in sides],
    ):
        if one and other and one != other:
            return one, other
    return UNNAMED


def _is_one_table(first: Responses, second: Responses) -> bool:
    if isinstance(first, pd.DataFrame) or isinstance(second, pd.DataFrame):
        return first is second
    return [*map(Path.resolve, paths_of(first))] == [*map(Path.resolve, paths_of(second))]


def _contents(measures: Mapping[Keys, pd.DataFrame], among: Iterable[Keys]) -> list[str]:
    return [
        f"{name}" + "".join(f" ({key} {value})" for key, value in keys)
        for keys in among
        for name in measures[keys]["name"].unique()
    ]


def _document(
    slices: list[Slice], names: tuple[str, str], sides: list[PartAnalysis], notes: list[str]
) -> Document:
    methods = [
        " ".join([f"Evaluation “{name}”.", *sentences])
        for name, side in zip(names, sides, strict=True)
        if (sentences := [*counts(side), *set_aside(side)])
    ]
    return Document(
        title="Two evaluations compared",
        subtitle=f"{sides[0].context.paradigm} · {names[0]} and {names[1]}",
        notes=notes,
        findings=labeled_findings(slices),
        methods=[*methods, " ".join([*_statistics(slices), software()])],
        chapters=[Chapter("Results", labeled_sections(slices))],
        reading=[" ".join(what_was_read(side)) for side in sides],
    )


def _statistics(slices: list[Slice]) -> list[str]:
    """What holds for every group comes once, and the rest under its group's name."""
    each: dict[str, list[str]] = {}
    # What places single systems builds on how the two were compared, and so comes after it.
    for piece in sorted(slices, key=lambda piece: isinstance(piece.topic, Bridging)):
        each.setdefault(piece.label, []).extend(piece.topic.methods())
    first, *others = each.values()
    common = [sentence for sentence in first if all(sentence in own for own in others)]
    return common + [
        f"For {label}: {' '.join(rest)}"
        for label, own in each.items()
        if (rest := [sentence for sentence in own if sentence not in common])
    ]
