"""The steps that a listener may answer next.

A step is handed out only within WINDOW places of the first unanswered one. So everything more
than WINDOW places before any answer is answered too, and the newest WINDOW answers tell where a
listener stands, however long their list is.
"""

from dataclasses import dataclass

from django.db import connection

from earmark_experiments.listening.seats import Seat

WINDOW = 32

_NEWEST = (
    "SELECT position FROM listening_answer WHERE listener_id = %s ORDER BY position DESC LIMIT %s"
)


@dataclass(frozen=True)
class Window:
    #: Empty once the whole list is answered.
    positions: list[int]
    answered: int


def window_of(seat: Seat) -> Window:
    with connection.cursor() as cursor:
        cursor.execute(_NEWEST, [seat.listener_id, WINDOW])
        newest = {position for (position,) in cursor.fetchall()}
    first = max(max(newest, default=0) - WINDOW, 0) + 1
    while first in newest:
        first += 1
    span = range(first, min(first + WINDOW, seat.length + 1))
    positions = [position for position in span if position not in newest]
    return Window(positions, answered=first - 1 + len(span) - len(positions))


def could_finish(seat: Seat, position: int) -> bool:
    return position > seat.length - WINDOW
