"""Deals all of a study's lists, unless that takes too long for a web request."""

from collections.abc import Iterator

from earmark_analysis.progress import Progress
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.types.trial import PlannedList

#: About half a second's work, during which listeners' answers share the interpreter with it.
MOST_STEPS_IN_A_REQUEST = 100_000


class NeedsJobError(Exception):
    """The study is so large that a worker must deal its lists."""


def all_lists(plan: Plan, per_group: int, progress: Progress | None) -> Iterator[PlannedList]:
    """A web request has no `progress` to report, and gets NeedsJobError from a large study."""
    lists = plan.lists(per_group)
    if progress:
        return _watched(lists, per_group * len(plan.groups), progress)
    if plan.steps(per_group) > MOST_STEPS_IN_A_REQUEST:
        raise NeedsJobError
    return lists


def _watched(lists: Iterator[PlannedList], total: int, progress: Progress) -> Iterator[PlannedList]:
    for planned in lists:
        progress(planned.number / total, "Drawing the lists")
        yield planned
