"""Whether a mixed model speaks of the voices tested or of new ones, and how findings say so."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from earmark_analysis.paradigms.speakers import Speakers, are_random, count_voices, for_whom
from earmark_analysis.statistics.mixed_model.fit import MixedModel, fit_mixed_model


def fit_for(table: pd.DataFrame, speakers: Speakers | None, by: str = "system") -> MixedModel:
    """The mixed model that the option `speakers` asks for."""
    voices = count_voices(table)
    model = fit_mixed_model(table, by=by, fixed_speakers=not are_random(speakers, voices))
    return replace(model, voices=voices)


def whom(model: MixedModel, systems: Collection[str] | None = None) -> str:
    """To end a clause on these systems with, or on all. It is empty where they name no speakers."""
    voices = model.voices
    if voices and systems is not None:
        speaker = model.roles["speaker"]
        heard = np.unique(speaker.codes[model.names.isin(systems)[model.system.codes]])
        # Empty cells are the first level, where there are any.
        voices = int((heard >= speaker.levels - voices).sum())
    return " " + for_whom(voices, random=for_new_voices(model)) if voices else ""


def for_new_voices(model: MixedModel) -> bool:
    return _varies(model) and not model.fixed_speakers


def both_views(
    model: MixedModel, shown: Callable[[MixedModel], "pd.Series[bool]"]
) -> Iterator[tuple[MixedModel, "pd.Series[bool]"]]:
    """The model with speakers taken the other way, and what it shows, if findings must say both.

    They must where something is shown for the voices tested, and not for new ones.
    """
    if _varies(model) and model.has_uncertainty:
        other = replace(model, fixed_speakers=not model.fixed_speakers)
        own, others = shown(model), shown(other)
        tested, new = (own, others) if model.fixed_speakers else (others, own)
        if (tested & ~new).any():
            yield other, others


def voices_methods(model: MixedModel) -> Iterator[str]:
    if model.voices and model.has_uncertainty:
        taken = "a random sample" if for_new_voices(model) else "fixed"
        yield f"Speakers were taken as {taken}, so intervals and tests hold{whom(model)}."


def _varies(model: MixedModel) -> bool:
    """A voice that never changes within a system is part of that system."""
    return model.voices > 1 and not model.system.is_within(model.roles["speaker"])
