"""The looks at the planned comparisons of a study that may stop early."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark_analysis.scoring.shares import share_between


@dataclass(frozen=True)
class Verdict:
    """It holds no figures, so that it tells little, and nothing of a listener who is erased."""

    #: As "proposed vs baseline", with its group or scale if the part has several.
    comparison: str
    #: As in the table `planned`.
    verdict: str
    settled: bool


@dataclass(frozen=True)
class Look:
    #: How many lists were finished, and by how many listeners.
    lists: int
    listeners: int
    #: Its share of the whole study's information. None if nothing could be tested.
    share: float | None
    verdicts: Sequence[Verdict] = ()
    #: Why it has no verdicts, if so.
    note: str = ""
    #: False for the report of a study that was closed between two looks.
    planned: bool = True

    @property
    def settles(self) -> bool:
        return bool(self.verdicts) and all(one.settled for one in self.verdicts)

    def outcome(self) -> str:
        return (
            self.note
            or "; ".join(f"{one.comparison}: {one.verdict}" for one in self.verdicts) + "."
        )


@dataclass(frozen=True)
class Stopping:
    """The looks that a study has had, and those that are to come."""

    taken: tuple[Look, ...]
    #: How many lists will be finished at each.
    to_come: tuple[int, ...]

    @property
    def lists(self) -> int:
        """The most that the study was to take."""
        return self.to_come[-1] if self.to_come else self.taken[-1].lists

    @property
    def count(self) -> int:
        return len(self.taken) + len(self.to_come)

    @property
    def shares(self) -> tuple[float, ...]:
        # Two are alike only just under 1, where the second adds nothing to the first.
        return tuple(dict.fromkeys(look.share for look in self.taken if look.share))

    @property
    def is_under_way(self) -> bool:
        """Whether some of the 5% is spent, and the rest is kept for later looks."""
        return bool(self.taken and self.to_come)

    def after(self, look: Look) -> "Stopping":
        to_come = tuple(lists for lists in self.to_come if lists > look.lists)
        return replace(self, taken=(*self.taken, look), to_come=to_come)

    def look_between(self, lists: int, listeners: int) -> Look | None:
        """What a report is, if lists were finished since the last look: one more look."""
        if not (self.shares and self.to_come) or lists <= self.taken[-1].lists:
            return None
        then = max(look.lists for look in self.taken if look.share)
        share = share_between(self.shares, then / self.lists, lists / self.lists)
        note = "The study was closed by hand before its next look."
        return Look(lists, listeners, share, note=note, planned=lists in self.to_come)
