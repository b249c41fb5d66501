"""Reads listeners' stored answers, each with the step that it answers."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

from django.db import connection

from earmark_experiments.apps.listening.lists import ListReader
from earmark_experiments.apps.listening.models import SKIPPED, Answer, Listener
from earmark_experiments.apps.studies.models import GRACE, Study
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types import answers
from earmark_experiments.protocol.types.answers import Response
from earmark_experiments.protocol.types.stimulus import Stimulus

#: Most answers are one of a few, and nothing changes an answer once it is read.
MOST_ANSWERS_SHARED = 1000
# Through the ORM, building the query and converting its times take five times as long as it does.
# Django keeps both databases' connections in UTC.
_ANSWERS = f"""
    SELECT position, content, rt_ms, plays,
        REPLACE(SUBSTR(CAST(received_at AS TEXT), 1, 19), ' ', 'T') || '+00:00',
        received_at <= %s
    FROM {Answer._meta.db_table} WHERE listener_id = %s AND content <> %s ORDER BY position
"""


class AnswerReader:
    """For one piece of work. Its memory does not grow with the number of answers."""

    def __init__(
        self, protocol: Protocol, stimuli: Sequence[Stimulus], closed_at: datetime | None = None
    ) -> None:
        self.stimuli = stimuli
        #: An answer that came after this is late.
        self.deadline = closed_at + GRACE if closed_at else datetime.max.replace(tzinfo=UTC)
        self.lists = ListReader(protocol, stimuli)
        self._parse = lru_cache(MOST_ANSWERS_SHARED)(_answer_and_comment)

    def responses(self, listener: Listener) -> list[Response]:
        """In the list's order."""
        deadline = connection.ops.adapt_datetimefield_value(self.deadline)
        with connection.cursor() as cursor:
            cursor.execute(_ANSWERS, [deadline, listener.pk, SKIPPED])
            stored = cursor.fetchall()
        steps = self.lists.steps(listener.trial_list_id)
        return [
            Response._make((steps[position - 1], answer, rt_ms, plays, at, bool(in_time), comment))
            for position, content, rt_ms, plays, at, in_time in stored
            for answer, comment in [self._parse(content)]
        ]


class KeepingReader(AnswerReader):
    """Reads a finisher's answers once, since they can give no more."""

    def __init__(self, study: Study) -> None:
        super().__init__(study.protocol, study.read_stimuli(), study.closed_at)
        self._kept: dict[int, list[Response]] = {}

    def responses(self, listener: Listener) -> list[Response]:
        # That includes one who has withdrawn since, and whose answers are gone.
        if listener.state != Listener.State.FINISHED:
            return super().responses(listener)
        if listener.pk not in self._kept:
            self._kept[listener.pk] = super().responses(listener)
        return self._kept[listener.pk]


def _answer_and_comment(content: str) -> tuple[answers.Answer, str]:
    answer = json.loads(content)
    return answer, answer.pop("comment", "")


def count_answers(study: Study) -> int:
    return Answer.objects.filter(listener__study=study).count()
