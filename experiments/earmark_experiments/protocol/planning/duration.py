"""Estimates how long a list takes."""

from collections.abc import Iterable

from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.trial import PlannedList, Step, Trial

#: For a step with no audio, such as a page to read or a form.
PAGE_SECONDS = 20.0


def list_seconds(protocol: Protocol, planned: PlannedList) -> float:
    return steps_seconds(protocol, planned.steps)


def steps_seconds(protocol: Protocol, steps: Iterable[Step]) -> float:
    """The clips, the gaps between them and a usual time to answer. No replays or breaks."""
    parts = protocol.parts_by_name
    return sum(_trial_seconds(parts[step.part], step.trial) for step in steps)


def _trial_seconds(part: Part, trial: Trial) -> float:
    audio = sum(clip.seconds for clip in trial.stimuli)
    if not isinstance(part, ListeningPart):
        return audio + PAGE_SECONDS
    gaps = (len(trial.stimuli) - 1) * part.timing.gap_ms / 1000
    return part.hearings() * (audio + gaps + part.answer_seconds)
