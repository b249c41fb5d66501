"""Phone-like units learned from the training audio, by clustering a speech model's frames."""

from collections.abc import Iterable, Iterator

import numpy as np

from earmark_analysis.audio.features import Floats, standardized
from earmark_analysis.language.systems.base import Learned
from earmark_analysis.language.systems.trigrams import Tokens

#: Each codebook cuts the sounds differently, so each acts as one more recognizer.
CODEBOOK_SIZES = (64, 128, 256)
DIMENSIONS = 64
#: About this many frames are clustered, so that hours of speech cost no more than minutes.
MOST_FRAMES = 30_000
FRAMES_PER_SECOND = 50


def learn_units(segments: Iterable[Floats], seconds: float) -> Learned:
    """Codebooks for the frames of segments that last `seconds` in all."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA

    step = 1 + int(seconds * FRAMES_PER_SECOND / MOST_FRAMES)
    frames = np.concatenate([_normalized(each)[::step].copy() for each in segments])
    reduction = PCA(min(DIMENSIONS, *frames.shape), svd_solver="covariance_eigh").fit(frames)
    points = frames @ reduction.components_.T
    learned = {"projection": reduction.components_.T}
    for seed, size in enumerate(CODEBOOK_SIZES):
        count = min(size, len(points))
        clusters = KMeans(count, init="random", n_init=1, max_iter=15, random_state=seed)
        learned[f"codebook {size}"] = clusters.fit(points).cluster_centers_
    return learned


def unit_sequences(learned: Learned, frames: Floats) -> Iterator[tuple[Tokens, int]]:
    """For each codebook: the nearest unit to each frame, with repeats merged; and its size."""
    points = _normalized(frames) @ learned["projection"]
    for size in CODEBOOK_SIZES:
        centers = learned[f"codebook {size}"]
        nearest = (np.square(centers).sum(axis=1) - 2 * points @ centers.T).argmin(axis=1)
        yield nearest[np.diff(nearest, prepend=-1) != 0], size


def _normalized(frames: Floats) -> Floats:
    """What stays the same throughout a segment is mostly its voice and its channel."""
    return standardized(frames.astype(np.float32))
