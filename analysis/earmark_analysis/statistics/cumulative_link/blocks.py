"""The equations of the random effects, H = I + ΛZ′WZΛ, solved a block at a time.

Most effects belong to one system, or to one listener, and never meet those of another. So each
such block is eliminated by itself, and leaves dense equations for only the few effects that cross
blocks: the border. That also gives just those cells of H⁻¹ that the gradient needs.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from earmark_analysis.statistics.arrays import Codes, FloatArray
from earmark_analysis.statistics.mixed_model.terms import Term

#: Filling or reading a cell of a matrix takes about as long as this many multiplications.
CELL_COST = 200


class Layout:
    """Where each effect stands, with a block for each level of `cluster`.

    All blocks are padded to one size, so that NumPy takes them at once. The effects are numbered
    block by block, and then along the border, whose last place is padding too.
    """

    def __init__(self, terms: Sequence[Term], cluster: Term) -> None:
        self.count, self._block = cluster.levels, cluster.codes[:, None]
        inside = np.array([term.is_within(cluster) for term in terms], bool)
        levels = np.array([term.levels for term in terms], np.intp)
        #: Answers × terms: the effects' numbers.
        self.columns = np.zeros((len(cluster.codes), len(terms)), np.intp)
        for group in (inside, ~inside):
            starts = np.cumsum(levels[group]) - levels[group]
            for index, start in zip(np.flatnonzero(group).tolist(), starts, strict=True):
                self.columns[:, index] = start + terms[index].codes
        self.border = int(levels[~inside].sum()) + 1
        own, self.own = self._numbered_in_blocks(self.columns[:, inside])
        met, self.met = self._numbered_in_blocks(self.columns[:, ~inside])
        #: Blocks × places: the border's effects that each block meets.
        self.meets = np.full((self.count, self.met), self.border - 1)
        self.meets[self._block, met] = self.columns[:, ~inside]
        self._places = np.empty_like(self.columns)
        self._places[:, inside], self._places[:, ~inside] = own, self.own + met
        self.columns[:, inside] = self._block * self.own + own
        self.columns[:, ~inside] += self.count * self.own
        self.effects = self.count * self.own + self.border
        self.width = self.own + self.met

    def _numbered_in_blocks(self, effects: Codes) -> tuple[Codes, int]:
        """Each effect's place among those of its answer's block, and the most that a block has."""
        span = effects.max(initial=0) + 1
        found, numbers = np.unique(self._block * span + effects, return_inverse=True)
        places = numbers.reshape(effects.shape) - np.searchsorted(found, self._block * span)
        return places, int(places.max(initial=-1)) + 1

    @property
    def size(self) -> int:
        """How many numbers the equations hold."""
        return self.count * self.width**2 + self.border**2 + self.columns.size * len(self.columns.T)

    @property
    def cost(self) -> int:
        """Roughly the multiplications of one solution."""
        return 2 * self.count * self.own * self.width**2 + self.border**3 + CELL_COST * self.size

    @cached_property
    def cells(self) -> Codes:
        """Answers × terms × terms: where each two effects meet, among all the blocks' cells."""
        rows = (self._block * self.width + self._places) * self.width
        return rows[:, :, None] + self._places[:, None, :]

    @cached_property
    def border_cells(self) -> Codes:
        return np.asarray(self.meets[:, :, None] * self.border + self.meets[:, None, :])

    @cached_property
    def to_border(self) -> sparse.csc_array:
        """Adds up what the blocks hold for each effect of the border."""
        size = self.meets.size
        entries = np.ones(size), self.meets.ravel(), np.arange(size + 1)
        return sparse.csc_array(entries, shape=(self.border, size))

    def design(self, deviations: FloatArray) -> sparse.csr_array:
        """ZΛ: answers by effects, where each term has this standard deviation."""
        answers, terms = self.columns.shape
        entries = np.tile(deviations, answers), self.columns.ravel(), terms * np.arange(answers + 1)
        return sparse.csr_array(entries, shape=(answers, self.effects))


class Equations:
    """H, factored, for these standard deviations of the terms and weights of the answers."""

    def __init__(self, layout: Layout, deviations: FloatArray, weights: FloatArray) -> None:
        self._layout, own = layout, layout.own
        products = np.multiply.outer(weights, np.outer(deviations, deviations))
        shape = layout.count, layout.width, layout.width
        blocks = _added_up(layout.cells, products, shape)
        inner, coupling = blocks[:, :own, :own] + np.eye(own), blocks[:, :own, own:]
        self._inverses = np.linalg.inv(inner)
        self._shifts = self._inverses @ coupling
        left = blocks[:, own:, own:] - coupling.mT @ self._shifts
        border = _added_up(layout.border_cells, left, (layout.border, layout.border))
        self._root = linalg.cholesky(border + np.eye(layout.border), lower=True)
        roots = np.linalg.cholesky(inner).diagonal(axis1=1, axis2=2)
        self.half_log_determinant = float(np.log(roots).sum() + np.log(self._root.diagonal()).sum())

    def solve(self, totals: FloatArray) -> FloatArray:
        """H⁻¹ times a vector, or times each column of a matrix."""
        layout, columns = self._layout, totals.reshape(len(totals), -1)
        count = columns.shape[1]
        inner = columns[: -layout.border].reshape(layout.count, layout.own, count)
        passed_on = layout.to_border @ (self._shifts.mT @ inner).reshape(-1, count)
        border = linalg.cho_solve(
            (self._root, True), columns[-layout.border :] - passed_on, check_finite=False
        )
        inner = self._inverses @ inner - self._shifts @ border[layout.meets]
        return np.concatenate([inner.reshape(-1, count), border]).reshape(totals.shape)

    def inverse_by_answer(self) -> FloatArray:
        """Answers × terms × terms: the cells of H⁻¹ between the effects of each answer."""
        layout, own = self._layout, self._layout.own
        lower = linalg.lapack.dpotri(self._root, lower=True)[0]
        border = (lower + np.tril(lower, -1).T).ravel()[layout.border_cells]
        mixed = -self._shifts @ border
        blocks = np.empty((layout.count, layout.width, layout.width))
        blocks[:, :own, :own] = self._inverses - mixed @ self._shifts.mT
        blocks[:, :own, own:], blocks[:, own:, :own], blocks[:, own:, own:] = (
            mixed,
            mixed.mT,
            border,
        )
        return np.asarray(blocks.ravel()[layout.cells])


def _added_up(cells: Codes, values: FloatArray, shape: tuple[int, ...]) -> FloatArray:
    sums = np.bincount(cells.ravel(), values.ravel(), int(np.prod(shape)))
    return np.asarray(sums, float).reshape(shape)
