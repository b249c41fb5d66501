"""Tells the report of a study that may stop early what its rule was, and what came of it."""

from collections.abc import Iterator
from dataclasses import replace

from earmark_analysis.context import PartContext, Supplement
from earmark_analysis.document.wording import count, joined
from earmark_experiments.protocol.types.look import Stopping
from earmark_experiments.services.datasets.dataset import Dataset

_CAPTION = (
    "What each look found at the time. Listeners who finished or were excluded after it are not "
    "reflected here."
)


def with_stopping(context: PartContext, dataset: Dataset) -> PartContext:
    rule, stopping = dataset.protocol.stop_early, dataset.stopping_as_reported()
    if not (rule and stopping):
        return context
    if context.name != rule.part:
        if not (stopping.taken and context.name in dataset.protocol.listening_parts):
            return context
        told = f"Part “{rule.part}” decided when the study stopped, which these tests ignore."
        return replace(context, methods=[*context.methods, told])
    methods = [*context.methods, *_methods(stopping, bool(context.options.get("margin")))]
    if stopping.shares:
        shares = ",".join(f"{one:g}" for one in context.options["looks"])
        methods.append(f"To analyze the export in the same way, give the option looks={shares}.")
    rows = [
        {
            "look": number,
            "listeners": look.listeners,
            "percent_of_information": look.share and round(100 * look.share),
            "outcome": look.outcome(),
        }
        for number, look in enumerate(stopping.taken, 1)
    ]
    looks = [Supplement("looks", "Looks", _CAPTION, rows)] if rows else []
    return replace(context, methods=methods, supplements=[*looks, *context.supplements])


def _methods(stopping: Stopping, has_margin: bool) -> Iterator[str]:
    taken = stopping.taken
    planned = [look.lists for look in taken if look.planned] + list(stopping.to_come)
    yield (
        f"The study was to look at its planned comparisons after {joined(planned)} lists, and to "
        "stop once each was shown to differ"
        f"{' or to lie within the margin' * has_margin}."
    )
    if not taken:
        yield "It ended before its first look, so the tests are those of a study of fixed size."
        return
    last = taken[-1]
    ended = f"after {count(last.listeners, 'listener')}"
    if last.lists == stopping.lists:
        yield "It ran to its last look."
    elif last.settles:
        yield f"It stopped at look {len(taken)}, {ended}, since every comparison was settled."
    else:
        yield f"It was closed by hand, {ended}."
    if again := [number for number, look in enumerate(taken[:-1], 1) if look.settles]:
        yield f"It had stopped at look {joined(again)}, and was reopened."
