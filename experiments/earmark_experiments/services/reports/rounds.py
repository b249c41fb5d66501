"""What the report says of a part that ran in rounds."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from earmark_analysis.context import PartContext, Supplement
from earmark_analysis.document.wording import joined
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.planning.audit import audit
from earmark_experiments.protocol.rounds.cascade import Cascade
from earmark_experiments.protocol.rounds.decisions import Decision
from earmark_experiments.protocol.rounds.rules import best_end, contradictions
from earmark_experiments.protocol.types.trial import PlannedList
from earmark_experiments.services.datasets.dataset import Dataset


def audit_by_round(dataset: Dataset, lists: Sequence[PlannedList]) -> Iterator[dict[str, Any]]:
    """Each round is held to its own conditions. Rows name their round if there are several."""
    protocol, stimuli = dataset.protocol, dataset.stimuli
    later = [Cascade(protocol, stimuli).lineup_after(one) for one in dataset.decisions]
    for number, lineup in enumerate([None, *later], start=1):
        own = [planned for planned in lists if planned.round == number]
        for row in audit(protocol, stimuli, own, lineup):
            yield ({"round": number} if later else {}) | asdict(row)


def with_rounds(part: PartContext, dataset: Dataset) -> PartContext:
    rounds = dataset.protocol.rounds
    if rounds is None or rounds.part != part.name:
        return part
    cascade = Cascade(dataset.protocol, dataset.stimuli)
    analyzed = _analyzed(dataset, cascade.part)
    last = max(analyzed, default=1)
    heats = {
        str(one.round): list(_outcome(one, analyzed.get(one.round, set()), dataset, cascade))
        for one in dataset.decisions
        if one.round < last
    }
    rows = [
        {"round": one.round, **{k: v for k, v in asdict(s).items() if k != "group" or v}}
        for one in dataset.decisions
        for s in one.standings
    ]
    caption = "Who went on, by the scores as they stood when each round ended."
    return replace(
        part,
        methods=[*part.methods, *_methods(cascade, last, dataset.decisions)],
        lead=[*contradictions(dataset.protocol, dataset.decisions), *_lead(cascade, last)],
        heats=heats,
        anchors=[name for contest in cascade.contests for name in contest.anchors],
        supplements=[Supplement("rounds", "Rounds", caption, rows)] * bool(rows)
        + list(part.supplements),
    )


def _analyzed(dataset: Dataset, part: Part) -> dict[int, set[str]]:
    """The listeners of each round whose answers to its part are analyzed."""
    found: dict[int, set[str]] = {}
    for record in dataset.records:
        own = (r for r in record.responses() if r.step.part == part.name)
        if any(record.is_analyzed(part, response) for response in own):
            found.setdefault(record.round, set()).add(record.listener)
    return found


def _lead(cascade: Cascade, last: int) -> Iterator[str]:
    if last < cascade.rounds.count:
        yield f"The answers end with round {last}, of {cascade.rounds.count} that were planned."
    if last > 1:
        yield (
            f"The findings rest on round {last} alone, whose listeners had no part in choosing its "
            "conditions. Scores of different rounds cannot be compared, since listeners stretch "
            "the scale over what they hear."
        )
    if last > 1 and any(contest.anchors for contest in cascade.contests):
        yield (
            "Every round used the same sentences, so the finalists may suit these better than "
            "they would others. That favors them over the anchors, but not over one another."
        )


def _outcome(
    decision: Decision, now: set[str], dataset: Dataset, cascade: Cascade
) -> Iterator[str]:
    for group in decision.groups:
        yield f"Went on{_within(group)}: {_named(decision.survivors(group), cascade)}."
    yield "This round served to choose them. Its scores flatter them, since some were lucky."
    if now == set(decision.listeners):
        return
    from earmark_experiments.services.rounds.ranking import decide

    yield "Listeners of this round finished, withdrew or were excluded or restored after that."
    if not now:
        return
    again = decide(cascade, dataset, decision.round)
    changed = False
    for group in decision.groups:
        if missed := set(again.survivors(group)) - set(decision.survivors(group)):
            changed = True
            names = _named(sorted(missed), cascade)
            yield f"On the answers now analyzed, {names} would have gone on{_within(group)}."
    if not changed:
        yield "On the answers now analyzed, the same conditions would have gone on."


def _named(conditions: Sequence[str], cascade: Cascade) -> str:
    printed = cascade.protocol.printed_names(cascade.protocol.listening_parts[cascade.part.name])
    return joined((printed.get(name, name) for name in conditions), most=12)


def _within(group: str) -> str:
    return f" in group {group}" if group else ""


def _methods(cascade: Cascade, last: int, decisions: Sequence[Decision]) -> Iterator[str]:
    ends = dict.fromkeys(one.kept_end for one in decisions if one.kept_end)
    end = " and then ".join(ends) or best_end(cascade.protocol, cascade.part)
    keep = cascade.rounds.keep
    yield (
        f"The part was planned in {cascade.rounds.count} rounds, each with its own listeners and "
        f"counterbalanced in itself: all conditions, then the {', then the '.join(map(str, keep))} "
        f"that scored {end} in the round before, after screening."
    )
    if anchors := sorted({name for contest in cascade.contests for name in contest.anchors}):
        yield f"Every round also held {_named(anchors, cascade)}."
    if last > 1:
        yield f"Conclusions about the finalists were drawn from round {last} alone."
