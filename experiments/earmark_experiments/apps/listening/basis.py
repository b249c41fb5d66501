"""All that a decision between two rounds, or at a look, rests on."""

from typing import NamedTuple
from uuid import UUID

from earmark_experiments.apps.listening.availability import FINISHED, current_round
from earmark_experiments.apps.studies.models import Study


class Basis(NamedTuple):
    """A decision is made outside the study's lock. If this changes meanwhile, it is not kept."""

    key: UUID
    state: str
    protocol_json: str
    revision: int
    erasures: int
    round: int
    finishers: tuple[int, ...]

    @classmethod
    def of(cls, study: Study) -> "Basis":
        number = current_round(study)
        finishers = study.listeners.filter(FINISHED, trial_list__round=number)
        facts = study.key, study.state, study.protocol_json, study.revision, study.erasures
        return cls(*facts, number, tuple(finishers.values_list("number", flat=True)))
