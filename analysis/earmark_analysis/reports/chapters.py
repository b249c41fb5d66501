"""Assemble the document of one file, or of a whole study, from its parts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from earmark_analysis.context import StudyContext, Supplement
from earmark_analysis.document.blocks import (
    Chapter,
    Document,
    Figure,
    Findings,
    Note,
    Section,
    TableBlock,
)
from earmark_analysis.document.wording import count
from earmark_analysis.reports.account import Account
from earmark_analysis.reports.methods import (
    SIMULATED,
    part_methods,
    presentation,
    software,
)
from earmark_analysis.reports.parts import PartAnalysis, Slice
from earmark_analysis.reports.what_was_read import rows_used, what_was_read
from earmark_analysis.scoring.outcomes import KEPT, Outcome

NOTHING_TO_ANALYZE = "No answers are left to analyze: all were set aside, as the methods say."


def file_document(part: PartAnalysis) -> Document:
    answers = part.whole.answers
    counts = [count(len(answers), "score")]
    if "listener" in answers:
        counts = [count(part.analyzed_listeners, "listener"), count(len(answers), "answer")]
    source = [Path(part.whole.origin.name).name, part.context.name]
    return Document(
        title=f"{part.context.paradigm.capitalize()} results",
        subtitle=" · ".join(filter(None, source + counts)),
        notes=[],
        findings=_findings(part, ""),
        methods=[" ".join([*part_methods(part), software()])],
        chapters=[Chapter("Results", _sections(part) + _exclusions(part.listeners))],
        reading=[" ".join(what_was_read(part))],
    )


def study_document(
    context: StudyContext,
    outcomes: Mapping[str, PartAnalysis | str | None],
    listeners: pd.DataFrame,
) -> Document:
    account = Account(listeners)
    told = list(account.sentences()) if len(listeners) else []
    opening = [*([SIMULATED] if context.simulated else []), *told]
    methods = [" ".join([*opening, *context.methods, software()])]
    findings, chapters = [], []
    for part in context.parts:
        outcome, sections, sentences = outcomes[part.name], [], list(presentation(part))
        if isinstance(outcome, PartAnalysis):
            findings += _findings(outcome, part.name)
            sections, sentences = _sections(outcome), list(part_methods(outcome))
        elif outcome:
            findings.append(Findings(part.name, [outcome]))
            sections = [Section("No results", [Note(outcome)])]
        if sentences:
            methods.append(" ".join([f"Part “{part.name}”.", *sentences]))
        if sections := sections + _supplements(part.supplements):
            chapters.append(Chapter(part.name, sections, folder=part.name))
    if account.excludes_anyone:
        findings.append(Findings("Listeners", told))
    if sections := _exclusions(listeners) + _supplements(context.supplements):
        chapters.append(Chapter("The study as a whole", sections))
    counts = [count(len(context.parts), "part")]
    if account.total:
        analyzed = int(listeners["outcome"].isin([*KEPT, Outcome.PARTLY_ANALYZED]).sum())
        some = f", {analyzed:,} analyzed" if analyzed < account.total else ""
        counts.append(count(account.total, "listener") + some)
    notes = [SIMULATED] if context.simulated else []
    parts = [outcome for outcome in outcomes.values() if isinstance(outcome, PartAnalysis)]
    reading = [f"Earmark read the study's own answers. {rows_used(parts)}"] if parts else []
    return Document(context.title, " · ".join(counts), notes, findings, methods, chapters, reading)


def _findings(part: PartAnalysis, heading: str) -> list[Findings]:
    if not part.analyses:
        return [Findings(heading, [NOTHING_TO_ANALYZE, *_left_out(part, heading)])]
    lead, heats = part.context.lead, part.context.heats
    listeners = _left_out(part, heading) + _looks(part.options.looks)
    return [
        *([Findings(heading, lead)] if lead else []),
        *labeled_findings(part.claiming, heading),
        *(Findings(_labeled(heading, f"round {name}"), said) for name, said in heats.items()),
        *([Findings(_labeled(heading, "listeners"), listeners)] if listeners else []),
    ]


def _looks(looks: int) -> list[str]:
    told = (
        f"Listeners were added after results had been seen, so the tests allow for {looks} looks "
        "at the data. A difference may therefore fail its test though its interval leaves out zero."
    )
    return [told] * (looks > 1)


def _left_out(part: PartAnalysis, heading: str) -> list[str]:
    """A study tells of its own exclusions once, and so its parts only of theirs."""
    if part.listeners is None or (heading and not part.dropped):
        return []
    return [Account(part.listeners).sentence("answered")] * bool(part.listeners["excluded"].any())


def labeled_findings(slices: Iterable[Slice], heading: str = "") -> list[Findings]:
    found: dict[str, list[str]] = {}
    for piece in slices:
        found.setdefault(_labeled(heading, piece.label), []).extend(piece.topic.findings())
    return [Findings(title, sentences) for title, sentences in found.items() if sentences]


def _sections(part: PartAnalysis) -> list[Section]:
    if not part.analyses:
        return [Section("No results", [Note(NOTHING_TO_ANALYZE)])]
    return labeled_sections(part.slices)


def labeled_sections(slices: Iterable[Slice]) -> list[Section]:
    return [
        Section(
            _labeled(section.title, piece.label),
            [
                replace(block, name=f"{block.name} {piece.label}")
                if isinstance(block, Figure)
                else block
                for block in section.blocks
            ],
            section.place,
        )
        for piece in slices
        for section in piece.topic.sections()
    ]


def _labeled(title: str, label: str) -> str:
    return f"{title}: {label}" if title and label else title or label[:1].upper() + label[1:]


def _exclusions(listeners: pd.DataFrame | None) -> list[Section]:
    if listeners is None or "excluded" not in listeners or not listeners["excluded"].any():
        return []
    shown = listeners[listeners["excluded"]].filter(["listener", "group", "outcome", "reason"])
    table = TableBlock(
        shown, "Listeners who were left out, and why.", name="listeners", most_rows=30
    )
    return [Section("Excluded listeners", [table])]


def _supplements(supplements: Iterable[Supplement]) -> list[Section]:
    return [
        Section(
            extra.title, [TableBlock(pd.DataFrame(list(extra.rows)), extra.caption, extra.name, 30)]
        )
        for extra in supplements
        if extra.rows
    ]
