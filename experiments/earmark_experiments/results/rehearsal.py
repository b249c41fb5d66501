"""Takes a study with simulated listeners, in memory, so that they cannot mix with real ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from earmark_experiments.paradigms.base import Part
from earmark_experiments.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.results.sittings import Response, Results, Sitting
from earmark_experiments.rounds.cascade import Cascade, latest_plan, numbered_after
from earmark_experiments.studies.models import Study
from earmark_experiments.vocabulary.answers import MISSED
from earmark_experiments.vocabulary.simulated import STEP_SECRET, SimulatedListener
from earmark_experiments.vocabulary.trial import PlannedList


def rehearse(study: Study, per_group: int | None = None) -> Results:
    protocol, stimuli = study.protocol, study.read_stimuli()
    empty = Results(protocol, stimuli, [], study.sample_rate, simulated=True)
    return rehearse_rounds(empty, per_group or protocol.listeners)


def rehearse_rounds(results: Results, per_group: int) -> Results:
    """Add a round to `results`, and then any that follow it."""
    protocol, stimuli = results.protocol, results.stimuli
    lists = latest_plan(protocol, stimuli, results.decisions).lists(per_group)
    new = (_sitting(protocol, one) for one in numbered_after(len(results.sittings), lists))
    results = replace(results, sittings=[*results.sittings, *new])
    number = len(results.decisions) + 1
    if protocol.rounds is None or number == protocol.rounds.count:
        return results
    from earmark_experiments.rounds.ranking import decide

    decision = decide(Cascade(protocol, stimuli), results, number)
    return rehearse_rounds(replace(results, decisions=[*results.decisions, decision]), per_group)


def _sitting(protocol: Protocol, planned: PlannedList) -> Sitting:
    responses = list(simulated_responses(protocol, planned))
    attributes: dict[str, str] = {}
    for response in responses:
        if (part := protocol.parts_by_name[response.step.part]).describes_listener:
            attributes |= part.finding(response.answer, STEP_SECRET).attributes
    name = f"simulated-{planned.number:03d}"
    return Sitting(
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
        if not (part.describes_listener and part is previous):
            yield _paced(part, Response(step, part.simulate(step.trial, listener)), listener)
        previous = part


def _paced(part: Part, response: Response, listener: SimulatedListener) -> Response:
    if not (isinstance(part, ListeningPart) and part.timing.speeded):
        return response
    rt_ms = listener.reaction_ms(response.step.trial.stimuli[-1].file)
    if rt_ms > (part.timing.deadline_ms or rt_ms):
        return response._replace(answer=MISSED)
    return response._replace(rt_ms=rt_ms)
