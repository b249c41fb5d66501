"""Labels that belong to a clip, as a rhyme test's words do, and the order that they stand in."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from earmark_analysis.document.wording import count
from earmark_analysis.errors import InputError
from earmark_experiments.protocol.designs.dealing.subsets import grouped, shuffled
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Trial

MOST_LABELS = 200


def split_labels(cell: str) -> list[str]:
    return [label for text in cell.split("|") if (label := text.strip())]


def as_offered(typed: str, offered: Sequence[str]) -> str:
    """In any letter case, unless case is what tells two labels apart.

    >>> as_offered("Veal", ["veal", "feel"]), as_offered("record", ["REcord", "reCORD"])
    ('veal', 'record')
    """
    alike = [label for label in offered if label.casefold() == typed.casefold()]
    return alike[0] if len(alike) == 1 else typed


def check_own(cell: str, labels: Sequence[str], fewest: int, keys: int) -> None:
    """`cell` says where the labels stand. `keys` counts the part's own response keys."""
    if not fewest <= len(labels) <= MOST_LABELS:
        raise InputError(
            f"{cell} holds {count(len(labels), 'label')}, and needs {fewest} to "
            f"{MOST_LABELS}, joined by | as in veal|feel. Practice and check clips need theirs "
            "too. Correct the stimuli table."
        )
    if twice := [label for label, times in Counter(labels).items() if times > 1]:
        raise InputError(f"{cell} holds '{twice[0]}' twice. Remove one.")
    if keys and keys != len(labels):
        raise InputError(
            f"{cell} holds {count(len(labels), 'label')}, and there are "
            f"{keys} `response_keys`. Give each label one key."
        )


def attribute_among(clips: Sequence[Stimulus], labels_from: str) -> str:
    """An attribute that names one of each clip's own labels, or ""."""
    own = [(clip, split_labels(clip[labels_from])) for clip in clips]
    for name in (name for name in clips[0].attributes if name != labels_from):
        if all(as_offered(clip[name], labels) in labels for clip, labels in own):
            return name
    return ""


def suggested_keys(clips: Sequence[Stimulus]) -> dict[str, str]:
    """For a new part, where each clip has several labels, and another attribute names one."""
    for name in clips[0].attributes if clips else ():
        if all("|" in clip[name] for clip in clips) and (truth := attribute_among(clips, name)):
            return {"labels_from": name, "truth": truth}
    return {}


class Offer(NamedTuple):
    """What one trial offers."""

    labels: Sequence[str]
    #: The label whose position is balanced.
    right: str
    file: str
    #: Trials of one kind, such as a system's, are balanced among themselves.
    kind: tuple[str, str]


class Positions:
    """Places the right label of list after list, and shuffles the others around it.

    In each list it stands equally often in each position, for each kind of trial too. As far as
    that allows, a clip has it where the earlier lists had it least.
    """

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        #: How often each position has held it, by a file or by a kind.
        self._used: Counter[tuple[Hashable, int]] = Counter()

    def fill(self, trials: Sequence[Trial], offers: Sequence[Offer]) -> list[Trial]:
        placed = list(trials)
        indexes = shuffled(range(len(offers)), self._rng)
        for alike in grouped(indexes, lambda n: (len(offers[n].labels), offers[n].kind[0])):
            in_list: Counter[int] = Counter()
            for own in grouped(alike, lambda n: offers[n].kind):
                for index, position in self._assign(own, offers, in_list):
                    labels, right, *_ = offers[index]
                    order = shuffled([label for label in labels if label != right], self._rng)
                    order.insert(position, right)
                    placed[index] = replace(trials[index], labels=tuple(order))
        return placed

    def _assign(
        self, indexes: list[int], offers: Sequence[Offer], in_list: Counter[int]
    ) -> Iterator[tuple[int, int]]:
        labels, _, _, kind = offers[indexes[0]]
        positions = shuffled(range(len(labels)), self._rng)
        positions.sort(key=lambda position: (in_list[position], self._used[kind, position]))
        each, spare = divmod(len(indexes), len(positions))
        for turn, position in enumerate(positions):
            taken = each + (turn < spare)
            later = positions[turn + 1 :] or [position]
            surplus = {n: self._surplus(offers[n].file, position, later) for n in indexes}
            indexes = sorted(indexes, key=surplus.__getitem__)
            for index in indexes[:taken]:
                self._used[offers[index].file, position] += 1
                yield index, position
            indexes = indexes[taken:]
            in_list[position] += taken
            self._used[kind, position] += taken

    def _surplus(self, file: str, position: int, later: Iterable[int]) -> tuple[int, int]:
        """Lowest for a clip that needs this position, and can least afford to wait for another."""
        own = self._used[file, position]
        others = [self._used[file, one] for one in later]
        return own - min(others), len(others) * own - sum(others)
