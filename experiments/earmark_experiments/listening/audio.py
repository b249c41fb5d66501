"""Audio URLs, which say nothing about the clip and differ for each listener, step and slot."""

from django.core.files.storage import default_storage

from earmark_experiments.listening.library import library_of
from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.listening.seats import Seat


def audio_url(seat: Seat, kind: str, *numbers: int) -> str:
    return f"/api/v1/audio/{seat.key}/{seat.sign(kind, *numbers)}"


def read_audio(seat: Seat, name: str) -> bytes:
    library = library_of(seat)
    if numbers := seat.verify("clip", name):
        position, slot = numbers
        stimuli = seat.step(position).stimuli
        if slot >= len(stimuli):
            secret, level = seat.step_secret(position), library.usual_loudness
            part = seat.part(position)
            return part.make_clip(slot - len(stimuli), secret, library.sample_rate, level)
        clip = library.stimuli[stimuli[slot]]
    elif numbers := seat.verify("example", name):
        clip = library.examples[numbers[0]][numbers[1]]
    else:
        raise RefusedError(404, "not_found", "There is no such audio.")
    with default_storage.open(library.audio[clip.file]) as file:
        return bytes(file.read())
