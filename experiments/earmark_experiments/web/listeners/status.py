"""What the player is told about a listener. None of it may reveal a stimulus."""

from functools import lru_cache
from typing import Any

from django.urls import reverse

from earmark_experiments.apps.listening.assignments import Assignment
from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.listening.study_audio import study_audio_of
from earmark_experiments.apps.listening.window import steps_to_hand_out, window_of
from earmark_experiments.protocol.designs.dealing.turns import in_turn
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import HasVariants, MakesClips
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.prose import render_prose
from earmark_experiments.services.listening.outcomes import finish


def status_of(assignment: Assignment) -> dict[str, Any]:
    window = window_of(assignment)
    listener = Listener.objects.select_related("study").get(pk=assignment.listener_id)
    if not window.positions and listener.state == Listener.State.LISTENING:
        # The server stopped between storing the last answer and marking it so.
        finish(assignment)
        listener.refresh_from_db()
    protocol = listener.study.protocol
    listening = listener.state == Listener.State.LISTENING
    if listening:
        assignment.note_seen()
    positions = steps_to_hand_out(assignment, window) if listening else ()
    steps = [_step(assignment, protocol, position) for position in positions]
    return {
        "state": listener.state,
        "steps": steps,
        "parts": {
            str(index): _part(assignment, protocol, index)
            for index in {step["part"] for step in steps}
        },
        "answered": window.answered,
        "total": assignment.length,
        "completion_code": listener.code or None,
        "return_url": _way_back(listener, protocol),
    }


def _way_back(listener: Listener, protocol: Protocol) -> str | None:
    if not listener.ending:
        return None
    ending = protocol.completion.ending(listener.ending, protocol.panel)
    return ending.link(listener.code, listener.participant)


def audio_url(assignment: Assignment, kind: str, *numbers: int) -> str:
    return _audio_folder(assignment.key) + assignment.sign(kind, *numbers)


@lru_cache(256)
def _audio_folder(key: str) -> str:
    """Reversed once, since one reply can name hundreds of clips."""
    return reverse("listener:audio", args=[key, "name"]).removesuffix("name")


def _step(assignment: Assignment, protocol: Protocol, position: int) -> dict[str, Any]:
    step = assignment.step(position)
    part = protocol.parts[step.part]
    slots = range(len(step.stimuli) + (part.made_clips() if isinstance(part, MakesClips) else 0))
    return {
        "id": assignment.sign("step", position),
        "position": position,
        "paradigm": part.paradigm,
        "part": step.part,
        "audio": [audio_url(assignment, "clip", position, slot) for slot in slots],
        **part.display_trial(step.as_trial(study_audio_of(assignment).stimuli)),
    }


def _part(assignment: Assignment, protocol: Protocol, index: int) -> dict[str, Any]:
    part = protocol.parts[index]
    examples = [
        {"label": clip.expected, "audio": audio_url(assignment, "example", index, number)}
        for number, clip in enumerate(study_audio_of(assignment).examples[index])
    ]
    return shown_part(part, assignment.turn, examples)


def shown_part(part: Part, turn: int, examples: list[dict[str, str]]) -> dict[str, Any]:
    variants = part.variants() if isinstance(part, HasVariants) else []
    return {
        **part.display(),
        **(in_turn(variants, turn) if variants else {}),
        "module": part.player_module(),
        "instructions": render_prose(part.instructions),
        "examples": examples,
    }
