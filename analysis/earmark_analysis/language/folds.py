"""Deals speakers into folds, so that no voice is on both sides of a test."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earmark_analysis.statistics.arrays import BoolArray, FloatArray

MOST_FOLDS = 5


def speaker_folds(speakers: Iterable[str], languages: Iterable[str]) -> NDArray[np.intp]:
    """A fold for each item. Each language's speakers are spread evenly over the folds.

    The result depends on the names alone, not on the order of the items.

    >>> speaker_folds(["ann", "ann", "bo", "cy", "di"], ["fr", "fr", "fr", "it", "it"]).tolist()
    [0, 0, 1, 0, 1]
    """
    speakers = list(speakers)
    spoken: defaultdict[str, set[str]] = defaultdict(set)
    for speaker, language in zip(speakers, languages, strict=True):
        spoken[speaker].add(language)
    voices = Counter(language for own in spoken.values() for language in own)
    folds = range(min(MOST_FOLDS, max(voices.values())))
    held: Counter[tuple[int, str]] = Counter()
    fold_of: dict[str, int] = {}
    # Speakers of several languages are the hardest to place, so they go first.
    for speaker in sorted(spoken, key=lambda name: (-len(spoken[name]), name)):
        crowding = [sum(held[f, each] / voices[each] for each in spoken[speaker]) for f in folds]
        fold_of[speaker] = crowding.index(min(crowding))
        held.update((fold_of[speaker], language) for language in spoken[speaker])
    return np.array([fold_of[speaker] for speaker in speakers], np.intp)


def held_out_scores(
    items: pd.DataFrame,
    trainable: BoolArray,
    train_and_score: Callable[[BoolArray, BoolArray], FloatArray],
) -> FloatArray:
    """Items × languages: each item's scores from a model that never heard its speaker.

    `items` has `speaker` and `language`. A language's only voice is never held out, so that every
    model knows the same languages, and its items' scores are NaN.
    """
    speakers, languages = items["speaker"], items["language"]
    folds = speaker_folds(speakers, languages)
    scores = np.full((len(items), languages[trainable].nunique()), np.nan)
    for fold in np.unique(folds):
        lost = trainable & ~languages.isin(languages[trainable & (folds != fold)])
        held = (folds == fold) & ~speakers.isin(speakers[lost]).to_numpy()
        if held.any():
            scores[held] = train_and_score(trainable & ~held, held)
    return scores
