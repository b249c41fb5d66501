"""What listeners typed beside their answers, each with the clips that it is about."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import QuerySet

from earmark_experiments.apps.listening.lists import STEPS_A_PAGE, read_page
from earmark_experiments.apps.listening.models import Answer
from earmark_experiments.apps.listening.study_audio import study_audio_by_key
from earmark_experiments.apps.studies.models import Study


class Comment(NamedTuple):
    listener: str
    part: str
    position: int
    role: str
    #: In playing order.
    clips: list[str]
    answer: str | float
    comment: str


def commented_answers(study: Study) -> QuerySet[Answer]:
    """Within a text, JSON writes a quotation mark with a backslash, so only a key can match."""
    answers = Answer.objects.filter(listener__study=study, content__contains=', "comment": "')
    # A questionnaire's question may have that name too, one level down.
    own = answers.exclude(content__startswith='{"answer": {', content__endswith="}}")
    return own.select_related("listener").order_by("listener__number", "position")


def read_comments(study: Study, answers: Iterable[Answer]) -> Iterator[Comment]:
    parts, steps_on = study.protocol.parts, lru_cache(1)(read_page)
    for answer in answers:
        # Not sooner: a draft's clips may still change, and these are remembered for good.
        stimuli = study_audio_by_key(study.key).stimuli
        page, index = divmod(answer.position - 1, STEPS_A_PAGE)
        step = steps_on(answer.listener.trial_list_id, page)[index]
        files = [stimuli[number].file for number in step.stimuli]
        who, part, sent = str(answer.listener), parts[step.part].name, json.loads(answer.content)
        given = _in_one_cell(sent.get("answer"))
        yield Comment(who, part, answer.position, step.role, files, given, sent["comment"])


def _in_one_cell(answer: Any) -> str | float:
    """
    >>> [_in_one_cell(one) for one in (-2, [80, 35], {"signal": 4, "overall": 3}, None)]
    [-2, '80|35', 'signal: 4|overall: 3', '']
    """
    if isinstance(answer, dict):
        answer = [f"{name}: {value}" for name, value in answer.items()]
    if isinstance(answer, list):
        return "|".join(map(str, answer))
    return answer if isinstance(answer, str | int | float) else ""
