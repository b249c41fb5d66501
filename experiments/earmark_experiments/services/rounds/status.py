"""Where a study stands in its rounds, for the admin and the API."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.availability import current_round, unfinished_lists
from earmark_experiments.apps.listening.basis import Basis
from earmark_experiments.apps.rounds.models import decisions_of
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.rounds.decisions import Decision
from earmark_experiments.services.rounds.advancing import obstacle, provisional_decision


@dataclass(frozen=True)
class RoundStatus:
    round: int = 1
    rounds: int = 1
    #: Of the current round.
    lists: int = 0
    lists_finished: int = 0
    decisions: Sequence[Decision] = ()
    #: Why the next round cannot open now, if so.
    obstacle: str = ""
    #: Otherwise, who would go on.
    provisional: Decision | None = None

    @property
    def is_between_rounds(self) -> bool:
        return self.round < self.rounds and 0 < self.lists == self.lists_finished


def round_status(study: Study) -> RoundStatus:
    cause, provisional = obstacle(study), None
    if study.protocol.rounds is None:
        return RoundStatus(obstacle=cause)
    if not cause:
        try:
            provisional = provisional_decision(study, Basis.of(study))
        except InputError as error:
            cause = str(error)
    number = current_round(study)
    lists = study.lists.filter(round=number).count()
    finished = lists - unfinished_lists(study).count()
    count = study.protocol.rounds.count
    return RoundStatus(number, count, lists, finished, decisions_of(study), cause, provisional)
