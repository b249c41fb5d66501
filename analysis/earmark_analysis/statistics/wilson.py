"""Wilson's interval for a proportion, which holds near 0 and 1 too."""

import numpy as np
from scipy.special import stdtrit

from earmark_analysis.statistics.arrays import FloatArray


def wilson(
    share: FloatArray, n: FloatArray, df: FloatArray, level: float = 0.95
) -> tuple[FloatArray, FloatArray]:
    """The limits for `n` independent answers, with Student's t in place of z.

    Newcombe's (1998) first example, 81 of 263:

    >>> np.round(wilson(np.array([81 / 263]), np.array([263.0]), np.array([np.inf])), 4).ravel()
    array([0.2553, 0.3662])
    """
    pull = stdtrit(df, (1 + level) / 2) ** 2 / n
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (middle - reach).clip(0, share), (middle + reach).clip(share, 1)
