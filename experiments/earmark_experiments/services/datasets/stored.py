"""Reads a study's results from the database."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from django.db.models import F

from earmark_analysis.scoring.outcomes import KEPT, Outcome
from earmark_experiments.apps.listening.answers import AnswerReader
from earmark_experiments.apps.listening.lists import ListReader
from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.results.looks import looks_at
from earmark_experiments.apps.rounds.models import decisions_of
from earmark_experiments.apps.stimuli.loudness import channels_of, dithered_bits_of
from earmark_experiments.apps.stopping.models import stopping_of
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.trial import Step
from earmark_experiments.services.datasets.dataset import Dataset, ListenerRecord


def stored_dataset(study: Study, reader: AnswerReader | None = None) -> Dataset:
    """Give the `reader` that screening has used, so that its answers are not read again."""
    reader = reader or AnswerReader(study.protocol, study.read_stimuli(), study.closed_at)
    deadline = reader.deadline
    records = [
        ListenerRecord(
            listener=str(listener),
            participant=listener.participant,
            group=listener.trial_list.group,
            list=listener.trial_list.number,
            round=listener.trial_list.round,
            responses=partial(reader.responses, listener),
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
    problems = list(_problems(study, reader.lists))
    return Dataset(
        study.protocol,
        reader.stimuli,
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


def _problems(study: Study, lists: ListReader) -> Iterator[tuple[str, Step]]:
    for listener in study.listeners.filter(problems__position__isnull=False).distinct():
        reported = set(listener.problems.values_list("position", flat=True))
        steps = lists.steps(listener.trial_list_id)
        yield from ((str(listener), step) for step in steps if step.position in reported)


def _minutes(listener: Listener) -> float | None:
    if not (listener.joined_at and listener.finished_at):
        return None
    return round((listener.finished_at - listener.joined_at).total_seconds() / 60, 1)


def _timestamp(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""
