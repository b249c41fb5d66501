"""What the coefficients of agreement share: each is 1 − observed / expected disagreement."""

from dataclasses import dataclass

import numpy as np

from earmark_analysis.statistics.arrays import FloatArray, ratio

#: Anything smaller is rounding error.
NEGLIGIBLE = 1e-9
BANDS = {0.2: "slight", 0.4: "fair", 0.6: "moderate", 0.8: "substantial"}


@dataclass(frozen=True, eq=False)
class Agreement:
    """Disagreement on whether each label applies, with the labels on the last axis."""

    observed: FloatArray
    by_chance: FloatArray

    @property
    def by_label(self) -> FloatArray:
        """The coefficient of each label against the rest. NaN where the answers never vary."""
        return _coefficient(self.observed, self.by_chance)

    @property
    def overall(self) -> FloatArray:
        """The coefficient over all labels, where each answer is exactly one of them."""
        return _coefficient(self.observed.sum(axis=-1), self.by_chance.sum(axis=-1))


def _coefficient(observed: FloatArray, by_chance: FloatArray) -> FloatArray:
    return 1 - ratio(observed, np.where(by_chance > NEGLIGIBLE, by_chance, 0))


def landis_koch_band(kappa: float) -> str:
    """The words of Landis and Koch (1977) for a kappa; none for an undefined one.

    >>> [landis_koch_band(kappa) for kappa in (-0.1, 0.2, 0.6047, 0.81, float("nan"))]
    ['poor', 'slight', 'substantial', 'almost perfect', '']
    """
    if np.isnan(kappa):
        return ""
    if kappa < -NEGLIGIBLE:
        return "poor"
    return next(
        (band for top, band in BANDS.items() if kappa <= top + NEGLIGIBLE), "almost perfect"
    )
