"""Finds recordings that do not say the words once and in order.

Warping pairs any two recordings somehow, so its path alone cannot tell. Two measures can: how
alike the paired frames are, and how much better they would be if the path could jump once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark_analysis.acoustics.warping import FRAMES_MERGED, in_batches, merged
from earmark_analysis.audio.features import FRAMES_PER_SECOND, Floats

#: Quieter frames are dropped, since a pause is no fault.
PAUSE_DB = -24
#: How many times faster than the template a speaker may be, for a moment.
FASTEST = 3
LONGEST_JUMP_SECONDS = 0.25
#: The least fit, as a share of the usual one. It is less for one word, whose fit is less certain.
SECONDS, LEAST_SHARE = (0.3, 1.5), (0.4, 0.65)
#: The same words fit this many times better than chance. For one word, chance is about this.
ABOVE_CHANCE, CHANCE_OF_A_WORD = 1.25, 0.22

OTHER_WORDS = "It does not match the others: other words?"
RESTART = "It repeats or skips words."


@dataclass(frozen=True)
class Match:
    #: The mean cosine similarity of paired frames.
    fit: float
    #: What the best jump adds to the sum of the similarities, in seconds of a perfect match.
    jump: float


def outline(cepstra: Floats, loudness: Floats) -> Floats:
    """The speech without its pauses, in coarser frames."""
    return merged(cepstra[loudness >= min(PAUSE_DB, loudness.max())])


def match_all(template: Floats, outlines: Sequence[Floats]) -> list[Match]:
    """A jump joins the best path from the start to the best path from the end."""
    forward = in_batches(_best_sums, template, outlines)
    backward = in_batches(_best_sums, template[::-1], [own[::-1] for own in outlines])
    matches = []
    for (heads, unbroken), (tails, _) in zip(forward, backward, strict=True):
        gain = float((heads + tails[::-1]).max()) - unbroken
        matches.append(Match(unbroken / (len(heads) - 1), gain * FRAMES_MERGED / FRAMES_PER_SECOND))
    return matches


def _best_sums(template: Floats, batch: Floats, lengths: np.ndarray) -> list[tuple[Floats, float]]:
    """The best sum of similarities after each own frame, and that of a path to the very end.

    Every own frame counts once, so that a path gains nothing by being longer or shorter.
    """
    sums = np.full((FASTEST + len(template), len(lengths)), -np.inf, np.float32)
    sums[FASTEST] = 0
    earlier = sliding_window_view(sums, len(template), axis=0).transpose(0, 2, 1)
    anywhere, at_end = np.zeros((2, len(batch) + 1, len(lengths)), np.float32)
    for done, frames in enumerate(batch, 1):
        sums[FASTEST:] = earlier.max(axis=0) + template @ frames.T
        anywhere[done], at_end[done] = sums.max(axis=0), sums[-FASTEST - 1 :].max(axis=0)
    return [(anywhere[: n + 1, i], max(float(at_end[n, i]), 0)) for i, n in enumerate(lengths)]


def chance_fit(template: Floats, outlines: Sequence[Floats]) -> float:
    """What warping makes of the right sounds in the wrong order: the template's halves swapped."""
    if _seconds(template) < 1:
        return CHANCE_OF_A_WORD
    found = in_batches(_best_sums, np.roll(template, len(template) // 2, axis=0), outlines)
    return float(np.median([total / (len(heads) - 1) for heads, total in found]))


def _seconds(template: Floats) -> float:
    return len(template) * FRAMES_MERGED / FRAMES_PER_SECOND


def usual_fit(matches: Sequence[Match]) -> float:
    return float(np.quantile([each.fit for each in matches], 0.5, method="higher"))


def fault(found: Match, usual: float, template: Floats) -> str:
    """Why a recording is left out, or nothing."""
    if found.fit < usual * np.interp(_seconds(template), SECONDS, LEAST_SHARE):
        return OTHER_WORDS
    return RESTART if found.jump > LONGEST_JUMP_SECONDS * usual else ""
