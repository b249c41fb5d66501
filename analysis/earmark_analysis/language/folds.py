"""Deals speakers into folds, so that no voice is on both sides of a test."""

from collections import Counter, defaultdict
from collections.abc import Callable
from math import fsum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark_analysis.statistics.arrays import BoolArray, FloatArray

MOST_FOLDS = 5


def speaker_folds(items: pd.DataFrame) -> NDArray[np.intp]:
    """A fold for each item, which has a `speaker`, a `language` and a `speech_type`.

    The speakers of each language, and of each type of it, are spread evenly over the folds. The
    result depends on the names alone, not on the order of the items.
    """
    spoken: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
    for speaker, language, speech_type in items[["speaker", "language", "speech_type"]].to_numpy():
        spoken[speaker] |= {(language,), (language, speech_type)}
    voices = Counter(kind for own in spoken.values() for kind in own)
    folds = range(min(MOST_FOLDS, max(voices.values())))
    held: Counter[tuple[int, tuple[str, ...]]] = Counter()
    fold_of: dict[str, int] = {}
    # Speakers of several languages or types are the hardest to place, so they go first.
    for speaker in sorted(spoken, key=lambda name: (-len(spoken[name]), name)):
        crowding = [fsum(held[f, kind] / voices[kind] for kind in spoken[speaker]) for f in folds]
        fold_of[speaker] = crowding.index(min(crowding))
        held.update((fold_of[speaker], kind) for kind in spoken[speaker])
    return np.asarray(items["speaker"].map(fold_of), np.intp)


def held_out_scores(
    items: pd.DataFrame,
    trainable: BoolArray,
    train_and_score: Callable[[BoolArray, BoolArray], FloatArray],
) -> FloatArray:
    """Items × languages: each item's scores from a model that never heard its speaker.

    A language's only voice is never held out, so that every model knows the same languages. Its
    items' scores are NaN.
    """
    speakers, languages = items["speaker"], items["language"]
    folds = speaker_folds(items)
    scores = np.full((len(items), languages[trainable].nunique()), np.nan)
    for fold in np.unique(folds):
        lost = trainable & ~languages.isin(languages[trainable & (folds != fold)])
        held = (folds == fold) & ~speakers.isin(speakers[lost]).to_numpy()
        if held.any():
            scores[held] = train_and_score(trainable & ~held, held)
    return scores
