"""What screening finds, and how the report states its rules."""

from collections.abc import Iterable
from typing import NamedTuple

from earmark_experiments.protocol.screening import Screening
from earmark_experiments.vocabulary.answers import Answer
from earmark_experiments.vocabulary.trial import Step

Answered = tuple[Step, Answer]


class Flag(NamedTuple):
    #: What the listener did, as a reason for the report.
    text: str
    excludes: bool


def raised(action: str, texts: Iterable[str]) -> list[Flag]:
    return [] if action == "ignore" else [Flag(text, action == "exclude") for text in texts]


def describe_rules(rules: Screening, has_checks: bool) -> str:
    named = {
        f"failed more than {rules.most_failed:.0%} of the check trials": has_checks
        and rules.checks,
        "finished sooner than their clips take to play": rules.too_fast,
        "gave one answer throughout a part": rules.constant,
        "answered repeated trials inconsistently": rules.inconsistent,
        "agreed poorly with the other listeners": rules.disagreeing,
    }
    excluding = [text for text, action in named.items() if action == "exclude"]
    if not excluding:
        return "No general screening rule excluded listeners."
    return f"By rules fixed beforehand, listeners were excluded if they {', or '.join(excluding)}."
