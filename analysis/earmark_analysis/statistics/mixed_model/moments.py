"""Sums of squares, and what each variance component is expected to add to them.

With Z a term's indicators, D its reciprocal level sizes and M the projection that removes some
effects, the term's sum of squares is y'Ay, where A = M Z D Z' M. Main effects are measured with
the systems removed, and the other terms with the main effects removed too, as in Henderson's
methods. In a balanced design this is the analysis of variance, which there equals REML.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg, sparse

from earmark_analysis.statistics.arrays import FloatArray
from earmark_analysis.statistics.mixed_model.terms import IndexArray, Term, indicators

# Removing effects costs the cube of their number, so a large table is taken a block at a time.
LEVELS_PER_BLOCK = 250
# A second main effect with more levels than this in a block stays in the equations instead.
MOST_LEVELS_REMOVED = 500
DENSE_SPEEDUP = 150
# A matrix with more of its cells filled than this is quicker to multiply as a dense one.
MOST_SPARSE_SHARE = 0.1


@dataclass(frozen=True)
class Moments:
    """One equation for each term."""

    squares: FloatArray
    #: `expected @ variances` is the expectation of `squares`.
    expected: FloatArray
    #: The trace of A·A' for each two terms: the degrees of freedom that they share.
    overlap: FloatArray
    #: In how many blocks a term's level occurs, on average.
    reuse: FloatArray


def moments(response: FloatArray, system: Term, terms: Sequence[Term]) -> Moments:
    count = len(terms)
    square = (count, count)
    total = Moments(np.zeros(count), np.zeros(square), np.zeros(square), np.zeros(count))
    mains = [index for index, term in enumerate(terms) if term.main]
    others = [index for index, term in enumerate(terms) if not term.main]
    _add_equations(total, response, [system], dict(enumerate(terms)), mains)
    total.reuse[mains] = 1
    for rows in _blocks([terms[index] for index in mains], len(response)):
        block = {index: term.among(rows) for index, term in enumerate(terms)}
        removed = [block.pop(i) for i in mains if block[i].levels <= MOST_LEVELS_REMOVED]
        _add_equations(total, response[rows], [system.among(rows), *removed], block, others)
        total.reuse[others] += [block[index].levels / terms[index].levels for index in others]
    return total


def _blocks(mains: Sequence[Term], answers: int) -> list[IndexArray]:
    if not mains:
        return [np.arange(answers)]
    largest = max(mains, key=lambda term: term.levels)
    count = -(-largest.levels // LEVELS_PER_BLOCK)
    # Shuffled, since the order of names often follows the lists of the design.
    block = (np.random.default_rng(0).permutation(largest.levels) % count)[largest.codes]
    return [np.flatnonzero(block == index) for index in range(count)]


def _add_equations(
    total: Moments,
    response: FloatArray,
    removed: Sequence[Term],
    terms: dict[int, Term],
    measured: Sequence[int],
) -> None:
    basis = indicators(removed)
    inverse = _generalized_inverse((basis.T @ basis).toarray())
    residuals = response - basis @ (inverse @ (basis.T @ response))
    plain = {index: _Sums.of(term, basis, inverse) for index, term in terms.items()}
    for index in measured:
        total.squares[index] += (terms[index].totals(residuals) ** 2 / terms[index].sizes).sum()

    finest_first = sorted(terms, key=lambda index: -terms[index].levels)
    for fine, coarse in combinations_with_replacement(finest_first, 2):
        if fine in measured or coarse in measured:
            traces = _traces(plain[fine], plain[coarse], inverse)
            cells = {(fine, coarse): traces[1, 0], (coarse, fine): traces[0, 1]}
            for (row, column), trace in cells.items():
                if row in measured:
                    total.expected[row, column] += trace
                    total.overlap[row, column] += traces[1, 1] * (column in measured)


@dataclass(frozen=True)
class _Sums:
    """A term against the removed effects. Each pair is unweighted, then weighted by D."""

    term: Term
    weights: tuple[FloatArray, FloatArray]
    #: Levels by removed effects: how many answers they share.
    shared: tuple[sparse.csr_array, sparse.csr_array]
    absorbed: tuple[FloatArray, FloatArray]

    @classmethod
    def of(cls, term: Term, basis: sparse.csr_array, inverse: FloatArray) -> "_Sums":
        counts = term.members @ basis
        shares = sparse.diags_array(1 / term.sizes) @ counts
        plain = _inner(counts, counts) @ inverse
        weighted = plain if term.levels == len(term.codes) else _inner(counts, shares) @ inverse
        weights = np.ones(term.levels), 1 / term.sizes
        return cls(term, weights, (counts, shares), (plain, weighted))


def _traces(fine: _Sums, coarse: _Sums, inverse: FloatArray) -> FloatArray:
    """Weighted squared norms of Z₁'MZ₂, expanded so that this dense matrix is never formed."""
    if fine.term.levels == len(fine.term.codes):
        # Z₁ is the identity, and M is idempotent.
        whole = np.array([len(fine.term.codes), coarse.term.levels])
        return np.tile(whole - [np.trace(part) for part in coarse.absorbed], (2, 1))
    counts = coarse.term.members @ fine.term.members.T
    squared = counts.power(2)
    traces = np.zeros((2, 2))
    for left, rights in [(0, [1]), (1, [0, 1])]:
        through = counts @ fine.shared[left]
        for right in rights:
            traces[left, right] = (
                coarse.weights[right] @ (squared @ fine.weights[left])
                - 2 * _dot(inverse, _inner(through, coarse.shared[right]))
                + np.einsum("ij,ji", fine.absorbed[left], coarse.absorbed[right])
            )
    return traces


def _inner(first: sparse.csr_array, second: sparse.csr_array) -> FloatArray | sparse.csc_array:
    """`first.T @ second`, by whichever of sparse and dense arithmetic is cheaper."""
    sparse_cost = np.diff(first.indptr).astype(float) @ np.diff(second.indptr)
    if first.shape[0] * first.shape[1] * second.shape[1] < DENSE_SPEEDUP * sparse_cost:
        return np.asarray(first.toarray().T @ second.toarray())
    product = first.T @ second
    return product if product.nnz < MOST_SPARSE_SHARE * first.shape[1] ** 2 else product.toarray()


def _dot(dense: FloatArray, other: FloatArray | sparse.csc_array) -> float:
    if isinstance(other, np.ndarray):
        return float(np.einsum("ij,ij", dense, other))
    cells = other.tocoo()
    return float(dense[cells.coords] @ cells.data)


def _generalized_inverse(gram: FloatArray) -> FloatArray:
    _, pivots, rank, _ = linalg.lapack.dpstrf(gram, tol=1e-9 * gram.max())
    independent = np.ix_(pivots[:rank] - 1, pivots[:rank] - 1)
    inverse = np.zeros_like(gram)
    inverse[independent] = np.linalg.inv(gram[independent])
    return inverse
