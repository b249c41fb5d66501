"""What the admin shows beside a part while it is edited. Nothing here is stored."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from earmark_analysis.errors import InputError
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.paradigms.capabilities import HasExamples
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.design_offers import DesignOffer, design_offers
from earmark_experiments.protocol.planning.material import Stock
from earmark_experiments.protocol.planning.part_plan import PartPlan
from earmark_experiments.protocol.study.faults import Fault
from earmark_experiments.protocol.types.folder import Folder
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.schema import Filter
from earmark_experiments.protocol.types.stimulus import Stimulus, matches
from earmark_experiments.protocol.types.trial import Trial
from earmark_experiments.services.studies.editing import (
    FaultyProtocolError,
    keys_of,
    keys_with_part,
    read_keys,
)

PLANNING = ("planned", "margin")
_FILTER: TypeAdapter[Filter] = TypeAdapter(Filter)


@dataclass(frozen=True)
class UnsavedPart:
    part: Part
    #: One listener's.
    trials: Sequence[Trial]
    examples: Sequence[Stimulus] = ()


def deal_unsaved(
    study: Study, index: int | None, keys: dict[str, Any], folder: Folder | None = None
) -> UnsavedPart:
    """As it would be dealt in place of the part at `index`, or as a new one.

    FaultyProtocolError otherwise, with locations that start within the part.
    """
    with keys_with_part(study, index, keys) as whole:
        protocol = read_keys(whole, folder)
    part = protocol.parts[-1 if index is None else index]
    if not isinstance(part, ListeningPart):
        return UnsavedPart(part, part.own_trials())
    if not (stimuli := study.read_stimuli()):
        raise FaultyProtocolError([Fault((), "The study has no clips yet. Upload some.")])
    try:
        with at():
            plan = PartPlan(part, Stock(protocol, stimuli), protocol.seed)
            trials = next(plan.lists(next(iter(plan.materials.values())), 0))
    except LocatedError as error:
        raise FaultyProtocolError([Fault(error.location, str(error))]) from None
    return UnsavedPart(
        part, trials, part.examples(stimuli) if isinstance(part, HasExamples) else ()
    )


def comparable_in(study: Study, index: int | None, keys: dict[str, Any]) -> list[str]:
    """What the part's planned comparisons may name, as far as its other keys can be read yet."""
    analysis = {k: v for k, v in keys.get("analysis", {}).items() if k not in PLANNING}
    try:
        with keys_with_part(study, index, keys | {"analysis": analysis}) as whole:
            protocol = read_keys(whole)
        part = protocol.parts[-1 if index is None else index]
        if isinstance(part, ListeningPart):
            return part.comparable(Stock(protocol, study.read_stimuli()).of_part(part))
    except InputError:
        if index is not None and keys != (stored := keys_of(study)["parts"][index]):
            return comparable_in(study, index, stored)
    return []


def designs_for(study: Study, part: type[ListeningPart], where: Any) -> list[DesignOffer]:
    """For the clips that pass the filter `where`, as a form gives it, in the first group."""
    return _designs(study, part, json.dumps(where), (study.key, study.revision))


@lru_cache(32)
def _designs(
    study: Study, part: type[ListeningPart], where: str, version: object
) -> list[DesignOffer]:
    try:
        stock = Stock(study.protocol, study.read_stimuli())
        own = _FILTER.validate_json(where)
    except (InputError, ValidationError):
        return design_offers(part, [])
    clips = [clip for clip in stock.tests if matches(clip, own)]
    groups = ([clip for clip in clips if matches(clip, one)] for one in stock.groups.values())
    return design_offers(part, next(filter(None, groups), clips))
