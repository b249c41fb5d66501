"""Counts a study's balance from its lists, knowing nothing of how they were dealt."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product

from earmark_experiments.protocol.designs.base import Clips
from earmark_experiments.protocol.designs.tally import ALL_LISTS, EACH_LIST, Tally
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.lineup import Lineup
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import PlannedList


@dataclass(frozen=True)
class AuditRow:
    #: Empty for what concerns the whole study.
    part: str
    group: str
    #: What is counted, such as "system × sentence".
    what: str
    #: "each list" or "all lists".
    scope: str
    #: How often the rarest and the commonest occur.
    least: int
    most: int
    #: Whether the design's promise holds: for most counts, that they are equal within 1.
    balanced: bool
    #: How near: "exact", "within 1", "within 2", and so on, with a cure where there is one.
    verdict: str


def audit(
    protocol: Protocol,
    stimuli: Sequence[Stimulus],
    lists: Sequence[PlannedList],
    lineup: Lineup | None = None,
) -> list[AuditRow]:
    """Lists may repeat, or lack steps. A group with no lists has no rows of its own."""
    stock = Stock(protocol, stimuli, lineup)
    by_group = {name: [one for one in lists if one.group == name] for name in stock.playing}
    rows = []
    if lists and len(by_group) > 1:
        sizes = [len(group) for group in by_group.values()]
        rows.append(_exact_row("", "lists in a group", ALL_LISTS, min(sizes), max(sizes)))
    for part in stock.parts:
        for group, material in stock.materials(part).items():
            heard = [trials for one in by_group[group] if (trials := _test_trials(part, one))]
            for tally in part.tallies(material) if heard else ():
                # Under `separate` a list has only its share of the stimuli to be even over.
                absent_count = not (protocol.separate and tally.scope == EACH_LIST)
                if tally.families:
                    rows.append(_row(part, group, tally, heard, absent_count))
    for group, own in by_group.items():
        if own and protocol.part_order == "balanced":
            rows += _part_order_rows(stock.parts, group, own)
        if own and protocol.separate:
            most = max(_shared(stock.parts, protocol.separate, one) for one in own)
            what = f"{protocol.separate} in more than one part"
            rows.append(_exact_row(group, what, EACH_LIST, 0, most))
    return rows


def _test_trials(part: ListeningPart, planned: PlannedList) -> list[Clips]:
    steps = (step for step in planned.steps if step.part == part.name)
    return [part.judged(step.trial) for step in steps if step.trial.role == "test"]


def _row(
    part: ListeningPart, group: str, tally: Tally, lists: list[list[Clips]], absent_count: bool
) -> AuditRow:
    occurrences = [tally.occurrences(trials) for trials in lists]
    if tally.scope == ALL_LISTS:
        occurrences = [chain.from_iterable(occurrences)]
    sizes = Counter(tally.families.values()) if absent_count else Counter()
    ranges = {span for found in occurrences for span in _ranges(tally, sizes, found)} or {(0, 0)}
    gap = max(most - least for least, most in ranges)
    # A trial that occurs twice counts twice, so that is as near as two counts can be.
    balanced = all(most <= max(least + part.repeats, least * tally.ratio) for least, most in ranges)
    least, most = min(span[0] for span in ranges), max(span[1] for span in ranges)
    verdict = _verdict(gap) + (f": {_each_count(tally, lists)}" if tally.itemized else "")
    verdict += f"; {tally.cure}" if gap and tally.cure else ""
    return AuditRow(part.name, group, tally.what, tally.scope, least, most, balanced, verdict)


def _each_count(tally: Tally, lists: list[list[Clips]]) -> str:
    """As in "6 same and 15 different"."""
    counts = [Counter(tally.occurrences(trials)) for trials in lists]
    spans = {thing: sorted(count[thing] for count in counts) for thing in tally.families}
    return " and ".join(
        f"{span[0]} {thing}" if span[0] == span[-1] else f"{span[0]} to {span[-1]} {thing}"
        for thing, span in spans.items()
    )


def _ranges(
    tally: Tally, sizes: Counter[Hashable], occurrences: Iterable[Hashable]
) -> Iterator[tuple[int, int]]:
    """The least and the most in each family."""
    found: dict[Hashable, list[int]] = defaultdict(list)
    for thing, count in Counter(occurrences).items():
        if thing in tally.families:
            found[tally.families[thing]].append(count)
    for family, counts in found.items():
        yield 0 if len(counts) < sizes[family] else min(counts), max(counts)
    if len(found) < len(sizes):
        yield 0, 0


def _verdict(gap: int) -> str:
    return f"within {gap}" if gap else "exact"


def _exact_row(group: str, what: str, scope: str, least: int, most: int) -> AuditRow:
    return AuditRow("", group, what, scope, least, most, least == most, _verdict(most - least))


def _part_order_rows(
    parts: Sequence[ListeningPart], group: str, lists: Sequence[PlannedList]
) -> Iterator[AuditRow]:
    names = {part.name for part in parts}
    orders = [dict.fromkeys(s.part for s in one.steps if s.part in names) for one in lists]
    counts = Counter(place for order in orders for place in enumerate(order))
    heard = {name for _, name in counts}
    if found := [counts[place] for place in product(range(len(heard)), heard)]:
        least, most = min(found), max(found)
        near = most - least <= 1
        yield AuditRow(
            "", group, "part × place", ALL_LISTS, least, most, near, _verdict(most - least)
        )


def _shared(parts: Sequence[ListeningPart], attribute: str, planned: PlannedList) -> int:
    """How many values of the attribute the list has in more than one part."""
    heard = ({c[attribute] for clips in _test_trials(p, planned) for c in clips} for p in parts)
    counts = Counter(chain.from_iterable(heard))
    return sum(count > 1 for value, count in counts.items() if value)
