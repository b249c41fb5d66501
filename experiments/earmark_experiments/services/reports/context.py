"""Tells the report what really ran."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from earmark_analysis.context import PartContext, Plan, StudyContext, Supplement
from earmark_analysis.document.wording import joined, number
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import DescribesListener, DescribesTrials
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.screening.flags import describe_rules
from earmark_experiments.protocol.types.trial import PlannedList
from earmark_experiments.services.datasets.dataset import Dataset
from earmark_experiments.services.datasets.rows import listener_rows
from earmark_experiments.services.reports.rounds import audit_by_round, with_rounds
from earmark_experiments.services.reports.stopping import with_stopping

_AUDIT = (
    "Counted on the answers analyzed. A list that two listeners finished shows as a surplus, and "
    "one that nobody finished as a gap."
)


def describe(dataset: Dataset) -> StudyContext:
    protocol = dataset.protocol
    listeners = listener_rows(dataset)
    audits: dict[str, list[dict[str, Any]]] = defaultdict(list)
    lists = list(_analyzed_lists(dataset))
    for row in audit_by_round(dataset, lists):
        audits[row.pop("part")].append(row)
    changes = [
        ({"when": when} if when else {}) | {"change": change} for when, change in dataset.changes
    ]
    problems = [
        {"listener": who, "part": step.part, "clips": ", ".join(c.file for c in step.trial.stimuli)}
        for who, step in dataset.problems
    ]
    flags = [{"listener": s.listener, "flag": text} for s in dataset.records for _, text in s.flags]
    parts = (_describe_part(part, dataset, lists, audits[part.name]) for part in protocol.parts)
    return StudyContext(
        title=protocol.title or protocol.slug,
        parts=[with_stopping(with_rounds(part, dataset), dataset) for part in parts],
        listeners=[dict(zip(listeners.columns, row, strict=True)) for row in listeners.rows],
        methods=_methods(dataset),
        simulated=dataset.simulated,
        unlisted=len(dataset.screened_out or ()),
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
    part: Part, dataset: Dataset, lists: list[PlannedList], counted: list[dict[str, Any]]
) -> PartContext:
    methods = part.methods()
    if isinstance(part, DescribesTrials):
        trials = [step.trial for one in lists for step in one.steps if step.part == part.name]
        rules_exclude = dataset.protocol.screening.checks == "exclude"
        methods += part.describe_trials(trials, rules_exclude=rules_exclude)
    summary = _summary(part, dataset) if isinstance(part, DescribesListener) else []
    supplements = _with_rows(
        Supplement("summary", "Summary", "How listeners answered.", summary),
        Supplement("audit", "Balance", _AUDIT, counted),
    )
    context = PartContext(part.name, part.paradigm, methods=methods, supplements=supplements)
    if not isinstance(part, ListeningPart):
        return context
    fate = "were analyzed too" if part.keeps_unfinished() else "were left out"
    plans = dataset.plans_at_opening
    now = dataset.protocol.as_analyzed(part).planned_options()
    plan = now if plans is None else plans.get(part.name, {})
    return replace(
        context,
        question=part.question,
        choices=part.choices(),
        methods=[*methods, f"Answers of listeners who did not finish {fate}."],
        options=dataset.analysis_options(part),
        plan_at_opening=Plan(**plan),
    )


def _summary(part: DescribesListener, dataset: Dataset) -> list[dict[str, Any]]:
    """A part that can turn listeners away is summed up for them too."""
    groups = {"analyzed": dataset.finishers}
    if part.decides() and dataset.screened_out is None:
        groups["screened out"] = [r for r in dataset.records if r.state == "screened-out"]
    return [
        {"among": among, **row}
        for among, records in groups.items()
        for row in part.summary([record.attributes for record in records])
    ]


def _analyzed_lists(dataset: Dataset) -> Iterator[PlannedList]:
    parts = dataset.protocol.parts_by_name
    for record in dataset.records:
        steps = [r.step for r in record.responses() if record.is_analyzed(parts[r.step.part], r)]
        if steps:
            yield PlannedList(record.list, record.group, steps, record.round)


def _methods(dataset: Dataset) -> list[str]:
    protocol = dataset.protocol
    has_checks = any(clip.role == "check" for clip in dataset.stimuli) or any(
        part.checks for part in protocol.parts if isinstance(part, ListeningPart)
    )
    return [
        *_screened_out(len(dataset.screened_out or ())),
        *_withheld(sorted(dataset.withheld_questions)),
        *["Only people who had finished an earlier study took part."] * bool(protocol.only_after),
        describe_rules(protocol.screening, has_checks),
        f"Stimuli were presented in a web browser without lossy coding, at "
        f"{dataset.sample_rate / 1000:g} kHz, {_level(dataset)}.",
        *_dither(dataset),
        f"Lists were drawn with seed {protocol.seed}.",
    ]


def _screened_out(people: int) -> list[str]:
    who = "1 person who was" if people == 1 else f"{people:,} people who were"
    return [f"The data hold nothing of the {who} not eligible."] * bool(people)


def _withheld(questions: list[str]) -> list[str]:
    told = f"Listeners' answers on {joined(questions)} are private, and so are any results by them."
    return [told] * bool(questions)


def _dither(dataset: Dataset) -> list[str]:
    if not dataset.dithered_bits:
        return []
    changed = "Normalized" if isinstance(dataset.protocol.loudness, float) else "Resampled"
    return [f"{changed} clips were rounded to {dataset.dithered_bits} bits with triangular dither."]


def _level(dataset: Dataset) -> str:
    """A mono file goes to both ears, and so plays 3 LU above what a meter reads from it."""
    target = dataset.protocol.loudness
    if not isinstance(target, float):
        return "at their original loudness"
    mono = f"{number(target - 10 * math.log10(2), 1)} LUFS"
    played = f"{target:g} LUFS".replace("-", "−")
    if 1 not in dataset.channels:
        return f"normalized to {played} (ITU-R BS.1770)"
    if 2 not in dataset.channels:
        return f"normalized to {mono} as mono files (ITU-R BS.1770), which is {played} in both ears"
    return f"normalized to {played} in both ears (ITU-R BS.1770), at which a mono file reads {mono}"
