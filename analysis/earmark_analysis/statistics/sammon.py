"""Sammon's (1969) mapping: points in a plane whose distances match given ones."""

import numpy as np
from scipy.optimize import minimize

from earmark_analysis.statistics.arrays import FloatArray, ratio

SEED = 0


def sammon(distances: FloatArray) -> tuple[FloatArray, float]:
    """Coordinates (n × 2) and their stress, Σ (δ − d)² / δ over Σ δ.

    `distances` is symmetric and positive off its diagonal, with NaN for a pair never compared.
    Stress has many local minima, so the search starts from classical scaling, and again from
    shaken copies of the best map so far.

    >>> round(sammon(np.array([[0, 3, 4], [3, 0, 5], [4, 5, 0.0]]))[1], 6)
    0.0
    """
    size = len(distances)
    known = np.isfinite(distances) & ~np.eye(size, dtype=bool)
    scale = distances[known].mean()
    wanted = np.where(known, distances / scale, 0)
    weights = np.nan_to_num(ratio(1, wanted)) / wanted.sum()

    def stress_and_gradient(flat: FloatArray) -> tuple[float, FloatArray]:
        x, y = flat.reshape(2, size)
        found = np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 + 1e-24)
        misfit = weights * (found - wanted)
        pull = misfit / found
        gradient = 4 * (pull.sum(axis=1) * [x, y] - [x, y] @ pull)
        return float((misfit * (found - wanted)).sum()), gradient.ravel()

    random = np.random.default_rng(SEED)
    best, lowest = _classical(np.where(known, wanted, 1 - np.eye(size))).T.ravel(), np.inf
    # A little shaking frees points that classical scaling puts on the same spot.
    for shake in [1e-3, *[0.15, 0.3, 1.0] * int(np.clip(600 // size, 2, 10))]:
        start = best + random.normal(scale=shake, size=best.size)
        limits = {"ftol": 1e-11, "gtol": 1e-8, "maxiter": 500}
        fit = minimize(stress_and_gradient, start, jac=True, method="L-BFGS-B", options=limits)
        if fit.fun < lowest:
            best, lowest = fit.x, float(fit.fun)
    return _upright(best.reshape(2, size).T) * scale, lowest


def _classical(distances: FloatArray) -> FloatArray:
    centering = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centering @ distances**2 @ centering / 2)
    return np.asarray(vectors[:, -2:] * np.sqrt(values[-2:].clip(min=0)))


def _upright(points: FloatArray) -> FloatArray:
    """Centered, widest along x, the first point to the lower left: any rotation fits as well."""
    centered = points - points.mean(axis=0)
    turned = centered @ np.linalg.svd(centered, full_matrices=False)[2].T
    return np.asarray(turned * np.where(turned[0] > 0, -1, 1))
