"""Tells the report what really ran."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from earmark_analysis.context import PartContext, StudyContext, Supplement
from earmark_experiments.paradigms.base import Part
from earmark_experiments.paradigms.listening import ListeningPart
from earmark_experiments.results.rows import listener_rows
from earmark_experiments.results.sittings import Results
from earmark_experiments.rounds.reporting import audit_by_round, with_rounds
from earmark_experiments.screening.flags import describe_rules
from earmark_experiments.vocabulary.trial import PlannedList

_AUDIT = (
    "Counted on the answers analyzed. A list that two listeners finished shows as a surplus, and "
    "one that nobody finished as a gap."
)


def describe(results: Results) -> StudyContext:
    protocol = results.protocol
    listeners = listener_rows(results)
    audits: dict[str, list[dict[str, Any]]] = defaultdict(list)
    lists = list(_analyzed_lists(results))
    for row in audit_by_round(results, lists):
        audits[row.pop("part")].append(row)
    changes = [{"when": when, "change": change} for when, change in results.changes]
    problems = [
        {"listener": who, "part": step.part, "clips": ", ".join(c.file for c in step.trial.stimuli)}
        for who, step in results.problems
    ]
    flags = [{"listener": s.listener, "flag": flag} for s in results.sittings for flag in s.flags]
    return StudyContext(
        title=protocol.title or protocol.slug,
        parts=[
            with_rounds(_describe_part(part, results, lists, audits[part.name]), results)
            for part in protocol.parts
        ],
        listeners=[dict(zip(listeners.columns, row, strict=True)) for row in listeners.rows],
        methods=_methods(results),
        simulated=results.simulated,
        supplements=_with_rows(
            Supplement("audit", "Balance", _AUDIT, audits[""]),
            Supplement("flags", "Flags", "What screening noticed, excluded or not.", flags),
            Supplement("problems", "Broken clips", "Audio that listeners reported.", problems),
            Supplement("changes", "Changes", "What was changed after the study opened.", changes),
        ),
    )


def _with_rows(*supplements: Supplement) -> list[Supplement]:
    return [supplement for supplement in supplements if supplement.rows]


def _describe_part(
    part: Part, results: Results, lists: list[PlannedList], counted: list[dict[str, Any]]
) -> PartContext:
    trials = [step.trial for one in lists for step in one.steps if step.part == part.name]
    rules_exclude = results.protocol.screening.checks == "exclude"
    methods = part.methods() + part.describe_trials(trials, rules_exclude=rules_exclude)
    if isinstance(part, ListeningPart):
        fate = "were analyzed too" if part.keeps_unfinished() else "were left out"
        methods.append(f"Answers of listeners who did not finish {fate}.")
    # A part that can turn listeners away is summed up for them too.
    groups = {"analyzed": [s for s in results.sittings if s.finished_in_time and not s.excluded]}
    if part.decides():
        groups["screened out"] = [s for s in results.sittings if s.state == "screened-out"]
    summary = [
        {"among": among, **row}
        for among, sittings in groups.items()
        for row in part.summary([sitting.attributes for sitting in sittings])
    ]
    return PartContext(
        name=part.name,
        paradigm=part.paradigm,
        question=part.question if isinstance(part, ListeningPart) else "",
        choices=part.choices(),
        methods=methods,
        options=part.analysis_options(),
        supplements=_with_rows(
            Supplement("summary", "Summary", "How listeners answered.", summary),
            Supplement("audit", "Balance", _AUDIT, counted),
        ),
    )


def _analyzed_lists(results: Results) -> Iterator[PlannedList]:
    parts = results.protocol.parts_by_name
    for sitting in results.sittings:
        steps = [r.step for r in sitting.responses() if sitting.is_analyzed(parts[r.step.part], r)]
        if steps:
            yield PlannedList(sitting.list, sitting.group, steps, sitting.round)


def _methods(results: Results) -> list[str]:
    protocol = results.protocol
    level = (
        f"normalized to {protocol.loudness:g} LUFS (ITU-R BS.1770, as played to both ears)"
        if isinstance(protocol.loudness, float)
        else "at their original loudness"
    )
    has_checks = any(clip.role == "check" for clip in results.stimuli) or any(
        part.checks for part in protocol.parts if isinstance(part, ListeningPart)
    )
    return [
        describe_rules(protocol.screening, has_checks),
        f"Stimuli were presented in a web browser without lossy coding, at "
        f"{results.sample_rate / 1000:g} kHz, {level}.",
        f"Lists were drawn with seed {protocol.seed}.",
    ]
