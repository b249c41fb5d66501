"""The correction for guessing in a forced choice."""

import numpy as np

from earmark_analysis.statistics.arrays import BoolArray, Codes, FloatArray


def corrected_for_guessing(right: BoolArray, choices: Codes) -> FloatArray:
    """Each answer's points, whose mean is 100 (R − W / (k − 1)) / N among k `choices`.

    Guessing then scores 0. With two choices, it is the Diagnostic Rhyme Test's 100 (R − W) / N.

    >>> corrected_for_guessing(np.array([True, False, False]), np.array([2, 2, 6]))
    array([ 100., -100.,  -20.])
    """
    return np.where(right, 100.0, -100 / (choices - 1))
