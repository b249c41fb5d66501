"""Audio URLs, which say nothing about the clip and differ for each listener, step and slot."""

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from django.core.files.storage import default_storage

from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.listening.seats import Seat
from earmark_experiments.studies.models import Study


@dataclass(frozen=True)
class _Library:
    #: Each stimulus's name in storage.
    audio: list[str]
    #: For each part, its examples' labels and names in storage.
    examples: list[list[tuple[str, str]]]


def audio_url(seat: Seat, kind: str, *numbers: int) -> str:
    return f"/api/v1/audio/{seat.key}/{seat.sign(kind, *numbers)}"


def examples_of(seat: Seat, part: int) -> list[tuple[str, str]]:
    return _library(seat.study_key).examples[part]


def read_audio(seat: Seat, name: str) -> bytes:
    if numbers := seat.verify("clip", name):
        position, slot = numbers
        stored = _library(seat.study_key).audio[seat.step(position).stimuli[slot]]
    elif numbers := seat.verify("example", name):
        part, number = numbers
        _, stored = examples_of(seat, part)[number]
    else:
        raise RefusedError(404, "not_found", "There is no such audio.")
    with default_storage.open(stored) as file:
        return bytes(file.read())


@lru_cache(32)
def _library(study_key: UUID) -> _Library:
    study = Study.objects.get(key=study_key)
    audio = dict(study.stimuli.values_list("file", "audio"))
    shown = [clip.as_stimulus(study.attributes) for clip in study.stimuli.filter(role="example")]
    examples = [
        [(clip.expected, audio[clip.file]) for clip in part.examples(shown)]
        for part in study.protocol.parts
    ]
    return _Library(list(audio.values()), examples)
