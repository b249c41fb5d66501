"""Takes a study with simulated listeners, in memory, so that they cannot mix with real ones."""

from collections.abc import Iterator
from functools import partial

from earmark_experiments.planning.plan import Plan
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.results.sittings import Response, Results, Sitting
from earmark_experiments.studies.models import Study
from earmark_experiments.vocabulary.simulated import SimulatedListener
from earmark_experiments.vocabulary.trial import PlannedList


def rehearse(study: Study, per_group: int | None = None) -> Results:
    protocol, stimuli = study.protocol, study.read_stimuli()
    sittings = [
        Sitting(
            listener=f"simulated-{planned.number:03d}",
            group=planned.group,
            list=planned.number,
            responses=partial(iter, list(simulated_responses(protocol, planned))),
        )
        for planned in Plan(protocol, stimuli).lists(per_group or protocol.listeners)
    ]
    return Results(protocol, stimuli, sittings, study.sample_rate, simulated=True)


def simulated_responses(protocol: Protocol, planned: PlannedList) -> Iterator[Response]:
    listener = SimulatedListener(protocol.seed, planned.number)
    for step in planned.steps:
        yield Response(step, protocol.parts_by_name[step.part].simulate(step.trial, listener))
