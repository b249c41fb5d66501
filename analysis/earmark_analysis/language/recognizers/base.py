"""What all recognizers have in common."""

from collections.abc import Mapping
from typing import Any, Protocol

from numpy.typing import NDArray

from earmark_analysis.audio.decoding import Samples

Arrays = Mapping[str, NDArray[Any]]


class Recognizer(Protocol):
    """Small enough to send to another process: it loads its model there, when first used."""

    @property
    def name(self) -> str:
        """What the user calls it."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever its decodings would."""

    def decode(self, speech: Samples) -> Arrays:
        """Decode mono speech at 16 kHz.

        For PPRLM the result has `tokens`, a sequence of whole numbers from 0, and `inventory`,
        how many there are to choose from. It may add `frames`, from which units are learned.
        """
