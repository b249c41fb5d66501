"""The rules that need only one listener's answers. They run when the listener finishes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import pstdev

from earmark_experiments.protocol.paradigms.capabilities import HasOwnRules
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.screening.flags import Answered, Flag, raised, raised_by_part
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.answers import MISSED

#: With fewer answers or repeats than these, an honest listener would be flagged by chance.
LEAST_ANSWERS = 10
LEAST_REPEATS = 5
MOST_INCONSISTENT = 0.4
#: Of the scale's range. On five points it is the P.808 toolkit's variance of 0.1.
LEAST_SPREAD = 0.1**0.5 / 4


def screen_listener(protocol: Protocol, answered: Sequence[Answered], seconds: float) -> list[Flag]:
    """`seconds` runs from joining to finishing, so a slow or broken connection only adds to it."""
    rules, parts = protocol.screening, protocol.listening_parts
    answered = [(step, answer) for step, answer in answered if step.part in parts]
    tests: dict[str, list[Answered]] = defaultdict(list)
    for step, answer in answered:
        if step.trial.role == "test" and answer != MISSED:
            tests[step.part].append((step, answer))
    flags = raised(rules, "checks", _failed_checks(protocol, answered))
    flags += raised(rules, "too_fast", _too_fast(protocol, answered, seconds))
    for name, own in tests.items():
        part = parts[name]
        if isinstance(part, HasOwnRules):
            broken = part.broken_rules([(step.trial, answer) for step, answer in own])
            flags += raised_by_part(rules, name, broken)
        flags += raised(rules, "constant", _constant(part, own))
        # To change one's answers is the point of training.
        if not part.trains:
            flags += raised(rules, "inconsistent", _inconsistent(part, own))
    return flags


def _failed_checks(protocol: Protocol, answered: Sequence[Answered]) -> Iterator[str]:
    passed = [
        answer != MISSED and protocol.listening_parts[step.part].passes(step.trial, answer)
        for step, answer in answered
        if step.trial.role == "check"
    ]
    failed = passed.count(False)
    if passed and protocol.screening.fails(failed, len(passed)):
        yield f"failed {failed} of {len(passed)} checks"


def _too_fast(protocol: Protocol, answered: Sequence[Answered], seconds: float) -> Iterator[str]:
    parts = protocol.listening_parts
    needed = sum(parts[step.part].required_seconds(step.trial) for step, _ in answered)
    if seconds < needed:
        yield f"too fast: finished in {seconds:.1f} s, and the clips take {needed:.1f} s to play"


def _constant(part: ListeningPart, answered: Sequence[Answered]) -> Iterator[str]:
    values = [j.value for step, answer in answered for j in part.judgments(step.trial, answer)]
    if len(values) < LEAST_ANSWERS:
        return
    span = part.scale_span()
    if pstdev(map(float, values)) < LEAST_SPREAD * span if span else len(set(values)) == 1:
        yield f"gave much the same answer throughout '{part.name}'"


def _inconsistent(part: ListeningPart, answered: Sequence[Answered]) -> Iterator[str]:
    repeats = defaultdict(list)
    for step, answer in answered:
        repeats[step.trial.stimuli].append([j.value for j in part.judgments(step.trial, answer)])
    agreed = [
        part.agree(one, other)
        for answers in repeats.values()
        for earlier, later in pairwise(answers)
        for one, other in zip(earlier, later, strict=True)
    ]
    changed = agreed.count(False)
    if len(agreed) >= LEAST_REPEATS and changed / len(agreed) > MOST_INCONSISTENT:
        yield f"changed {changed} of {len(agreed)} repeated answers in '{part.name}'"
