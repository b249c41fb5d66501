"""An open study's stimuli, kept in memory. Nothing that listeners get from them ever changes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from uuid import UUID

from earmark_experiments.apps.listening.assignments import Assignment
from earmark_experiments.apps.studies.chunks import Content, stored_chunks, stored_content
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.capabilities import HasExamples
from earmark_experiments.protocol.sounds.disguise import HEAD_BYTES
from earmark_experiments.protocol.types.stimulus import Stimulus


@dataclass(frozen=True)
class StudyAudio:
    stimuli: list[Stimulus]
    #: Each stimulus's name in storage, by its file.
    stored: dict[str, str]
    #: For each part.
    examples: list[list[Stimulus]]
    sample_rate: int
    usual_loudness: float
    #: By a name in storage. It remembers each size, which a bucket would be asked for every time.
    content: Callable[[str], Content]
    #: A file's first bytes, likewise.
    head: Callable[[str], bytes]


def study_audio_of(assignment: Assignment) -> StudyAudio:
    return study_audio_by_key(assignment.study_key)


@lru_cache(32)
def study_audio_by_key(study_key: UUID) -> StudyAudio:
    study = Study.objects.get(key=study_key)
    stimuli = study.read_stimuli()
    return StudyAudio(
        stimuli,
        dict(study.stimuli.values_list("file", "audio")),
        [
            part.examples(stimuli) if isinstance(part, HasExamples) else []
            for part in study.protocol.parts
        ],
        study.sample_rate,
        study.usual_loudness,
        cache(stored_content),
        cache(lambda name: next(stored_chunks(name))[:HEAD_BYTES]),
    )
