"""A simulated listener, for rehearsals and the demo."""

from functools import lru_cache
from math import exp
from random import Random

#: Stands in for the secret from which the server draws a step's own sounds.
STEP_SECRET = "simulated"


@lru_cache(maxsize=100_000)
def _fixed_normal(*names: object) -> float:
    return Random(repr(names)).gauss(0, 1)


class SimulatedListener:
    """Draws the same figures for the same seed. None of them depends on the audio."""

    def __init__(self, seed: int, number: int) -> None:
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

    def reaction_ms(self, file: str) -> int:
        slowness = 0.1 * self.trait("speed", file) + 0.15 * self.taste("speed")
        return round(600 * exp(slowness + 0.25 * self.noise()))
