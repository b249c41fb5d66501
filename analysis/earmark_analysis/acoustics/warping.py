"""Dynamic time warping of many recordings onto one template, with a penalty off the diagonal.

Two frames cost their cosine distance: 0 if they are alike, and about 1 if they are unrelated.
An insertion or a deletion costs the penalty besides.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from earmark_analysis.audio.features import Floats

#: Recordings are warped together, to spread numpy's overhead, up to this many pairs of frames.
PAIRS_AT_ONCE = 6_000_000
FRAMES_MERGED = 3
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Warp:
    """A path that pairs frame `common[k]` of the template with frame `own[k]` of a recording."""

    common: NDArray[np.intp]
    own: NDArray[np.intp]

    @cached_property
    def durations(self) -> np.ndarray:
        """For each common frame, how many own frames it lasts: 1 unless inserted or deleted."""
        return np.bincount(self.common, 1 / np.bincount(self.own)[self.own])

    @cached_property
    def _averaging(self) -> csr_array:
        counts = np.bincount(self.common)
        weights = (1 / counts[self.common]).astype(np.float32)
        return csr_array((weights, self.own, np.append(0, counts.cumsum())))

    def carry(self, values: Floats) -> Floats:
        """A recording's values on the common frames. Inserted frames are averaged."""
        return np.asarray(self._averaging @ values)

    def common_position(self, own_frames: np.ndarray) -> np.ndarray:
        """Where moments of the recording, in frames, fall on the common frames."""
        edges = np.append(0, self.durations.cumsum())
        return np.asarray(np.interp(own_frames + 0.5, edges, np.arange(len(edges))) - 0.5)


def unit_rows(values: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
    return np.asarray(values / np.maximum(lengths, 1e-6)[:, None])


def warp_all(template: Floats, sequences: Sequence[Floats], penalty: float) -> list[Warp]:
    """The cheapest path for each sequence. All have the shape (frames, features).

    >>> a, b, c = np.eye(3, dtype=np.float32)
    >>> warp_all(np.array([a, b, c]), [np.array([a, b, b, b, c])], 0.1)[0].durations
    array([1., 3., 1.])
    """
    return in_batches(partial(_warp_batch, penalty=penalty), template, sequences)


def warp_roughly(template: Floats, sequences: Sequence[Floats], penalty: float) -> list[Warp]:
    """Like `warp_all`, to within the frames that `merged` joins, and several times as fast."""
    coarse = warp_all(merged(template), [merged(sequence) for sequence in sequences], penalty)
    warps = []
    for warp, sequence in zip(coarse, sequences, strict=True):
        steps = np.diff([warp.common, warp.own], prepend=-1).repeat(FRAMES_MERGED, axis=1)
        path = np.minimum(steps.cumsum(axis=1), [[len(template)], [len(sequence)]]) - 1
        warps.append(Warp(*path[:, np.diff(path.sum(axis=0), prepend=-1) > 0]))
    return warps


def merged(values: Floats) -> Floats:
    """The sums of every few frames."""
    sums = values[::FRAMES_MERGED].copy()
    for offset in range(1, FRAMES_MERGED):
        later = values[offset::FRAMES_MERGED]
        sums[: len(later)] += later
    return sums


def in_batches(
    work: Callable[[Floats, Floats, np.ndarray], list[Result]],
    template: Floats,
    sequences: Sequence[Floats],
) -> list[Result]:
    """Call `work` with unit frames: the template, a batch of sequences, and their lengths.

    A batch has the shape (frames, sequences, features). It is padded with zeros to its longest
    sequence, so those of like length go together.
    """
    results: dict[int, Result] = {}
    waiting = sorted(range(len(sequences)), key=lambda i: -len(sequences[i]))
    while waiting:
        longest = len(sequences[waiting[0]])
        size = max(1, PAIRS_AT_ONCE // (len(template) * longest))
        chosen, waiting = waiting[:size], waiting[size:]
        batch = np.zeros((longest, len(chosen), template.shape[1]), np.float32)
        for place, i in enumerate(chosen):
            batch[: len(sequences[i]), place] = unit_rows(sequences[i])
        lengths = np.array([len(sequences[i]) for i in chosen])
        results.update(zip(chosen, work(unit_rows(template), batch, lengths), strict=True))
    return [results[i] for i in range(len(sequences))]


def _warp_batch(template: Floats, batch: Floats, lengths: np.ndarray, penalty: float) -> list[Warp]:
    totals = _totals(template, batch, penalty)
    rows, columns, count = totals.shape
    # All paths are traced back at once, as places in the flattened array.
    flat, each = totals.ravel(), np.arange(count)
    moves = np.array([[columns + 1], [columns], [1]]) * count
    places = [((rows - 1) * columns + lengths) * count + each]
    origin = moves[0] + each
    while (places[-1] > origin).any():
        before = places[-1] - moves
        places.append(np.maximum(before[flat[before].argmin(axis=0), each], origin))
    paths = np.array(places[::-1]).T // count - (columns + 1)
    return [Warp(*np.divmod(path[np.count_nonzero(path == 0) - 1 :], columns)) for path in paths]


def _totals(template: Floats, batch: Floats, penalty: float) -> Floats:
    """The least cost of reaching each (common, own, sequence) cell, counted from 1 in a border."""
    rows, columns, count = len(template) + 1, len(batch) + 1, batch.shape[1]
    # An insertion and a deletion make a path one cell longer than a diagonal step does, so the
    # penalty comes to a price of twice as much on every cell. It rides in the matrix product.
    left = np.zeros((rows, template.shape[1] + 1), np.float32)
    left[1:, :-1], left[:, -1] = -template, 1 + 2 * penalty
    right = np.ones((columns, count, left.shape[1]), np.float32)
    right[1:, :, :-1] = batch
    totals: Floats = (left @ right.reshape(columns * count, -1).T).reshape(rows, columns, count)
    totals[0] = totals[:, 0] = np.inf
    totals[0, 0] = 0

    # The cells of an antidiagonal depend on the two before it alone, so each is one operation.
    cells = totals.reshape(rows * columns, count)
    older, old, new = np.full((3, rows, count), np.inf, np.float32)
    older[0] = 0
    for line in range(2, rows + columns - 1):
        top, end = max(1, line - columns + 1), min(rows, line)
        costs = cells[line + top * (columns - 1) : line + end * (columns - 1) : columns - 1]
        best = np.minimum(old[top - 1 : end - 1], old[top:end], out=new[top:end])
        np.minimum(best, older[top - 1 : end - 1], out=best)
        costs[:] = np.add(best, costs, out=best)
        older[0] = np.inf
        older, old, new = old, new, older
    return totals
