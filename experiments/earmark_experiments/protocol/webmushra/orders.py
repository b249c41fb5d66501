"""Writes out lists for pages whose order no design gives, shuffled as webMUSHRA shuffles them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import ceil
from random import Random

from earmark_analysis.scoring.mushra_rules import REFERENCE
from earmark_experiments.protocol.designs.dealing.subsets import shuffled
from earmark_experiments.protocol.webmushra.pages import Group, Page, pages_in
from earmark_experiments.protocol.webmushra.tasks import Task

#: As many as a new study has listeners.
LISTS = 20
MOST_DRAWN = 1_000_000

#: A page, and the conditions that it plays in turn.
PageTrial = tuple[Page, list[str]]


def drawn_lists(
    pages: Page | Group, tasks: Mapping[Page, Task], seed: str
) -> list[list[PageTrial]]:
    """Enough to play every clip, or just one where nothing is random."""
    rng, own = Random(seed), [tasks[page] for page in pages_in(pages)]
    trials = {task.page: _trials(task, rng) for task in own}
    needed = LISTS * ceil(max(len(task.paths) / task.share for task in own) / LISTS)
    if needed * sum(len(task.paths) for task in own) > MOST_DRAWN:
        raise own[0].page.fault("its part has too many clips to list. Divide the test.")
    lists = [
        [(page, trial) for page in _in_order(pages, rng) for trial in next(trials[page])]
        for _ in range(needed)
    ]
    return lists[:1] if all(one == lists[0] for one in lists) else lists


def _in_order(node: Page | Group, rng: Random) -> Iterator[Page]:
    if isinstance(node, Page):
        yield node
    else:
        for member in shuffled(node.members, rng) if node.is_random else node.members:
            yield from _in_order(member, rng)


def _trials(task: Task, rng: Random) -> Iterator[list[list[str]]]:
    """The page's trials in each list, without end."""
    names = [name for name in task.paths if task.paradigm != "abx" or name != REFERENCE]
    dealt = dict.fromkeys(names, 0)
    sides: dict[str, list[int]] = defaultdict(list)
    while True:
        order = names
        if task.is_shuffled:
            # Where a listener gets only some clips, they are those that were dealt least.
            order = shuffled(sorted(shuffled(names, rng), key=dealt.__getitem__)[: task.share], rng)
        for name in order:
            dealt[name] += 1
        if task.paradigm == "mushra":
            # The first is the open reference.
            yield [[REFERENCE, *order]]
        elif task.paradigm == "abx":
            for name in order:
                sides[name] = sides[name] or shuffled([1, -1] * (LISTS // 2), rng)
            yield [[*[REFERENCE, name][:: sides[name].pop()], REFERENCE] for name in order]
        else:
            yield [[name] for name in order]
