"""What the player is told about a listener. None of it may reveal a stimulus."""

from typing import Any

from earmark_experiments.listening.audio import audio_url, examples_of
from earmark_experiments.listening.models import Listener
from earmark_experiments.listening.outcomes import finish
from earmark_experiments.listening.prose import render_prose
from earmark_experiments.listening.seats import Seat
from earmark_experiments.listening.window import window_of
from earmark_experiments.protocol.study import Protocol


def standing_of(seat: Seat) -> dict[str, Any]:
    window = window_of(seat)
    if not window.positions:
        # In case the server stopped between storing the last answer and marking it so.
        finish(seat)
    listener = Listener.objects.select_related("study").get(pk=seat.listener_id)
    protocol = listener.study.protocol
    listening = listener.state == Listener.State.LISTENING
    if listening:
        seat.note_seen()
    steps = [_step(seat, protocol, position) for position in window.positions if listening]
    return {
        "state": listener.state,
        "steps": steps,
        "parts": {
            str(index): _part(seat, protocol, index) for index in {step["part"] for step in steps}
        },
        "answered": window.answered,
        "total": seat.length,
        "completion_code": _completion_code(listener, protocol),
    }


def _step(seat: Seat, protocol: Protocol, position: int) -> dict[str, Any]:
    step = seat.step(position)
    return {
        "id": seat.sign("step", position),
        "position": position,
        "paradigm": protocol.parts[step.part].paradigm,
        "part": step.part,
        "audio": [audio_url(seat, "clip", position, slot) for slot in range(len(step.stimuli))],
    }


def _part(seat: Seat, protocol: Protocol, index: int) -> dict[str, Any]:
    part = protocol.parts[index]
    examples = [
        {"label": label, "audio": audio_url(seat, "example", index, number)}
        for number, (label, _) in enumerate(examples_of(seat, index))
    ]
    return part.display() | {"instructions": render_prose(part.instructions), "examples": examples}


def _completion_code(listener: Listener, protocol: Protocol) -> str | None:
    codes: dict[str, str | None] = {
        Listener.State.FINISHED: protocol.completion.finished,
        Listener.State.SCREENED_OUT: protocol.completion.screened_out,
    }
    return codes.get(listener.state)
