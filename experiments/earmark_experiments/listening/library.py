"""An open study's stimuli, which never change, kept in memory."""

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from earmark_experiments.listening.seats import Seat
from earmark_experiments.studies.models import Study
from earmark_experiments.vocabulary.stimulus import Stimulus


@dataclass(frozen=True)
class Library:
    stimuli: list[Stimulus]
    #: Each stimulus's name in storage, by its file.
    audio: dict[str, str]
    #: For each part.
    examples: list[list[Stimulus]]
    sample_rate: int
    usual_loudness: float


def library_of(seat: Seat) -> Library:
    return library_by_key(seat.study_key)


@lru_cache(32)
def library_by_key(study_key: UUID) -> Library:
    study = Study.objects.get(key=study_key)
    stimuli = study.read_stimuli()
    return Library(
        stimuli,
        dict(study.stimuli.values_list("file", "audio")),
        [part.examples(stimuli) for part in study.protocol.parts],
        study.sample_rate,
        study.usual_loudness,
    )
