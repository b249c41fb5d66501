"""What adding listeners to a study would do, told before it is done."""

from collections.abc import Iterator
from dataclasses import dataclass

from earmark_analysis.document.wording import count, joined
from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.availability import (
    current_round,
    rounds_to_come,
    unfinished_lists,
)
from earmark_experiments.apps.results.looks import looks_at
from earmark_experiments.apps.rounds.models import decisions_of
from earmark_experiments.apps.stopping.models import next_look, stopping_of
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.planning.stopping import lists_at_looks
from earmark_experiments.protocol.rounds.cascade import latest_plan
from earmark_experiments.protocol.study.schema import MOST_LISTENERS
from earmark_experiments.protocol.types.stimulus import Stimulus


@dataclass(frozen=True)
class TopUp:
    """`asked` and `added` count the lists of one group."""

    study: Study
    stimuli: list[Stimulus]
    plan: Plan
    asked: int
    added: int

    @property
    def total(self) -> int:
        return self.study.protocol.listeners + self.added

    @property
    def in_all_groups(self) -> int:
        return self.added * len(self.plan.groups)

    def unfinished(self) -> int:
        """The lists of all groups that can take a listener as it is."""
        return unfinished_lists(self.study).count()

    def on_replacing(self) -> str:
        if not (free := self.unfinished()):
            return ""
        closed = self.study.state == Study.State.CLOSED
        return (
            f"{count(free, 'list has', 'lists have')} no finished listener. Replacing someone who "
            "dropped out or was excluded needs no new list: "
            + ("reopen the study, and " if closed else "")
            + "the next to arrive takes theirs."
        )

    def explanation(self) -> Iterator[str]:
        size, groups = self.plan.set_size, len(self.plan.groups)
        each = " in each group" if groups > 1 else ""
        if self.added > self.asked:
            yield (
                f"You asked for {self.asked:,}, but the design is balanced in sets of {size} "
                f"listeners{each}. It takes {self.added:,} more to make whole sets."
            )
        elif self.total % size:
            yield (
                f"The design is balanced in sets of {size} listeners{each}, and {self.total:,} "
                "leaves the last set incomplete."
            )
        if groups > 1:
            yield f"There are {groups} groups, so that makes {self.in_all_groups:,} new listeners."
        if rounds_to_come(self.study):
            yield (
                f"They will join round {current_round(self.study)}, and the next cannot open "
                "until they have finished. Each later round will have as many more."
            )
        if next_look(self.study):
            lists = joined(lists_at_looks(self.plan, self.total))
            yield f"The looks at the planned comparisons will then come after {lists} lists."
        if looks_at(self.study).pending:
            yield (
                "The results have been looked at, so the report will allow for that with "
                "stricter tests."
            )


def require_no_looks_under_way(study: Study) -> None:
    if (stopping := stopping_of(study)) and stopping.is_under_way:
        cure = "Reopen it" if study.state == Study.State.CLOSED else "Let it go on"
        raise InputError(
            f"'{study.slug}' may stop early, and its looks so far assumed {stopping.lists:,} lists "
            f"at most, so none can be added before its last look. {cure} to use the rest."
        )


def top_up(study: Study, asked: int, *, exact: bool = False) -> TopUp:
    """Unless `exact`, the number is raised to make whole balanced sets."""
    if study.state == Study.State.DRAFT:
        raise InputError(f"'{study.slug}' is a draft. Set its `listeners`, or open it first.")
    require_no_looks_under_way(study)
    stimuli = study.read_stimuli()
    plan = latest_plan(study.protocol, stimuli, decisions_of(study))
    before = study.protocol.listeners
    after = before + asked if exact else plan.whole_sets(before + asked)
    if asked < 1 or after > MOST_LISTENERS:
        raise InputError(f"Add at least 1 listener, for at most {MOST_LISTENERS:,} in all.")
    return TopUp(study, stimuli, plan, asked, after - before)
