"""Trigram models of token sequences, with interpolated Witten-Bell smoothing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earmark_analysis.statistics.arrays import FloatArray

Tokens = NDArray[np.int64]
ORDER = 3


def count_trigrams(sequences: Sequence[Tokens], inventory: int) -> NDArray[np.int64]:
    """A whole model: each trigram that occurs, as one number, above how often it does."""
    trigrams = np.concatenate([_trigrams(tokens, inventory) for tokens in sequences])
    return np.stack(np.unique(trigrams, return_counts=True))


def log_probabilities(
    model: NDArray[np.int64], sequences: Sequence[Tokens], inventory: int
) -> FloatArray:
    """The mean natural log probability of a token in each sequence; 0 for an empty one.

    After a history seen n times and followed by t different tokens, a token seen c times has the
    probability (c + t·p) / (n + t), where p is its probability after the next shorter history.

    >>> model = count_trigrams([np.array([0, 1, 0, 1])], inventory=2)
    >>> np.exp(log_probabilities(model, [np.array([0]), np.array([1])], inventory=2))
    array([0.875, 0.125])
    """
    base = inventory + 1
    heard = np.concatenate([_trigrams(tokens, inventory) for tokens in sequences])
    trigrams, places = np.unique(heard, return_inverse=True)
    probability = np.full(len(trigrams), 1 / inventory)
    for order in range(1, ORDER + 1):
        known, merged = np.unique(model[0] % base**order, return_inverse=True)
        counts, asked = np.bincount(merged, model[1]).astype(float), trigrams % base**order
        seen = _totals(known, counts, asked)
        history = _totals(known // base, counts, asked // base)
        followers = _totals(known // base, np.ones(len(known)), asked // base).clip(min=1)
        probability = (seen + followers * probability) / (history + followers)
    lengths = np.array([len(tokens) for tokens in sequences])
    owners = np.arange(len(sequences)).repeat(lengths)
    totals = np.bincount(owners, np.log(probability)[places], len(sequences))
    return np.asarray(totals / lengths.clip(min=1))


def _trigrams(tokens: Tokens, inventory: int) -> Tokens:
    """Each token and the two before it as the digits of a number. The last digit means "start"."""
    base, padded = inventory + 1, np.concatenate([[inventory, inventory], tokens]).astype(np.int64)
    return (padded[:-2] * base + padded[1:-1]) * base + padded[2:]


def _totals(sorted_keys: Tokens, values: FloatArray, asked: Tokens) -> FloatArray:
    """The sum of the values under each key that is asked for."""
    running = np.append(0, values.cumsum())
    ends, starts = sorted_keys.searchsorted(asked, "right"), sorted_keys.searchsorted(asked)
    return np.asarray(running[ends] - running[starts])
