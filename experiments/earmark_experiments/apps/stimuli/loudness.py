"""Finds conditions that differ in loudness, which listeners would mistake for quality."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median

from django.db.models import Max

from earmark_analysis.errors import InputError
from earmark_experiments.apps.stimuli.models import StoredStimulus
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.stimulus import UNUSED, Stimulus, matches

MOST_DIFFERENCE = 2.0


def refuse_uneven_loudness(
    protocol: Protocol, stimuli: Sequence[Stimulus], clips: Sequence[StoredStimulus]
) -> None:
    if uneven := uneven_loudness(protocol, stimuli, clips):
        raise InputError(
            f"{uneven} Set `loudness: -23` to bring every clip to that level in LUFS, or "
            "`loudness: keep` if the difference is meant."
        )


def uneven_loudness(
    protocol: Protocol, stimuli: Sequence[Stimulus], clips: Sequence[StoredStimulus]
) -> str:
    """Which conditions differ too much, unless the study says what to do about loudness."""
    if protocol.loudness is not None:
        return ""
    levels = {s: c.loudness for s, c in zip(stimuli, clips, strict=True) if c.loudness is not None}
    for part in protocol.parts:
        if not isinstance(part, ListeningPart):
            continue
        judged = [clip for clip in levels if clip.role == "test" and matches(clip, part.where)]
        for attributes in part.compared_attributes():
            by_condition = defaultdict(list)
            for clip in judged:
                # A clip without a value is in no condition.
                if any(values := [clip[name] for name in attributes]):
                    by_condition["/".join(values)].append(levels[clip])
            means = sorted((fmean(values), name) for name, values in by_condition.items())
            if means and means[-1][0] - means[0][0] > MOST_DIFFERENCE:
                (low, quietest), (high, loudest) = means[0], means[-1]
                return (
                    f"in part '{part.name}', {'/'.join(attributes)} '{loudest}' is "
                    f"{high - low:.1f} LU louder than '{quietest}', which would bias the result."
                )
    return ""


def usual_loudness(clips: Sequence[StoredStimulus], otherwise: float) -> float:
    levels = [c.loudness for c in clips if c.loudness is not None and c.role != UNUSED]
    return median(levels) if levels else otherwise


def channels_of(study: Study) -> frozenset[int]:
    used = study.stimuli.exclude(role=UNUSED).order_by()
    return frozenset(used.values_list("channels", flat=True).distinct())


def dithered_bits_of(study: Study) -> int:
    """The clips of a study are prepared together, so all that were dithered have one depth."""
    used = study.stimuli.exclude(role=UNUSED)
    return int(used.aggregate(bits=Max("dithered_bits", default=0))["bits"])
