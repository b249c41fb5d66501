"""Tells the report what really ran."""

from collections.abc import Iterator
from dataclasses import asdict

from earmark_analysis.context import PartContext, StudyContext, Supplement
from earmark_experiments.paradigms.base import Part
from earmark_experiments.planning.audit import audit
from earmark_experiments.results.rows import listener_rows
from earmark_experiments.results.sittings import Results
from earmark_experiments.vocabulary.trial import PlannedList


def describe(results: Results) -> StudyContext:
    protocol = results.protocol
    listeners = listener_rows(results)
    counted = audit(protocol, results.stimuli, list(_analyzed_lists(results)))
    changes = [{"when": when, "change": change} for when, change in results.changes]
    return StudyContext(
        title=protocol.title or protocol.slug,
        parts=[
            _describe_part(part, [asdict(row) for row in counted if row.part == part.name])
            for part in protocol.parts
        ],
        # A report gets passed around, and so holds no participant ids.
        listeners=[
            {k: v for k, v in zip(listeners.columns, row, strict=True) if k != "participant"}
            for row in listeners.rows
        ],
        methods=_methods(results),
        simulated=results.simulated,
        supplements=[
            Supplement("changes", "Changes", "What was changed after the study opened.", changes)
        ]
        if changes
        else [],
    )


def _describe_part(part: Part, counted: list[dict[str, object]]) -> PartContext:
    caption = (
        "Counted on the answers analyzed. A list that two listeners finished shows as a surplus, "
        "and one that nobody finished as a gap."
    )
    rows = [{key: value for key, value in row.items() if key != "part"} for row in counted]
    unfinished = "were analyzed too" if part.keeps_unfinished() else "were left out"
    return PartContext(
        name=part.name,
        paradigm=part.paradigm,
        question=getattr(part, "question", ""),
        choices=part.choices(),
        methods=[*part.methods(), f"Answers of listeners who did not finish {unfinished}."],
        options=part.analysis_options(),
        supplements=[Supplement("audit", "Balance", caption, rows)] if rows else [],
    )


def _analyzed_lists(results: Results) -> Iterator[PlannedList]:
    parts = results.protocol.parts_by_name
    for sitting in results.sittings:
        steps = [r.step for r in sitting.responses() if sitting.is_analyzed(parts[r.step.part], r)]
        if steps:
            yield PlannedList(sitting.list, sitting.group, steps)


def _methods(results: Results) -> list[str]:
    protocol = results.protocol
    level = (
        f"normalized to {protocol.loudness:g} LUFS (ITU-R BS.1770, as played to both ears)"
        if isinstance(protocol.loudness, float)
        else "at their original loudness"
    )
    return [
        f"Stimuli were presented in a web browser without lossy coding, at "
        f"{results.sample_rate / 1000:g} kHz, {level}.",
        f"Lists were drawn with seed {protocol.seed}.",
    ]
