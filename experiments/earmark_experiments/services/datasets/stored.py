"""Reads a study's results from the database."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial

from django.db.models import F

from earmark_analysis.scoring.outcomes import KEPT, Outcome
from earmark_experiments.apps.listening.answers import answered_steps
from earmark_experiments.apps.listening.lists import read_steps
from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.results.looks import looks_at
from earmark_experiments.apps.rounds.models import decisions_of
from earmark_experiments.apps.stimuli.loudness import channels_of, dithered_bits_of
from earmark_experiments.apps.stopping.models import stopping_of
from earmark_experiments.apps.studies.models import GRACE, Study
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.protocol.types.trial import Step
from earmark_experiments.services.datasets.dataset import Dataset, ListenerRecord, Response


def stored_dataset(study: Study) -> Dataset:
    stimuli = study.read_stimuli()
    deadline = study.closed_at + GRACE if study.closed_at else datetime.max.replace(tzinfo=UTC)
    records = [
        ListenerRecord(
            listener=str(listener),
            participant=listener.participant,
            group=listener.trial_list.group,
            list=listener.trial_list.number,
            round=listener.trial_list.round,
            responses=partial(_responses, study, stimuli, listener, deadline),
            state=listener.state,
            finished_in_time=listener.state == Listener.State.FINISHED
            and (listener.finished_at or deadline) <= deadline,
            outcome=Outcome.LATE
            if listener.outcome in KEPT and (listener.finished_at or deadline) > deadline
            else listener.outcome,
            excluded=listener.excluded,
            excluded_by=listener.excluded_by,
            reason=listener.reason,
            joined_at=_timestamp(listener.joined_at),
            finished_at=_timestamp(listener.finished_at),
            minutes=_minutes(listener),
            attributes=listener.attributes,
            parameters=listener.parameters,
            other_parameters=listener.other_parameters,
            code=listener.code,
            flags=[(flag.get("kind", ""), flag["text"]) for flag in listener.flags],
            consent=listener.consent_text or "",
            consented_at=_timestamp(listener.consented_at),
        )
        for listener in study.listeners.select_related("trial_list")
        .prefetch_related("visits")
        .annotate(consent_text=F("consent__text"), consented_at=F("consent__given_at"))
        .iterator(1000)
    ]
    changes = [(_timestamp(event.at), event.text) for event in study.events.filter(reported=True)]
    problems = list(_problems(study, stimuli))
    return Dataset(
        study.protocol,
        stimuli,
        records,
        study.sample_rate,
        study.simulated,
        changes,
        problems,
        decisions=decisions_of(study),
        looks=looks_at(study).number,
        stopping=stopping_of(study),
        channels=channels_of(study),
        dithered_bits=dithered_bits_of(study),
        plans_at_opening=study.plans_at_opening,
    )


def _problems(study: Study, stimuli: Sequence[Stimulus]) -> Iterator[tuple[str, Step]]:
    for listener in study.listeners.filter(problems__position__isnull=False).distinct():
        reported = set(listener.problems.values_list("position", flat=True))
        steps = read_steps(listener.trial_list_id, study.protocol, stimuli)
        yield from ((str(listener), step) for step in steps if step.position in reported)


def _minutes(listener: Listener) -> float | None:
    if not (listener.joined_at and listener.finished_at):
        return None
    return round((listener.finished_at - listener.joined_at).total_seconds() / 60, 1)


def _responses(
    study: Study, stimuli: Sequence[Stimulus], listener: Listener, deadline: datetime
) -> Iterator[Response]:
    stored = answered_steps(listener, study.protocol, stimuli, "rt_ms", "plays", "received_at")
    for step, answer, rt_ms, plays, at in stored:
        comment = answer.get("comment", "")
        bare = {key: one for key, one in answer.items() if key != "comment"} if comment else answer
        yield Response(step, bare, rt_ms, plays, _timestamp(at), at <= deadline, comment)


def _timestamp(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""
