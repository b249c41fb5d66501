"""A permutation test over speakers, corrected by the maximum statistic (Westfall and Young, 1993).

Each relabeling of the speakers gives a largest |t| in each family of cells, a family being one
parameter of one text. The families' maxima are put on one scale, so that a spectrogram's many
cells do not drown a curve's few, and the largest of them all is the null distribution.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from earmark_analysis.acoustics.parameters import mean_of
from earmark_analysis.audio.features import Floats
from earmark_analysis.statistics.arrays import BoolArray, FloatArray

#: The true labeling among them.
RELABELINGS = 1000
CELLS_AT_ONCE = 256
#: Sums of the same numbers in another order must still tie.
ROUNDING = 1e-3
#: A speaker's name, and 0 or 1 for the group.
Member = tuple[str, int]


def relabelings(members: Iterable[Member]) -> dict[Member, BoolArray]:
    """For each member, whether each relabeling puts it in the first group. The first is true.

    A speaker who is in both groups stays in both, and may have the two swapped. The others are
    shuffled. Names are sorted, so that the order of the rows does not change the draw.
    """
    random = np.random.default_rng(0)
    present = set(members)
    paired = sorted(name for name, group in present if group == 0 and (name, 1) in present)
    single = sorted(member for member in present if (member[0], 1 - member[1]) not in present)
    shuffled = np.tile(np.array([group == 0 for _, group in single], bool), (RELABELINGS, 1))
    shuffled[1:] = random.permuted(shuffled[1:], axis=1)
    swapped = random.random((RELABELINGS, len(paired))) < 0.5
    swapped[0] = False
    return dict(zip(single, shuffled.T, strict=True)) | {
        (name, group): swaps == group
        for name, swaps in zip(paired, swapped.T, strict=True)
        for group in (0, 1)
    }


def smallest_p(in_first: BoolArray) -> float:
    """The share of relabelings (rows) that split the speakers as the true one does."""
    same = in_first == in_first[0]
    return float(np.mean(same.all(axis=1) | ~same.any(axis=1)))


@dataclass(frozen=True)
class Family:
    #: |t| of each cell under the true labeling; NaN where it is not tested.
    observed: FloatArray
    #: The largest under each relabeling.
    maxima: FloatArray

    def scaled(self, t: FloatArray) -> FloatArray:
        middle, high = np.quantile(self.maxima, [0.5, 0.95])
        return np.asarray((t - middle) / max(high - middle, 0.1))


def permute(values: Floats, in_first: BoolArray, tolerance: float) -> Family:
    """`values` has a row for each column of `in_first`. Cells missing in most rows are skipped.

    Only the part of a difference beyond `tolerance` counts. With the same speakers on both sides,
    the test would otherwise mark the last traces of resampling and rounding.
    """
    cells = values.reshape(len(values), -1)
    tested = np.flatnonzero(np.isnan(cells).mean(axis=0) <= 0.5)
    observed, maxima = np.full(cells.shape[1], np.nan), np.zeros(len(in_first))
    weights = in_first.astype(np.float32)
    for start in range(0, len(tested), CELLS_AT_ONCE):
        chosen = tested[start : start + CELLS_AT_ONCE]
        t = _welch(cells[:, chosen], weights, tolerance)
        observed[chosen], maxima = t[0].clip(min=0), np.maximum(maxima, t.max(axis=1))
    return Family(observed.reshape(values.shape[1:]), maxima)


def _welch(cells: Floats, weights: Floats, tolerance: float) -> Floats:
    """|t| of shape (relabelings, cells), and below 0 within the tolerance.

    Each group's variance includes the overall variance as one more observation. Otherwise a
    frame that is voiced in two speakers of a group, who happen to agree, would set the maximum.
    """
    present = ~np.isnan(cells)
    centered = np.nan_to_num(cells - mean_of(cells))
    # Without gaps, one column of counts serves all the cells.
    there = (present[:, :1] if present.all() else present).astype(np.float32)
    total, squares = there.sum(axis=0), np.square(centered)
    first = weights @ there
    a, b = 1 / np.maximum(first, 1), 1 / np.maximum(total - first, 1)
    all_squares = squares.sum(axis=0)
    prior = all_squares / total + 1e-6
    sums = np.abs(weights @ centered)  # The same for both groups, since the cells are centered.
    # Each group's squared error is (its squares − sums² / n + prior) / n². All in place, for speed.
    error = weights @ squares
    error *= a * a - b * b
    error += prior * (a * a + b * b)
    error += all_squares * (b * b)
    error -= np.square(sums) * (a * a * a + b * b * b)
    sums *= a + b
    sums -= tolerance
    sums /= np.sqrt(error, out=error)
    return np.asarray(sums)


def adjusted(families: Sequence[Family]) -> list[FloatArray]:
    """Each cell's p, corrected for all the cells of all the families."""
    null = np.sort(np.max([family.scaled(family.maxima) for family in families], axis=0))
    shares = (
        1 - np.searchsorted(null, family.scaled(family.observed - ROUNDING)) / len(null)
        for family in families
    )
    return [
        np.where(np.isnan(family.observed), np.nan, p.round(6))
        for family, p in zip(families, shares, strict=True)
    ]
