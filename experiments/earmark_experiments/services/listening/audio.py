"""The sound behind a signed name, which says nothing about the clip."""

from functools import partial

from earmark_experiments.apps.listening.assignments import Assignment
from earmark_experiments.apps.listening.study_audio import StudyAudio, study_audio_of
from earmark_experiments.apps.stimuli.versions import version_name
from earmark_experiments.apps.studies.chunks import Content
from earmark_experiments.protocol.paradigms.capabilities import (
    DisguisesRepeat,
    MakesClips,
    MakesVersions,
)
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.sounds.disguise import Copy, Lengthened
from earmark_experiments.protocol.sounds.padding import padded, padded_size
from earmark_experiments.protocol.types.refusals import RefusedError


def audio_named(assignment: Assignment, name: str) -> Content:
    audio = study_audio_of(assignment)
    if numbers := assignment.verify("clip", name):
        return _clip(assignment, audio, *numbers)
    if numbers := assignment.verify("example", name):
        return audio.content(audio.stored[audio.examples[numbers[0]][numbers[1]].file])
    raise RefusedError(404, "not_found", "There is no such audio.")


def _clip(assignment: Assignment, audio: StudyAudio, position: int, slot: int) -> Content:
    part, trial = assignment.part(position), assignment.step(position).as_trial(audio.stimuli)
    if slot >= len(trial.stimuli) and isinstance(part, MakesClips):
        secret, level = assignment.step_secret(position), audio.usual_loudness
        made = part.make_clip(slot - len(trial.stimuli), secret, audio.sample_rate, level)
        return Content(len(made), lambda start: iter([made[start:]]))
    names = [audio.stored[clip.file] for clip in trial.stimuli]
    versions = part.played_versions(trial) if isinstance(part, MakesVersions) else [""] * len(names)
    names = list(map(version_name, names, versions))
    flac, largest = audio.content(names[slot]), 0
    if isinstance(part, DisguisesRepeat) and (clips := part.could_repeat(trial)):
        candidates = (version_name(audio.stored[clip.file], versions[-1]) for clip in clips)
        copies = {name: Copy(audio.content(name).size, audio.head(name)) for name in candidates}
        repeat = Lengthened(copies[names[-1]], list(copies.values()))
        largest = repeat.common_size
        if slot == len(names) - 1:
            flac = Content(repeat.size, partial(repeat.chunks_from, flac.chunks_from))
    if isinstance(part, ListeningPart) and part.hides_sizes:
        largest = max(largest, *(audio.content(name).size for name in names))
        return Content(padded_size(largest), partial(padded, flac.chunks_from, flac.size, largest))
    return flac
