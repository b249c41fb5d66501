"""The hypotheses of a table of systems × values, some of whose cells may be empty.

Each function takes the system and the value of every cell that has answers, numbered from 0. It
gives orthonormal contrasts × cells, with a row for each degree of freedom, and so perhaps none.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import fdtrc

from earmark_analysis.statistics.arrays import Codes, FloatArray


class FTest(NamedTuple):
    """Where there is no test, all but `df1` are NaN."""

    df1: int
    df2: float = np.nan
    f: float = np.nan
    #: Box's factor for both degrees of freedom. It is 1 where all contrasts vary alike.
    epsilon: float = np.nan

    @property
    def p(self) -> float:
        return float(fdtrc(self.epsilon * self.df1, self.epsilon * self.df2, self.f))


def interaction(system: Codes, value: Codes) -> FloatArray:
    """All that an effect of the system plus one of the value cannot fit.

    >>> abs(interaction(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 0, 1, 0]))).round(2)
    array([[0.5, 0.5, 0.5, 0.5, 0. ]])
    """
    return np.asarray(linalg.null_space(np.hstack([_columns(system), _columns(value)]).T).T)


def main_effect(system: Codes, value: Codes) -> FloatArray:
    """The values' differences within systems. With no empty cell, this is the type III test."""
    systems, values = _columns(system), _columns(value)
    within = values - systems @ (systems.T @ values / systems.sum(axis=0)[:, None])
    return np.asarray(linalg.orth(within, rcond=1e-9).T)


def any_change(system: Codes, value: Codes) -> FloatArray:
    """Both at once: every way in which a system's mean can differ between values."""
    return np.asarray(linalg.null_space(_columns(system).T).T)


def box_epsilon(covariance: FloatArray) -> float:
    """Box's (1954) measure of how far some contrasts are from being independent and alike.

    >>> box_epsilon(np.eye(4)), box_epsilon(np.diag([1.0, 1, 0, 0]))
    (1.0, 0.5)
    """
    variances = np.linalg.eigvalsh(covariance).clip(min=0)
    return float(variances.mean() ** 2 / (variances**2).mean())


def _columns(codes: Codes) -> FloatArray:
    return np.asarray(codes[:, None] == np.unique(codes), float)
