"""The designs that a part could have: what each does, and whether the clips allow it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from random import Random
from typing import Any

from pydantic import ValidationError

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.designs import DESIGNS
from earmark_experiments.protocol.designs.base import Clips, Design, Material
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.paradigms.suggestions import crossing
from earmark_experiments.protocol.study.faults import faults_in
from earmark_experiments.protocol.study.form_words import in_form_words
from earmark_experiments.protocol.types.help_text import summary_of
from earmark_experiments.protocol.types.stimulus import Stimulus

SKETCHED_LISTS = 3
SKETCHED_CLIPS = 9
#: What the sketches are dealt from.
_SAMPLE = [
    Stimulus(system + sentence, {"system": system, "sentence": sentence})
    for system, sentence in product("ABC", "123")
]


@dataclass(frozen=True)
class DesignOffer:
    name: str
    summary: str
    #: Its keys, as far as the clips suggest them.
    keys: dict[str, Any]
    #: Why it cannot be dealt with those keys, in a form's words.
    obstacle: str
    #: Some listeners' first trials, of clips with names such as A1.
    sketch: Sequence[Sequence[Clips]]


def design_offers(part: type[ListeningPart], stimuli: Sequence[Stimulus]) -> list[DesignOffer]:
    """The one that the paradigm suggests, then the others that the clips allow, then the rest."""
    dealt = part.clips and part.clips - part.added_clips
    suggested = part.suggest(stimuli).get("design", {}) if stimuli else {}
    crossed, offers = crossing(stimuli), []
    for name, kind in DESIGNS.kinds.items():
        if None not in (dealt, kind.clips) and dealt != kind.clips:
            continue
        own = {key: one for key, one in part.design_defaults.items() if key in kind.model_fields}
        is_suggested = suggested.get("type") == name
        keys = own | (suggested if is_suggested else kind.starting_keys(crossed, stimuli))
        obstacle = _obstacle(kind, keys, stimuli, dealt)
        offers.append(DesignOffer(name, summary_of(kind), keys, obstacle, _sketch(kind)))
    return sorted(offers, key=lambda one: (bool(one.obstacle), one.name != suggested.get("type")))


def _obstacle(
    kind: type[Design], keys: dict[str, Any], stimuli: Sequence[Stimulus], dealt: int | None
) -> str:
    if not stimuli:
        return "There are no clips to play yet."
    try:
        (trials,) = _lists(kind.model_validate(keys), stimuli, 1)
    except ValidationError as error:
        fault = faults_in(error, keys)[0]
        message = f"it needs `{fault.location[0]}`." if fault.location else fault.message
        return in_form_words(message, kind)
    except InputError as error:
        return in_form_words(str(error), kind).partition(". ")[0].rstrip(".") + "."
    clips = len(trials[0])
    if clips == dealt or (dealt is None and clips > 1):
        return ""
    return in_form_words(f"its trials have {clips} clip(s), and need {dealt or 'more'}.")


def _lists(design: Design, stimuli: Sequence[Stimulus], count: int) -> list[list[Clips]]:
    table = {clip.file: clip for clip in stimuli}
    material = Material(stimuli, table, "", "", 1, design.roles().get("system", ("system",)))
    return list(islice(design.lists(material, Random(0)), count))


@cache
def _sketch(kind: type[Design]) -> list[list[Clips]]:
    """Dealt by the design itself. Empty for one that needs more than clips, such as a file."""
    try:
        design = kind.model_validate(kind.starting_keys(crossing(_SAMPLE), _SAMPLE))
        lists = _lists(design, _SAMPLE, SKETCHED_LISTS)
    except (ValidationError, InputError):
        return []
    return [trials[: SKETCHED_CLIPS // len(trials[0])] for trials in lists]
