"""A simulated listener, for rehearsals and the demo."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import exp
from random import Random

from earmark_experiments.protocol.types.schema import is_number
from earmark_experiments.protocol.types.stimulus import Stimulus, values_of

#: Stands in for the secret from which the server draws a step's own sounds.
STEP_SECRET = "simulated"


@lru_cache(maxsize=100_000)
def _fixed_normal(*names: object) -> float:
    return Random(repr(names)).gauss(0, 1)


class SimulatedListener:
    """Draws the same figures for the same seed. None of them depends on the audio."""

    def __init__(self, seed: int, number: int, heard: Sequence[Stimulus] = ()) -> None:
        self._heard = heard
        self._ranges: dict[str, tuple[float, float]] = {}
        self._trained: Counter[str] = Counter()
        self.seed = seed
        self.number = number
        self.random = Random(f"{seed} listener {number}")

    def trait(self, *names: str) -> float:
        """A standard normal figure that all listeners share, such as a system's quality."""
        return _fixed_normal(self.seed, *names)

    def taste(self, *names: str) -> float:
        """A standard normal figure of this listener's own, such as their bias."""
        return _fixed_normal(self.seed, self.number, *names)

    def noise(self) -> float:
        return self.random.gauss(0, 1)

    def learning(self, part: str) -> float:
        """Rises from near 0 toward 1, with each trial of training for which it is asked."""
        self._trained[part] += 1
        return 1 - exp(-self._trained[part] / 20)

    def range_of(self, attribute: str) -> tuple[float, float]:
        """The least and the greatest of a numeric attribute, among the test clips in their list."""
        if attribute not in self._ranges:
            values = [float(v) for v in values_of(self._heard, attribute) if is_number(v)] or [0]
            self._ranges[attribute] = min(values), max(values)
        return self._ranges[attribute]

    def reaction_ms(self, file: str) -> int:
        slowness = 0.1 * self.trait("speed", file) + 0.15 * self.taste("speed")
        return round(600 * exp(slowness + 0.25 * self.noise()))
