"""Takes a study with simulated listeners, in memory, so that they cannot mix with real ones."""

from collections.abc import Iterator
from functools import partial

from earmark_experiments.paradigms.base import Part
from earmark_experiments.paradigms.listening import ListeningPart
from earmark_experiments.planning.plan import Plan
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.results.sittings import Response, Results, Sitting
from earmark_experiments.studies.models import Study
from earmark_experiments.vocabulary.answers import MISSED
from earmark_experiments.vocabulary.simulated import STEP_SECRET, SimulatedListener
from earmark_experiments.vocabulary.trial import PlannedList


def rehearse(study: Study, per_group: int | None = None) -> Results:
    protocol, stimuli = study.protocol, study.read_stimuli()
    lists = Plan(protocol, stimuli).lists(per_group or protocol.listeners)
    sittings = [_sitting(protocol, planned) for planned in lists]
    return Results(protocol, stimuli, sittings, study.sample_rate, simulated=True)


def _sitting(protocol: Protocol, planned: PlannedList) -> Sitting:
    responses = list(simulated_responses(protocol, planned))
    attributes: dict[str, str] = {}
    for response in responses:
        if (part := protocol.parts_by_name[response.step.part]).describes_listener:
            attributes |= part.finding(response.answer, STEP_SECRET).attributes
    name = f"simulated-{planned.number:03d}"
    return Sitting(
        name, planned.group, planned.number, partial(iter, responses), attributes=attributes
    )


def simulated_responses(protocol: Protocol, planned: PlannedList) -> Iterator[Response]:
    listener = SimulatedListener(protocol.seed, planned.number)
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
