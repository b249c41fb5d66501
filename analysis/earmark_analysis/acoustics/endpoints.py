"""Where speech starts and ends, whatever the level and however much silence surrounds it."""

import numpy as np
from scipy.ndimage import median_filter

from earmark_analysis.audio.features import Floats

#: In dB below the peak: surely speech; a weak word; a weak consonant at the edge of a word.
SURE_DB, WORD_DB, EDGE_DB = 16, 25, 38
ABOVE_BACKGROUND_DB = 7
#: In frames: the longest closure inside a word, and the longest run of consonants at its edge.
LONGEST_GAP, LONGEST_REACH = 12, 35


def speech_span(level: Floats) -> slice:
    """The frames from the first sound of speech to the last, given each frame's level in dB.

    >>> speech_span(np.repeat(np.float32([-60, -25, 0, -60]), [50, 10, 30, 50]))
    slice(50, 90, None)
    """
    steady = median_filter(level, 7, mode="nearest")  # A click is not speech.
    peak = steady.max()
    sure = np.flatnonzero(steady >= peak - SURE_DB)
    # Judged next to the speech alone, so that padding a file cannot move the thresholds.
    near = steady[max(sure[0] - LONGEST_GAP, 0) : sure[-1] + LONGEST_GAP]
    clear = np.sort(near)[len(near) // 30] + ABOVE_BACKGROUND_DB
    words = min(max(clear + ABOVE_BACKGROUND_DB, peak - WORD_DB), peak - SURE_DB)
    core = np.flatnonzero(steady >= words)
    audible = steady >= min(max(clear, peak - EDGE_DB), words)
    before, after = _reach(audible[core[0] :: -1]), _reach(audible[core[-1] :])
    return slice(int(core[0]) - before, int(core[-1]) + after + 1)


def _reach(audible: np.ndarray) -> int:
    """How far sound goes on from the first frame, across short gaps."""
    places = np.flatnonzero(audible[:LONGEST_REACH])
    breaks = np.flatnonzero(np.diff(places) > LONGEST_GAP)
    return int(places[breaks[0] if breaks.size else -1])
