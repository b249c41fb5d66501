"""Dynamic time warping of many recordings onto one template, with a penalty off the diagonal.

Two frames cost their cosine distance: 0 if they are alike, and about 1 if they are unrelated.
An insertion or a deletion costs the penalty besides.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from earmark_analysis.audio.features import Floats

#: Recordings are warped together, to spread numpy's overhead, up to this many pairs of frames.
PAIRS_AT_ONCE = 8_000_000
ROWS_AT_ONCE = 16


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
    warps: dict[int, Warp] = {}
    for batch in _batches([len(sequence) for sequence in sequences], len(template)):
        inserted, deleted = _steps(template, [sequences[i] for i in batch], penalty)
        for place, i in enumerate(batch):
            warps[i] = _trace(inserted[:, place], deleted[:, place], len(sequences[i]))
    return [warps[i] for i in range(len(sequences))]


def _batches(lengths: list[int], rows: int) -> Iterator[list[int]]:
    """Sequences of like length go together, since each batch is padded to its longest."""
    waiting = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    while waiting:
        size = max(1, PAIRS_AT_ONCE // (rows * lengths[waiting[0]]))
        yield waiting[:size]
        del waiting[:size]


def _steps(
    template: Floats, sequences: list[Floats], penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Whether an insertion, or else a deletion, best reaches each (common, sequence, own) cell."""
    count, width = len(sequences), max(map(len, sequences))
    padded = np.zeros((count, width, template.shape[1]), np.float32)
    for target, sequence in zip(padded, sequences, strict=True):
        target[: len(sequence)] = unit_rows(sequence)
    template = unit_rows(template)
    inserted, deleted = np.empty((2, len(template), count, width), bool)
    total = np.full((count, width + 1), np.inf, np.float32)
    total[:, 0] = 0
    for first in range(0, len(template), ROWS_AT_ONCE):
        block = template[first : first + ROWS_AT_ONCE]
        costs = (1 - block @ padded.reshape(count * width, -1).T).reshape(-1, count, width)
        for row, cost in enumerate(costs, first):
            diagonal, above = total[:, :-1], total[:, 1:] + penalty
            np.less(above, diagonal, out=deleted[row])
            # A run of insertions costs a difference of running sums, so the best place to
            # enter the row is a running minimum, and the row needs no loop.
            along = np.cumsum(cost + penalty, axis=1)
            entering = np.minimum(above, diagonal) + cost - along
            best = np.fmin.accumulate(entering, axis=1)
            np.less(best, entering, out=inserted[row])
            np.add(best, along, out=total[:, 1:])
            total[:, 0] = np.inf
    return inserted, deleted


def _trace(inserted: np.ndarray, deleted: np.ndarray, length: int) -> Warp:
    is_inserted, is_deleted = inserted.data, deleted.data  # Far quicker to index one by one.
    row, column = len(inserted) - 1, length - 1
    rows, columns = [row], [column]
    while row or column:
        if is_inserted[row, column]:
            column -= 1
        else:
            column -= not is_deleted[row, column]
            row -= 1
        rows.append(row)
        columns.append(column)
    return Warp(np.array(rows[::-1]), np.array(columns[::-1]))
