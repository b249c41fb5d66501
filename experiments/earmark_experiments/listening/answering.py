"""Stores an answer: durably, and once."""

import json
from collections.abc import Mapping
from typing import Any

from django.db import connection
from django.utils import timezone

from earmark_analysis.errors import InputError
from earmark_experiments.listening.models import Answer
from earmark_experiments.listening.outcomes import act_on, finish
from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.listening.seats import Seat
from earmark_experiments.listening.window import could_finish, window_of
from earmark_experiments.studies.locking import locked, write_turn
from earmark_experiments.vocabulary.answers import MISSED

# One statement, committed by itself: twice as quick as the ORM, and safe against a repeat or a
# withdrawal at the same moment.
_INSERT = """
    INSERT INTO listening_answer (listener_id, position, content, rt_ms, plays, received_at)
    SELECT id, %s, %s, %s, %s, %s FROM listening_listener WHERE id = %s AND state <> 'withdrawn' {}
    ON CONFLICT DO NOTHING
"""
_INSERTS = {"sqlite": _INSERT.format(""), "postgresql": _INSERT.format("FOR KEY SHARE")}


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
    content = json.dumps(answer, sort_keys=True)
    if part.describes_listener:
        # The answer and what follows from it are stored together, or not at all.
        with locked(seat.study_id):
            if insert_answer(seat, position, content, *timings):
                act_on(seat, position, part.finding(answer, seat.step_secret(position)))
    else:
        insert_answer(seat, position, content, *timings)
    note_answered(seat, position)


def note_answered(seat: Seat, position: int) -> None:
    seat.note_seen(answering=True)
    # After the commit, so that of two last answers at once, at least one sees both.
    if could_finish(seat, position) and not window_of(seat).positions:
        finish(seat)


def insert_answer(seat: Seat, position: int, content: str, rt_ms: float | None, plays: str) -> bool:
    """False for a repeat."""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with write_turn(), connection.cursor() as cursor:
        row: list[Any] = [position, content, rt_ms, plays, now, seat.listener_id]
        cursor.execute(_INSERTS[connection.vendor], row)
        if cursor.rowcount == 1:
            return True
    _require_repeat(seat, position, content)
    return False


def _require_repeat(seat: Seat, position: int, content: str) -> None:
    stored = Answer.objects.filter(listener_id=seat.listener_id, position=position).first()
    if stored is None:
        raise RefusedError(409, "withdrawn", "This listener has withdrawn from the study.")
    if stored.content != content:
        raise RefusedError(409, "answered", "This step already has a different answer.")


def _read_timings(sent: Mapping[str, Any]) -> tuple[float | None, str]:
    rt_ms, plays = sent.get("rt_ms"), sent.get("plays") or []
    if rt_ms is not None and not (type(rt_ms) in (int, float) and 0 <= rt_ms < 1e12):
        raise InputError("'rt_ms' must be a number of milliseconds, from 0 up.")
    counts = isinstance(plays, list) and len(plays) <= 100
    if not counts or not all(type(count) is int and 0 <= count < 1e6 for count in plays):
        raise InputError("'plays' must be a list with a whole number for each clip.")
    return rt_ms, "|".join(map(str, plays))
