"""Writes answers' rows with plain SQL, which is twice as quick as the ORM."""

import json
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.utils import timezone

from earmark_experiments.apps.listening.models import Answer
from earmark_experiments.apps.studies.locking import write_turn
from earmark_experiments.protocol.types.refusals import RefusedError

# One statement, so that it is safe against a repeat or a withdrawal at the same moment. The order
# keeps two processes that hold the same answers from each waiting for the other.
_INSERT = """
    INSERT INTO listening_answer (listener_id, position, content, rt_ms, plays, received_at)
    SELECT id, column2, column3, CAST(column4 AS double precision), column5, %s
    FROM (VALUES {rows}) AS sent CROSS JOIN listening_listener
    WHERE id = column1 AND state <> 'withdrawn' ORDER BY column1, column2 {lock}
    ON CONFLICT DO NOTHING
"""
_LOCKS = {"sqlite": "", "postgresql": "FOR KEY SHARE OF listening_listener"}
#: With its keys in order, so that a repeat is known by its text.
stored_form = json.JSONEncoder(sort_keys=True).encode


@dataclass(slots=True)
class NewAnswer:
    listener_id: int
    position: int
    content: str
    rt_ms: float | None = None
    plays: str = ""
    #: Whether its statement added every row that it held. None until one has succeeded.
    all_added: bool | None = None


_waiting: deque[NewAnswer] = deque()
_committing = threading.Lock()
_commit_ended = threading.Condition()


def insert_answer(answer: NewAnswer) -> None:
    """Returns only once it is committed, or was before, or is part of the caller's transaction."""
    if connection.in_atomic_block:
        _insert([answer])
    else:
        _commit_with_others(answer)
    if not answer.all_added:
        _require_stored(answer)


def _commit_with_others(answer: NewAnswer) -> None:
    """Several rows cost little more than one, so whoever has the turn commits all that wait.

    Those wait for the end of the commit and not for the turn, or they would stand in line behind
    the next commit too. If it fails, each of them tries again in its own turn.
    """
    with _commit_ended:
        _waiting.append(answer)
        _commit_ended.wait_for(lambda: answer.all_added is not None or not _committing.locked())
        if answer.all_added is not None:
            return
        _committing.acquire()
    try:
        with write_turn():
            queued = [_waiting.popleft() for _ in range(len(_waiting))]
            _insert([answer, *(other for other in queued if other is not answer)])
    finally:
        _end_commit()


def _end_commit() -> None:
    with _commit_ended:
        _committing.release()
        _commit_ended.notify_all()


def _insert(answers: Sequence[NewAnswer]) -> None:
    database = connections[DEFAULT_DB_ALIAS]
    rows = ", ".join(["(%s, %s, %s, %s, %s)"] * len(answers))
    cells: list[Any] = [database.ops.adapt_datetimefield_value(timezone.now())]
    for one in answers:
        cells += [one.listener_id, one.position, one.content, one.rt_ms, one.plays]
    with database.cursor() as cursor:
        cursor.execute(_INSERT.format(rows=rows, lock=_LOCKS[database.vendor]), cells)
        all_added = cursor.rowcount == len(answers)
    for answer in answers:
        answer.all_added = all_added


def _require_stored(answer: NewAnswer) -> None:
    stored = Answer.objects.filter(listener_id=answer.listener_id, position=answer.position).first()
    if stored is None:
        raise RefusedError(409, "withdrawn", "This listener has withdrawn from the study.")
    if stored.content != answer.content:
        raise RefusedError(409, "answered", "This step already has a different answer.")
