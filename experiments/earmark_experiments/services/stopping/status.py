"""Where a study stands in its looks, for the admin and the API."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark_experiments.apps.listening.availability import is_look_due, tally
from earmark_experiments.apps.stopping.models import stopping_of
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.look import Look


@dataclass(frozen=True)
class StoppingStatus:
    taken: Sequence[Look] = ()
    to_come: Sequence[int] = ()
    #: Whether all the lists of the next look are finished.
    is_due: bool = False
    #: The lists that no listener can get before the next look.
    held_back: int = 0
    #: Whether the study is closed, and its latest look settled every comparison before the end.
    stopped_early: bool = False


def stopping_status(study: Study) -> StoppingStatus:
    if (stopping := stopping_of(study)) is None:
        return StoppingStatus()
    taken, to_come = stopping.taken, stopping.to_come
    return StoppingStatus(
        taken,
        to_come,
        is_due=is_look_due(study),
        held_back=to_come[-1] - to_come[0] if to_come else 0,
        stopped_early=study.state == Study.State.CLOSED
        and stopping.is_under_way
        and taken[-1].settles
        and tally(study).lists_finished <= taken[-1].lists,
    )
