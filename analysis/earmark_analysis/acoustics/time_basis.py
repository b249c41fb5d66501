"""One time axis for all the recordings of a text.

The axis is that of one recording, the reference. Its sound only starts things off: the final
alignment is to the mean of the two groups' means, which is no nearer to either group.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark_analysis.acoustics import screening
from earmark_analysis.acoustics.recording import Recording
from earmark_analysis.acoustics.warping import Warp, unit_rows, warp_all, warp_roughly
from earmark_analysis.audio.features import FRAMES_PER_SECOND, Floats

PENALTY = 0.1
SKETCH_PIECES = 24
REFERENCES_TRIED = 3
#: The recordings of each of the two groups, by speaker.
Groups = Sequence[dict[str, list[Recording]]]


@dataclass(frozen=True)
class TimeBasis:
    reference: Recording
    #: Of the recordings that are kept.
    warps: dict[Recording, Warp]
    matches: dict[Recording, screening.Match]
    #: Why each of the others is left out.
    faults: dict[Recording, str]
    #: How many times better than chance the recordings usually fit.
    over_chance: float

    @property
    def times(self) -> np.ndarray:
        """Of the common frames, in seconds from the start of the reference's file."""
        return (self.reference.start + np.arange(len(self.reference))) / FRAMES_PER_SECOND

    @property
    def says_the_same(self) -> bool:
        """Where the groups say different things, no recording fits well, or very many stand out."""
        few_faults = len(self.faults) <= max(2, len(self.matches) / 3)
        return few_faults and self.over_chance >= screening.ABOVE_CHANCE

    def common_times(self, recording: Recording, seconds: np.ndarray) -> np.ndarray:
        """Where moments of a recording's file fall on the axis."""
        if recording is self.reference:
            return seconds
        frames = self.warps[recording].common_position(
            seconds * FRAMES_PER_SECOND - recording.start
        )
        return np.asarray((self.reference.start + frames) / FRAMES_PER_SECOND)


def align(groups: Groups, reference: Recording | None, penalty: float) -> TimeBasis:
    """Leave out the recordings that do not fit, and warp the others onto the reference's axis."""
    drafts = []
    for axis in [reference] if reference else _by_typicality(groups)[:REFERENCES_TRIED]:
        drafts.append(draft := _draft(groups, axis, penalty))
        # A flawed reference makes sound recordings look flawed.
        if axis not in draft.faults and len(draft.faults) <= len(draft.matches) / 10:
            break
    draft = min(drafts, key=lambda each: (each.reference in each.faults, len(each.faults)))
    if not all(kept := without(groups, draft.faults)):
        return draft
    first, second = (_mean(group, draft.warps, "cepstra") for group in kept)
    return replace(draft, warps=_warp(warp_all, (first + second) / 2, kept, penalty))


def _draft(groups: Groups, axis: Recording, penalty: float) -> TimeBasis:
    warps = _warp(warp_roughly, axis.cepstra, groups, penalty)
    draft = TimeBasis(axis, warps, *_screen(groups, groups, warps))
    if len(draft.faults) > len(warps) / 20 and all(kept := without(groups, draft.faults)):
        return TimeBasis(axis, warps, *_screen(groups, kept, warps))  # They had blurred the means.
    return draft


def without(groups: Groups, unwanted: dict[Recording, str]) -> Groups:
    return [
        {
            speaker: rest
            for speaker, takes in group.items()
            if (rest := [take for take in takes if take not in unwanted])
        }
        for group in groups
    ]


def takes_of(*groups: dict[str, list[Recording]]) -> list[Recording]:
    return [take for group in groups for takes in group.values() for take in takes]


def _warp(
    how: Callable[..., list[Warp]], template: Floats, groups: Groups, penalty: float
) -> dict[Recording, Warp]:
    takes = takes_of(*groups)
    return dict(zip(takes, how(template, [t.cepstra for t in takes], penalty), strict=True))


def _mean(group: dict[str, list[Recording]], warps: dict[Recording, Warp], feature: str) -> Floats:
    """On the common frames, with every speaker counting once."""
    total = sum(
        warps[take].carry(getattr(take, feature)) / len(takes)
        for takes in group.values()
        for take in takes
    )
    return np.asarray(total / len(group), np.float32)


def _screen(
    groups: Groups, models: Groups, warps: dict[Recording, Warp]
) -> tuple[dict[Recording, screening.Match], dict[Recording, str], float]:
    """Each recording is held against the other group's mean, of which it is no part."""
    matches: dict[Recording, screening.Match] = {}
    faults: dict[Recording, str] = {}
    ratios = []
    for group, other in zip(groups, reversed(models), strict=True):
        model = screening.outline(_mean(other, warps, "cepstra"), _mean(other, warps, "loudness"))
        takes = takes_of(group)
        outlines = [screening.outline(take.cepstra, take.loudness) for take in takes]
        found = dict(zip(takes, screening.match_all(model, outlines), strict=True))
        usual = screening.usual_fit(list(found.values()))
        ratios.append(usual / max(screening.chance_fit(model, outlines), 0.01))
        matches |= found
        faults |= {t: why for t in found if (why := screening.fault(found[t], usual, model))}
    return matches, faults, float(np.mean(ratios))


def _by_typicality(groups: Groups) -> list[Recording]:
    """First comes the one nearest to both groups alike, in its length and its course of sounds."""
    takes = takes_of(*groups)
    sketches = unit_rows(np.array([_sketch(take) for take in takes]))
    lengths = np.log([len(take) for take in takes])
    in_first = np.arange(len(takes)) < len(takes_of(groups[0]))
    score = np.zeros(len(takes))
    for members in (in_first, ~in_first):
        others = np.maximum(members.sum() - members, 1)
        score += (sketches @ sketches[members].sum(axis=0) - members) / others
    middle = (np.median(lengths[in_first]) + np.median(lengths[~in_first])) / 2
    # Speech gets smeared over a pause that only the reference makes.
    pauses = [np.mean(take.loudness < screening.PAUSE_DB) for take in takes]
    return [takes[i] for i in np.argsort(np.abs(lengths - middle) + pauses - score)]


def _sketch(take: Recording) -> Floats:
    starts = np.arange(SKETCH_PIECES) * len(take) // SKETCH_PIECES
    return np.asarray(np.add.reduceat(take.cepstra, starts).ravel())
