"""Finds conditions that differ in loudness, which listeners would mistake for quality."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

from earmark_analysis.errors import InputError
from earmark_experiments.paradigms.listening import ListeningPart
from earmark_experiments.protocol.study import Protocol
from earmark_experiments.vocabulary.stimulus import Stimulus, matches

MOST_DIFFERENCE = 2.0


def refuse_uneven_loudness(protocol: Protocol, levels: Mapping[Stimulus, float]) -> None:
    """Unless the study says what to do about loudness."""
    if protocol.loudness is not None:
        return
    for part in protocol.parts:
        if not isinstance(part, ListeningPart):
            continue
        judged = [clip for clip in levels if clip.role == "test" and matches(clip, part.where)]
        for attributes in part.compared_attributes():
            by_condition = defaultdict(list)
            for clip in judged:
                by_condition["/".join(clip[name] for name in attributes)].append(levels[clip])
            means = sorted((fmean(values), name) for name, values in by_condition.items())
            if means and means[-1][0] - means[0][0] > MOST_DIFFERENCE:
                (low, quietest), (high, loudest) = means[0], means[-1]
                raise InputError(
                    f"in part '{part.name}', {'/'.join(attributes)} '{loudest}' is "
                    f"{high - low:.1f} LU louder than '{quietest}', which would bias the result. "
                    "Set `loudness: -23` to bring every clip to that level in LUFS, or "
                    "`loudness: keep` if the difference is meant."
                )
