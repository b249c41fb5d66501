"""Takes a study with simulated listeners, in memory, so that they cannot mix with real ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from earmark_experiments.apps.stimuli.loudness import channels_of, dithered_bits_of
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import DescribesListener
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.stopping import lists_at_looks
from earmark_experiments.protocol.rounds.cascade import (
    Cascade,
    checked_plan,
    latest_plan,
    numbered_after,
)
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.answers import MISSED, Response
from earmark_experiments.protocol.types.look import Stopping
from earmark_experiments.protocol.types.simulated import STEP_SECRET, SimulatedListener
from earmark_experiments.protocol.types.trial import PlannedList
from earmark_experiments.services.datasets.dataset import Dataset, ListenerRecord
from earmark_experiments.services.stopping.looking import take_look


def rehearse(study: Study, per_group: int | None = None) -> Dataset:
    protocol, stimuli = study.protocol, study.read_stimuli()
    empty = Dataset(
        protocol,
        stimuli,
        [],
        study.sample_rate,
        simulated=True,
        channels=channels_of(study),
        dithered_bits=dithered_bits_of(study),
        plans_at_opening=study.plans_at_opening if study.opened_at else None,
    )
    run = rehearse_looks if protocol.stop_early else rehearse_rounds
    return run(empty, per_group or protocol.listeners)


def rehearse_looks(dataset: Dataset, per_group: int) -> Dataset:
    """Add listeners to `dataset` a look at a time, until one settles every comparison."""
    plan = checked_plan(dataset.protocol, dataset.stimuli)
    stopping, lists = Stopping((), tuple(lists_at_looks(plan, per_group))), plan.lists(per_group)
    for due in stopping.to_come:
        new = [_record(dataset.protocol, one) for one in islice(lists, due - len(dataset.records))]
        dataset = replace(dataset, records=[*dataset.records, *new], stopping=stopping)
        stopping = stopping.after(take_look(dataset))
        if stopping.taken[-1].settles:
            break
    return replace(dataset, stopping=stopping)


def rehearse_rounds(dataset: Dataset, per_group: int) -> Dataset:
    """Add a round to `dataset`, and then any that follow it."""
    protocol, stimuli = dataset.protocol, dataset.stimuli
    lists = latest_plan(protocol, stimuli, dataset.decisions).lists(per_group)
    new = (_record(protocol, one) for one in numbered_after(len(dataset.records), lists))
    dataset = replace(dataset, records=[*dataset.records, *new])
    number = len(dataset.decisions) + 1
    if protocol.rounds is None or number == protocol.rounds.count:
        return dataset
    from earmark_experiments.services.rounds.ranking import decide

    decision = decide(Cascade(protocol, stimuli), dataset, number)
    return rehearse_rounds(replace(dataset, decisions=[*dataset.decisions, decision]), per_group)


def _record(protocol: Protocol, planned: PlannedList) -> ListenerRecord:
    responses = list(simulated_responses(protocol, planned))
    attributes: dict[str, str] = {}
    for response in responses:
        if isinstance(part := protocol.parts_by_name[response.step.part], DescribesListener):
            attributes |= part.facts(response.answer, STEP_SECRET).attributes
    name = f"simulated-{planned.number:03d}"
    return ListenerRecord(
        name,
        planned.group,
        planned.number,
        partial(iter, responses),
        round=planned.round,
        attributes=attributes,
    )


def simulated_responses(protocol: Protocol, planned: PlannedList) -> Iterator[Response]:
    heard = [clip for step in planned.steps for clip in step.trial.stimuli if clip.role == "test"]
    listener = SimulatedListener(protocol.seed, planned.number, heard)
    previous = None
    for step in planned.steps:
        part = protocol.parts_by_name[step.part]
        # They pass at the first attempt, and so are asked no retry.
        if not (isinstance(part, DescribesListener) and part is previous):
            yield _paced(part, Response(step, part.simulate(step.trial, listener)), listener)
        previous = part


def _paced(part: Part, response: Response, listener: SimulatedListener) -> Response:
    if not (isinstance(part, ListeningPart) and part.timing.speeded):
        return response
    rt_ms = listener.reaction_ms(response.step.trial.stimuli[-1].file)
    if rt_ms > (part.timing.deadline_ms or rt_ms):
        return response._replace(answer=MISSED)
    return response._replace(rt_ms=rt_ms)
