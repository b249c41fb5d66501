"""Finds recordings that do not say the words once and in order.

Warping pairs any two recordings somehow, so its path alone cannot tell. Two measures can: how
alike the paired frames are, and how much better they would be if the path could jump once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark_analysis.acoustics.warping import unit_rows
from earmark_analysis.audio.features import FRAMES_PER_SECOND, Floats

#: Quieter frames are dropped, since a pause is no fault.
PAUSE_DB = -24
FRAMES_MERGED = 3
#: How many times faster than the template a speaker may be, for a moment.
FASTEST = 3
LONGEST_JUMP_SECONDS = 0.25
#: The least fit, as a share of the usual one. It is less for one word, whose fit is less certain.
SECONDS, LEAST_SHARE = (0.3, 1.5), (0.4, 0.65)
#: About what warping makes of unrelated words.
CHANCE_FIT = 0.27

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
    speech = cepstra[loudness >= min(PAUSE_DB, loudness.max())]
    return unit_rows(np.add.reduceat(speech, np.arange(0, len(speech), FRAMES_MERGED)))


def match(own: Floats, template: Floats) -> Match:
    """Of two outlines. Every own frame counts once, so that a jump gains nothing by its length."""
    similarity = own @ template.T
    # From the start and from the end at once: a jump joins the best of each.
    totals = np.full((2, FASTEST + len(template)), -np.inf, np.float32)
    totals[:, FASTEST] = 0
    earlier = np.stack([np.arange(len(template)) + step for step in range(FASTEST + 1)])
    best = np.zeros((len(own) + 1, 2))
    for done, row in enumerate(np.stack([similarity, similarity[::-1, ::-1]], axis=1), 1):
        totals[:, FASTEST:] = totals.take(earlier, axis=1).max(axis=1) + row
        best[done] = totals.max(axis=1)
    unbroken = max(float(totals[0, -FASTEST - 1 :].max()), 0)
    jumping = float((best[:, 0] + best[::-1, 1]).max())
    return Match(unbroken / len(own), (jumping - unbroken) * FRAMES_MERGED / FRAMES_PER_SECOND)


def usual_fit(matches: Sequence[Match]) -> float:
    return float(np.quantile([each.fit for each in matches], 0.5, method="higher"))


def fault(found: Match, usual: float, template: Floats) -> str:
    """Why a recording is left out, or nothing."""
    seconds = len(template) * FRAMES_MERGED / FRAMES_PER_SECOND
    if found.fit < usual * np.interp(seconds, SECONDS, LEAST_SHARE):
        return OTHER_WORDS
    return RESTART if found.jump > LONGEST_JUMP_SECONDS * usual else ""
