"""What the player is told about a listener. None of it may reveal a stimulus."""

from typing import Any

from earmark_experiments.designs.dealing.turns import in_turn
from earmark_experiments.listening.audio import audio_url
from earmark_experiments.listening.library import library_of
from earmark_experiments.listening.models import Listener
from earmark_experiments.listening.outcomes import finish
from earmark_experiments.listening.seats import Seat
from earmark_experiments.listening.window import steps_to_hand_out, window_of
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.vocabulary.prose import render_prose


def standing_of(seat: Seat) -> dict[str, Any]:
    window = window_of(seat)
    listener = Listener.objects.select_related("study").get(pk=seat.listener_id)
    if not window.positions and listener.state == Listener.State.LISTENING:
        # The server stopped between storing the last answer and marking it so.
        finish(seat)
        listener.refresh_from_db()
    protocol = listener.study.protocol
    listening = listener.state == Listener.State.LISTENING
    if listening:
        seat.note_seen()
    positions = steps_to_hand_out(seat, window) if listening else ()
    steps = [_step(seat, protocol, position) for position in positions]
    ending = protocol.completion.ending(listener.state, listener.excluded)
    return {
        "state": listener.state,
        "steps": steps,
        "parts": {
            str(index): _part(seat, protocol, index) for index in {step["part"] for step in steps}
        },
        "answered": window.answered,
        "total": seat.length,
        "completion_code": ending.code,
        "return_url": ending.link(protocol.panel, listener.participant),
    }


def _step(seat: Seat, protocol: Protocol, position: int) -> dict[str, Any]:
    step = seat.step(position)
    part = protocol.parts[step.part]
    slots = range(len(step.stimuli) + part.made_clips())
    return {
        "id": seat.sign("step", position),
        "position": position,
        "paradigm": part.paradigm,
        "part": step.part,
        "audio": [audio_url(seat, "clip", position, slot) for slot in slots],
        **part.display_trial(step.as_trial(library_of(seat).stimuli)),
    }


def _part(seat: Seat, protocol: Protocol, index: int) -> dict[str, Any]:
    part = protocol.parts[index]
    examples = [
        {"label": clip.expected, "audio": audio_url(seat, "example", index, number)}
        for number, clip in enumerate(library_of(seat).examples[index])
    ]
    variants = part.variants()
    return {
        **part.display(),
        **(in_turn(variants, seat.turn) if variants else {}),
        "module": part.player_module(),
        "instructions": render_prose(part.instructions),
        "examples": examples,
    }
