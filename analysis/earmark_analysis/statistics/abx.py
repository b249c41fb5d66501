"""The sensitivity that an ABX score implies (Macmillan and Creelman, 2005)."""

import numpy as np
from scipy.special import ndtr, ndtri

from earmark_analysis.statistics.arrays import FloatArray

_SENSITIVITIES = np.linspace(0, 14, 2801)


def abx_sensitivity(z_gap: FloatArray, *, differencing: bool) -> FloatArray:
    """The distance between A and B, in standard deviations, from z(hits) − z(false alarms).

    A differencing listener takes whichever of A and B lies nearer to X, which suits items that
    change from trial to trial. The other kind knows both sounds, and judges each clip by itself.

    >>> abx_sensitivity(np.array([0.0, 1.0, -1.0]), differencing=True).round(2)
    array([ 0.  ,  1.66, -1.66])
    """
    order, match = _SENSITIVITIES / np.sqrt(2), _SENSITIVITIES / np.sqrt(6 if differencing else 4)
    wrong = ndtr(order) * ndtr(-match) + ndtr(-order) * ndtr(match)
    return np.asarray(np.sign(z_gap) * np.interp(np.abs(z_gap), -2 * ndtri(wrong), _SENSITIVITIES))
