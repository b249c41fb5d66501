"""Audio URLs, which say nothing about the clip and differ for each listener, step and slot."""

from django.core.files.storage import default_storage

from earmark_experiments.listening.library import library_of
from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.listening.seats import Seat
from earmark_experiments.sounds.padding import padded
from earmark_experiments.stimuli.versions import version_name


def audio_url(seat: Seat, kind: str, *numbers: int) -> str:
    return f"/api/v1/audio/{seat.key}/{seat.sign(kind, *numbers)}"


def read_audio(seat: Seat, name: str) -> bytes:
    library = library_of(seat)
    if numbers := seat.verify("clip", name):
        position, slot = numbers
        part, trial = seat.part(position), seat.step(position).as_trial(library.stimuli)
        if slot >= len(trial.stimuli):
            secret, level = seat.step_secret(position), library.usual_loudness
            return part.make_clip(slot - len(trial.stimuli), secret, library.sample_rate, level)
        played = zip(trial.stimuli, part.played_versions(trial), strict=True)
        names = [version_name(library.audio[clip.file], version) for clip, version in played]
        flac = _read(names[slot])
        return padded(flac, max(map(default_storage.size, names))) if part.hides_sizes else flac
    if numbers := seat.verify("example", name):
        return _read(library.audio[library.examples[numbers[0]][numbers[1]].file])
    raise RefusedError(404, "not_found", "There is no such audio.")


def _read(stored: str) -> bytes:
    with default_storage.open(stored) as file:
        return bytes(file.read())
