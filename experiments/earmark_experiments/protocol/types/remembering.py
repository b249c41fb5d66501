"""Does the work on an answer once, however many listeners gave it to the same trial."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from earmark_experiments.protocol.types.answers import Answer
from earmark_experiments.protocol.types.trial import Trial

#: Bounds the memory that this takes.
MOST_RESULTS = 40_000
Result = TypeVar("Result")


def remembering(
    work: Callable[[Trial, Answer], Iterable[Result]],
) -> Callable[[Trial, Answer], list[Result]]:
    """It goes by identity: stored trials and answers that recur are read as the same objects."""
    # With the trial and the answer themselves, or other objects could be given their ids.
    known: dict[tuple[int, int], tuple[list[Result], Trial, Answer]] = {}
    held = 0

    def remembered(trial: Trial, answer: Answer) -> list[Result]:
        nonlocal held
        if found := known.get(key := (id(trial), id(answer))):
            return found[0]
        if held >= MOST_RESULTS:
            known.clear()
            held = 0
        results = list(work(trial, answer))
        known[key] = results, trial, answer
        held += len(results) or 1
        return results

    return remembered
