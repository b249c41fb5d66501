"""Stores an answer, durably and once, or a listener's word that a clip is broken."""

from collections.abc import Mapping
from typing import Any

from earmark_analysis.errors import InputError
from earmark_experiments.apps.listening.assignments import Assignment
from earmark_experiments.apps.listening.models import Listener, Problem
from earmark_experiments.apps.listening.study_audio import study_audio_of
from earmark_experiments.apps.listening.window import could_finish, window_of
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import DescribesListener
from earmark_experiments.protocol.paradigms.comments import read_comment
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.types.answers import MISSED, Answer
from earmark_experiments.protocol.types.refusals import RefusedError
from earmark_experiments.services.listening.outcomes import act_on, finish
from earmark_experiments.services.listening.shared_commit import (
    NewAnswer,
    insert_answer,
    stored_form,
)


def store_answer(assignment: Assignment, step_id: str, sent: Any) -> None:
    """Returns only once the answer is committed, or was before."""
    position = assignment.position_of(step_id)
    step = assignment.step(position)
    part = assignment.protocol.parts[step.part]
    try:
        if not isinstance(sent, dict):
            raise InputError('The body must be a JSON object, such as {"answer": 3}.')
        missed = (
            sent.get("missed") is True and isinstance(part, ListeningPart) and part.has_deadline()
        )
        answer = MISSED if missed else part.read_answer(sent, len(step.stimuli))
        if part.answers_vary() and not missed:
            answer = part.fit(answer, step.as_trial(study_audio_of(assignment).stimuli))
        if sent.get("comment") is not None:
            answer = _with_comment(part, answer, sent["comment"])
        timings = _read_timings(sent)
    except InputError as error:
        raise RefusedError(400, "invalid", str(error)) from None
    new = NewAnswer(assignment.listener_id, position, stored_form(answer), *timings)
    if isinstance(part, DescribesListener):
        # The answer and what follows from it are stored together, or not at all.
        with locked(assignment.study_id):
            insert_answer(new)
            if new.all_added:
                act_on(assignment, position, part.facts(answer, assignment.step_secret(position)))
    else:
        insert_answer(new)
    note_answered(assignment, position)


def report_problem(assignment: Assignment, step_id: str) -> None:
    problem = Problem(listener_id=assignment.listener_id, position=assignment.position_of(step_id))
    # Under the lock, so that none is stored after an erasure.
    with locked(assignment.study_id) as study:
        if study.listeners.get(pk=assignment.listener_id).state == Listener.State.WITHDRAWN:
            raise RefusedError(409, "withdrawn", "This listener has withdrawn from the study.")
        Problem.objects.bulk_create([problem], ignore_conflicts=True)


def note_answered(assignment: Assignment, position: int) -> None:
    assignment.note_seen(answering=True)
    # After the commit, so that of two last answers at once, at least one sees both.
    if could_finish(assignment, position) and not window_of(assignment).positions:
        finish(assignment)


def _with_comment(part: Part, answer: Answer, sent: Any) -> Answer:
    if not (comment := read_comment(sent)):
        return answer
    if not (isinstance(part, ListeningPart) and part.comment):
        raise InputError("This part takes no 'comment'. Leave it out.")
    return answer | {"comment": comment}


def _read_timings(sent: Mapping[str, Any]) -> tuple[float | None, str]:
    rt_ms, plays = sent.get("rt_ms"), sent.get("plays") or []
    if rt_ms is not None and not (type(rt_ms) in (int, float) and 0 <= rt_ms < 1e12):
        raise InputError("'rt_ms' must be a number of milliseconds, from 0 up.")
    counts = isinstance(plays, list) and len(plays) <= 100
    if not counts or not all(type(count) is int and 0 <= count < 1e6 for count in plays):
        raise InputError("'plays' must be a list with a whole number for each clip.")
    return rt_ms, "|".join(map(str, plays))
