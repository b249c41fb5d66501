"""Stores an answer: durably, and once."""

from collections.abc import Mapping
from typing import Any

from earmark_analysis.errors import InputError
from earmark_experiments.listening.inserting import NewAnswer, insert_answer, stored_form
from earmark_experiments.listening.outcomes import act_on, finish
from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.listening.seats import Seat
from earmark_experiments.listening.window import could_finish, window_of
from earmark_experiments.studies.locking import locked
from earmark_experiments.vocabulary.answers import MISSED


def store_answer(seat: Seat, step_id: str, sent: Any) -> None:
    """Returns only once the answer is committed, or was before."""
    position = seat.position_of(step_id)
    step = seat.step(position)
    part = seat.protocol.parts[step.part]
    try:
        if not isinstance(sent, dict):
            raise InputError('The body must be a JSON object, such as {"answer": 3}.')
        missed = sent.get("missed") is True and part.has_deadline()
        answer = MISSED if missed else part.read_answer(sent, len(step.stimuli))
        timings = _read_timings(sent)
    except InputError as error:
        raise RefusedError(400, "invalid", str(error)) from None
    new = NewAnswer(seat.listener_id, position, stored_form(answer), *timings)
    if part.describes_listener:
        # The answer and what follows from it are stored together, or not at all.
        with locked(seat.study_id):
            insert_answer(new)
            if new.all_added:
                act_on(seat, position, part.finding(answer, seat.step_secret(position)))
    else:
        insert_answer(new)
    note_answered(seat, position)


def note_answered(seat: Seat, position: int) -> None:
    seat.note_seen(answering=True)
    # After the commit, so that of two last answers at once, at least one sees both.
    if could_finish(seat, position) and not window_of(seat).positions:
        finish(seat)


def _read_timings(sent: Mapping[str, Any]) -> tuple[float | None, str]:
    rt_ms, plays = sent.get("rt_ms"), sent.get("plays") or []
    if rt_ms is not None and not (type(rt_ms) in (int, float) and 0 <= rt_ms < 1e12):
        raise InputError("'rt_ms' must be a number of milliseconds, from 0 up.")
    counts = isinstance(plays, list) and len(plays) <= 100
    if not counts or not all(type(count) is int and 0 <= count < 1e6 for count in plays):
        raise InputError("'plays' must be a list with a whole number for each clip.")
    return rt_ms, "|".join(map(str, plays))
