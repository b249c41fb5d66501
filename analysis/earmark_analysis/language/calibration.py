"""Turns scores into log-likelihoods that mean what they say, by multiclass logistic regression."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from earmark_analysis.statistics.arrays import FloatArray

#: Precisions of the normal priors that keep a fit finite when no training segment is wrong.
WEIGHT_PRECISION, OFFSET_PRECISION = 0.1, 1.0


def fit_fusion(streams: FloatArray, truth: NDArray[np.intp], prior: Sequence[float]) -> FloatArray:
    """A weight for each stream, then an offset for each language, for `fused`.

    `streams` is streams × segments × languages. Every language counts equally, however many
    segments it has. Weights start from `prior` and are never negative. Offsets stay at 0 unless
    every language has segments, since one without any would be pushed out of the running.
    """
    sizes = np.bincount(truth, minlength=streams.shape[2])
    importance = len(truth) / (np.count_nonzero(sizes) * sizes[truth])
    is_target = np.eye(len(sizes))[truth]
    start = np.append(prior, np.zeros(len(sizes)))
    precision = np.repeat([WEIGHT_PRECISION, OFFSET_PRECISION], [len(prior), len(sizes)])

    def cost(fusion: FloatArray) -> tuple[float, FloatArray]:
        logs = log_softmax(fused(streams, fusion), axis=1)
        excess = importance[:, None] * (np.exp(logs) - is_target)
        slope = np.append(np.tensordot(streams, excess), excess.sum(axis=0))
        pull = precision * (fusion - start)
        return pull @ (fusion - start) / 2 - importance @ logs[is_target > 0], slope + pull

    offset_bounds = (None, None) if sizes.all() else (0, 0)
    bounds = [*[(0, None)] * len(prior), *[offset_bounds] * len(sizes)]
    return np.asarray(minimize(cost, start, jac=True, bounds=bounds).x)


def fused(streams: FloatArray, fusion: FloatArray) -> FloatArray:
    return np.tensordot(fusion[: len(streams)], streams, 1) + fusion[len(streams) :]


def detection_ratios(log_likelihoods: FloatArray) -> FloatArray:
    """The natural log of each language's likelihood over the mean of the others'.

    >>> np.exp(detection_ratios(np.log([[0.6, 0.3, 0.1]]))).round(2)
    array([[3.  , 0.86, 0.22]])
    """
    count = log_likelihoods.shape[1]
    others = [logsumexp(np.delete(log_likelihoods, i, axis=1), axis=1) for i in range(count)]
    return np.asarray(log_likelihoods - np.column_stack(others) + np.log(count - 1))
