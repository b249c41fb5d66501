"""Writes answers' rows with plain SQL, which is twice as quick as the ORM."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.utils import timezone

from earmark_experiments.listening.models import Answer
from earmark_experiments.listening.refusals import RefusedError
from earmark_experiments.studies.locking import write_turn

# One statement, so that it is safe against a repeat or a withdrawal at the same moment.
_INSERT = """
    INSERT INTO listening_answer (listener_id, position, content, rt_ms, plays, received_at)
    {} ON CONFLICT DO NOTHING
"""
_ROW = (
    "SELECT id, %s, %s, %s, %s, %s FROM listening_listener WHERE id = %s AND state <> 'withdrawn'"
)
_ROWS = {"sqlite": _ROW, "postgresql": f"{_ROW} FOR KEY SHARE"}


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


def commit_answer(answer: NewAnswer) -> None:
    """Returns only once it is committed, or was before. Not for use in a transaction.

    SQLite has one writer, which spends its time waiting for the disk. So whoever has the turn
    commits the answers that queued meanwhile too. If that fails, each tries again by itself.
    """
    if connection.vendor == "sqlite":
        _waiting.append(answer)
        with write_turn():
            if answer.all_added is None:
                queued = [_waiting.popleft() for _ in range(len(_waiting))]
                _insert([answer, *(other for other in queued if other is not answer)])
    else:
        _insert([answer])
    if not answer.all_added:
        _require_stored(answer)


def insert_answer(answer: NewAnswer) -> bool:
    """As part of the caller's transaction. False for a repeat."""
    _insert([answer])
    if not answer.all_added:
        _require_stored(answer)
    return bool(answer.all_added)


def _insert(answers: Sequence[NewAnswer]) -> None:
    database = connections[DEFAULT_DB_ALIAS]
    now = database.ops.adapt_datetimefield_value(timezone.now())
    rows = " UNION ALL ".join([_ROWS[database.vendor]] * len(answers))
    cells = [
        cell
        for one in answers
        for cell in (one.position, one.content, one.rt_ms, one.plays, now, one.listener_id)
    ]
    with database.cursor() as cursor:
        cursor.execute(_INSERT.format(rows), cells)
        all_added = cursor.rowcount == len(answers)
    for answer in answers:
        answer.all_added = all_added


def _require_stored(answer: NewAnswer) -> None:
    stored = Answer.objects.filter(listener_id=answer.listener_id, position=answer.position).first()
    if stored is None:
        raise RefusedError(409, "withdrawn", "This listener has withdrawn from the study.")
    if stored.content != answer.content:
        raise RefusedError(409, "answered", "This step already has a different answer.")
