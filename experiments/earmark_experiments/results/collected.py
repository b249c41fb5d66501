"""Reads a study's results from the database."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial

from earmark_experiments.listening.lists import read_steps
from earmark_experiments.listening.models import Listener
from earmark_experiments.results.sittings import Response, Results, Sitting
from earmark_experiments.studies.models import GRACE, Study
from earmark_experiments.vocabulary.stimulus import Stimulus


def stored_results(study: Study) -> Results:
    stimuli = study.read_stimuli()
    deadline = study.closed_at + GRACE if study.closed_at else datetime.max.replace(tzinfo=UTC)
    sittings = [
        Sitting(
            listener=str(listener),
            participant=listener.participant,
            group=listener.trial_list.group,
            list=listener.trial_list.number,
            round=listener.trial_list.round,
            responses=partial(_responses, study, stimuli, listener, deadline),
            state=listener.state,
            finished_in_time=listener.state == Listener.State.FINISHED
            and (listener.finished_at or deadline) <= deadline,
            excluded=listener.excluded,
            reason=listener.reason,
            joined_at=_timestamp(listener.joined_at),
            finished_at=_timestamp(listener.finished_at),
            attributes=listener.attributes,
        )
        for listener in study.listeners.select_related("trial_list")
    ]
    changes = [(_timestamp(event.at), event.text) for event in study.events.filter(reported=True)]
    return Results(study.protocol, stimuli, sittings, study.sample_rate, study.simulated, changes)


def _responses(
    study: Study, stimuli: Sequence[Stimulus], listener: Listener, deadline: datetime
) -> Iterator[Response]:
    steps = list(read_steps(listener.trial_list_id, study.protocol, stimuli))
    answers = listener.answers.order_by("position")
    for position, content, rt_ms, plays, at in answers.values_list(
        "position", "content", "rt_ms", "plays", "received_at"
    ):
        step = steps[position - 1]
        yield Response(step, json.loads(content), rt_ms, plays, _timestamp(at), at <= deadline)


def _timestamp(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""
