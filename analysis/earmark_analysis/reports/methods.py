"""The sentences of the methods paragraph that every paradigm shares."""

from collections.abc import Iterator
from importlib.metadata import version

from earmark_analysis.context import PartContext
from earmark_analysis.document.wording import count, joined
from earmark_analysis.reports.account import Account
from earmark_analysis.reports.looks import methods_on_looks
from earmark_analysis.reports.parts import PartAnalysis
from earmark_analysis.reports.planned import Planned, given_up

SIMULATED = "The listeners were simulated: these results say nothing about the audio."
COUNTED = {"stimulus": "clip", "system": "system", "sentence": "sentence", "speaker": "speaker"}


def software() -> str:
    return f"The analysis used Earmark {version('earmark')}."


def presentation(part: PartContext) -> Iterator[str]:
    if part.question:
        yield f"Listeners were asked: “{part.question}”" + "." * (
            part.question[-1] not in ".?!？。"
        )
    if part.choices:
        choices = [f"{key} ({label})" if label else key for key, label in part.choices.items()]
        yield f"The answers on offer were {joined(choices, most=40)}."
    yield from part.methods


def part_methods(part: PartAnalysis) -> str:
    """A paragraph on the test and its listeners, and then one for each kind of analysis."""
    pieces = sorted(part.claiming, key=lambda piece: piece.keys.get("group") == "")
    # The planned tests rest on the model, and so follow its description.
    pieces.sort(key=lambda piece: isinstance(piece.topic, Planned))
    told = [(type(piece.topic), text) for piece in pieces for text in piece.topic.methods()]
    told += [(Planned, text) for text in given_up(part.whole)]
    paragraphs: dict[type, list[str]] = {PartAnalysis: list(_what_ran(part))}
    for kind, text in told:
        if not any(text in own for own in paragraphs.values()):
            paragraphs.setdefault(kind, []).append(text)
    return "\n\n".join(map(" ".join, paragraphs.values()))


def _what_ran(part: PartAnalysis) -> Iterator[str]:
    yield from presentation(part.context)
    yield from counts(part)
    yield from set_aside(part)
    for key in ("round", "scale", "group"):
        names = list(dict.fromkeys(keys[key] for keys, _ in part.analyses if key in keys))
        if len(names) > 1:
            yield f"The {count(len(names), key)} ({joined(names)}) were analyzed separately."
    if part.options.pool_groups and part.whole.has("group"):
        yield "The groups were pooled."
    yield from methods_on_looks(part.options.looks)


def counts(part: PartAnalysis) -> Iterator[str]:
    answers = part.whole.answers
    if "listener" in answers and len(answers):
        heard = [
            count(answers[column][answers[column] != ""].nunique(), noun)
            for column, noun in COUNTED.items()
            if column in answers
        ]
        yield (
            f"The analysis covers {count(len(answers), 'answer')} from "
            f"{count(part.analyzed_listeners, 'listener')}"
            + (f", on {joined(heard)}." if heard else ".")
        )


def set_aside(part: PartAnalysis) -> Iterator[str]:
    if unread := [f"{count(n, 'row')} {why}" for why, n in part.sheet.left_out.items()]:
        yield f"Before the analysis, {joined(unread, most=20)} had been left out."
    left_out = len(part.selection.given) - len(part.whole.answers)
    if (listeners := part.listeners) is not None:
        yield Account(listeners).sentence("answered")
        if theirs := int(listeners["answers"][listeners["excluded"]].sum()):
            left_out -= theirs
            yield f"That leaves out {count(theirs, 'answer')}."
    if part.missed is not None and len(part.missed):
        left_out -= len(part.missed)
        yield f"It leaves out {count(len(part.missed), 'trial')} whose deadline passed unanswered."
    if left_out:
        yield f"It leaves out {count(left_out, 'single row')} marked as not analyzed."
    if others := part.selection.other_trials:
        kinds = [count(n, f"{kind} answer") for kind, n in others.items()]
        yield f"The results do not include {joined(kinds)}."
