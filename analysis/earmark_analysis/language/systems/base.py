"""The scoring interface that every system has.

Whatever a system learns is a dictionary of plain arrays, so saving it needs no pickle.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import pandas as pd
from numpy.typing import NDArray

from earmark_analysis.language.decodings import Segment
from earmark_analysis.language.recognizers.base import Recognizer
from earmark_analysis.statistics.arrays import FloatArray

Learned = dict[str, NDArray[Any]]


class System(Protocol):
    """`items` are rows of `Corpus.describe`, with the column `features` from `encode`."""

    name: str
    recognizers: Sequence[Recognizer]

    def method(self) -> str:
        """How it works, for the methods of a paper."""

    def learn_encoding(self, segments: Sequence[Segment]) -> Learned:
        """What can be learned from the training audio without its labels."""

    def encode(self, encoding: Learned, segment: Segment) -> Learned:
        """A segment's features."""

    def fit(self, items: pd.DataFrame) -> Learned:
        """Learn the languages."""

    def score(self, fitted: Learned, items: pd.DataFrame) -> FloatArray:
        """Segments × languages in sorted order, comparable across segments. Higher is likelier."""


def nested(name: object, learned: Learned) -> Learned:
    """Put arrays under a name, so that they can share a dictionary with others."""
    return {f"{name}/{key}": array for key, array in learned.items()}


def part_of(learned: Learned, name: object) -> Learned:
    """The inverse of `nested`."""
    start = f"{name}/"
    return {k.removeprefix(start): array for k, array in learned.items() if k.startswith(start)}
