"""Assemble the document of one file, or of a whole study, from its parts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from earmark_analysis.context import StudyContext, Supplement
from earmark_analysis.document.blocks import (
    Chapter,
    Document,
    Findings,
    Note,
    Paragraph,
    Place,
    Section,
    TableBlock,
)
from earmark_analysis.document.wording import count
from earmark_analysis.reports.account import Account
from earmark_analysis.reports.looks import findings_on_looks
from earmark_analysis.reports.main_table import MOST_COLUMNS, Measure, leaders, measures_of
from earmark_analysis.reports.methods import (
    SIMULATED,
    part_methods,
    presentation,
    software,
)
from earmark_analysis.reports.page_one import page_one
from earmark_analysis.reports.page_order import (
    Told,
    labeled,
    sections_in_order,
    told_of,
)
from earmark_analysis.reports.parts import PartAnalysis, Slice
from earmark_analysis.reports.planned import Planned, given_up
from earmark_analysis.reports.renaming import section_in_order
from earmark_analysis.reports.what_was_read import rows_used, what_was_read
from earmark_analysis.scoring.outcomes import KEPT, Outcome

NOTHING_TO_ANALYZE = "No answers are left to analyze: all were set aside, as the methods say."
#: Of a study's ready tables, by name. The others are details.
PLACES = {"summary": Place.LISTENERS, "flags": Place.LISTENERS, "audit": Place.APPENDIX}


def file_document(part: PartAnalysis) -> Document:
    answers = part.whole.answers
    counts = [count(len(answers), "score")]
    if "listener" in answers:
        counts = [count(part.analyzed_listeners, "listener"), count(len(answers), "answer")]
    source = [Path(part.whole.origin.name).name, part.context.name]
    told = told_of(part.slices)
    sections = _sections(part, told)
    sections += page_one([part], {part.context.name: sections})
    if part.listeners is not None:
        sections += _account([Account(part.listeners).sentence("answered")])
    return Document(
        title=f"{part.whole.title or part.context.paradigm.capitalize()} results",
        subtitle=" · ".join(filter(None, source + counts)),
        notes=[],
        findings=_planned_first(_findings(part, told, "")),
        methods=[f"{part_methods(part)} {software()}"],
        chapters=[Chapter("Results", sections + _exclusions(part.listeners))],
        reading=[" ".join(what_was_read(part))],
    )


def study_document(
    context: StudyContext,
    outcomes: Mapping[str, PartAnalysis | str | None],
    listeners: pd.DataFrame,
    notes: Sequence[str] = (),
) -> Document:
    account = Account(listeners, context.unlisted)
    told = list(account.sentences()) if len(listeners) else []
    opening = [*([SIMULATED] if context.simulated else []), *told]
    methods = [" ".join([*opening, *context.methods, software()])]
    findings, by_part = [], {}
    for part in context.parts:
        outcome, sections, text = outcomes[part.name], [], " ".join(presentation(part))
        if isinstance(outcome, PartAnalysis):
            own = told_of(outcome.slices)
            findings += _findings(outcome, own, part.name)
            sections, text = _sections(outcome, own), part_methods(outcome)
        elif outcome:
            findings.append(Findings(part.name, [outcome]))
            sections = [Section("No results", [Note(outcome)])]
        if text:
            methods.append(f"Part “{part.name}”. {text}")
        by_part[part.name] = sections + _supplements(part.supplements)
    parts = [outcome for outcome in outcomes.values() if isinstance(outcome, PartAnalysis)]
    whole = page_one(parts, by_part) + _account(told) + _exclusions(listeners)
    chapters = [Chapter(name, own, folder=name) for name, own in by_part.items() if own]
    if account.excludes_anyone:
        findings.append(Findings("Listeners", told))
    if sections := whole + _supplements(context.supplements):
        chapters.append(Chapter("The study as a whole", sections))
    counts = [count(len(context.parts), "part")]
    if account.total:
        analyzed = int(listeners["outcome"].isin([*KEPT, Outcome.PARTLY_ANALYZED]).sum())
        some = f", {analyzed:,} analyzed" if analyzed < account.total else ""
        counts.append(count(account.total, "listener") + some)
    notes = [*[SIMULATED] * context.simulated, *notes]
    reading = [f"Earmark read the study's own answers. {rows_used(parts)}"] if parts else []
    findings = _planned_first(findings)
    return Document(context.title, " · ".join(counts), notes, findings, methods, chapters, reading)


def _planned_first(findings: list[Findings]) -> list[Findings]:
    return sorted(findings, key=lambda group: not group.planned)


def _findings(part: PartAnalysis, told: Sequence[Told], heading: str) -> list[Findings]:
    if not part.analyses:
        return [Findings(heading, [NOTHING_TO_ANALYZE, *_left_out(part, heading)])]
    lead, heats, dropped = part.context.lead, part.context.heats, list(given_up(part.whole))
    listeners = [*_left_out(part, heading), *findings_on_looks(part.options.looks)]
    return [
        *([Findings(heading, lead)] if lead else []),
        *_claims(part, told, heading),
        *([Findings(labeled(heading, "plan"), dropped)] if dropped else []),
        *(Findings(labeled(heading, f"round {name}"), said) for name, said in heats.items()),
        *([Findings(labeled(heading, "listeners"), listeners)] if listeners else []),
    ]


def _left_out(part: PartAnalysis, heading: str) -> list[str]:
    """A study tells of its own exclusions once, and so its parts only of theirs."""
    if part.listeners is None or (heading and not part.dropped):
        return []
    return [Account(part.listeners).sentence("answered")] * bool(part.listeners["excluded"].any())


def labeled_findings(
    slices: Iterable[Slice], heading: str = "", place: Place = Place.ANSWER
) -> list[Findings]:
    found: dict[str, Findings] = {}
    for piece in slices:
        title, said = labeled(heading, piece.label), list(piece.topic.findings())
        own = found.get(title, Findings(title, [], place))
        own = replace(own, sentences=[*own.sentences, *said])
        if isinstance(piece.topic, Planned):
            found[title] = replace(own, planned=True)
        else:
            found[title] = replace(own, lesser=[*own.lesser, *said])
    return [one for one in found.values() if one.sentences]


def _claims(part: PartAnalysis, told: Sequence[Told], heading: str) -> list[Findings]:
    """Planned answers and cautions stay on page one, however little room it has."""
    claiming = [one for one in told if one.piece in part.claiming]
    notes = {
        b.text for one in claiming for s in one.sections for b in s.blocks if isinstance(b, Note)
    }
    found = _of_groups(claiming, measures_of([part]), notes, heading)
    return [replace(one, lesser={*one.lesser} - notes) for one in found]


def _of_groups(
    told: Sequence[Told], measures: Sequence[Measure], notes: set[str], heading: str
) -> list[Findings]:
    """Groups share the main table, so page one keeps only their planned answers and cautions."""
    groups = {one.group for one in told} - {""}
    if len(groups) < 2 or not measures:
        return labeled_findings((one.piece for one in told), heading)
    leading, others = list[Slice](), list[Slice]()
    for one in told:
        answers = any(section.place == Place.ANSWER for section in one.sections)
        (leading if answers or not one.group else others).append(one.piece)
    found = labeled_findings(leading, heading)
    each = labeled_findings(others, heading, Place.APPENDIX)
    pointer = (
        f"The main table sets the {len(groups):,} groups side by side with their uncertainty, and "
        "the report’s appendix has the findings in each."
    )
    sentences = [] if found else [*_in_brief(measures, others), pointer]
    for caution in sorted(notes.intersection(text for one in each for text in one.sentences)):
        whose = [one.heading for one in each if caution in one.sentences]
        sentences.append(caution + f" ({'; '.join(whose)})" * (len(whose) < len(each)))
    title = labeled(heading, "cautions") if found else heading
    return [*found, *[Findings(title, sentences)] * bool(sentences), *each]


def _in_brief(measures: Sequence[Measure], pieces: Sequence[Slice]) -> list[str]:
    """Which came first in each group, or where nothing is best, each group's first finding."""
    return [text for one in measures for text in leaders(one)] or [
        f"{one.heading}: {one.sentences[0]}" for one in labeled_findings(pieces)[:MOST_COLUMNS]
    ]


def _sections(part: PartAnalysis, told: Sequence[Told]) -> list[Section]:
    if not part.analyses:
        return [Section("No results", [Note(NOTHING_TO_ANALYZE)])]
    order = list(part.context.given_names)
    return [section_in_order(section, order) for section in sections_in_order(told)]


def labeled_sections(slices: Iterable[Slice]) -> list[Section]:
    return sections_in_order(told_of(slices))


def _account(sentences: Sequence[str]) -> list[Section]:
    return [Section("", [Paragraph(" ".join(sentences))], Place.LISTENERS)] * bool(sentences)


def _exclusions(listeners: pd.DataFrame | None) -> list[Section]:
    if listeners is None or "excluded" not in listeners or not listeners["excluded"].any():
        return []
    shown = listeners[listeners["excluded"]].filter(["listener", "group", "outcome", "reason"])
    if "outcome" in shown:
        shown = shown.assign(outcome=shown["outcome"].str.replace("-", " "))
    table = TableBlock(
        shown, "Listeners who were left out, and why.", name="listeners", most_rows=30
    )
    return [Section("Excluded listeners", [table], Place.LISTENERS)]


def _supplements(supplements: Iterable[Supplement]) -> list[Section]:
    return [
        Section(
            extra.title,
            [TableBlock(pd.DataFrame(list(extra.rows)), extra.caption, extra.name, 30)],
            PLACES.get(extra.name, Place.DETAILS),
        )
        for extra in supplements
        if extra.rows
    ]
