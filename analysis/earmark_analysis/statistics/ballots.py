"""Answers that name labels, in the form that agreement and consensus are computed from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from earmark_analysis.statistics.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Ballots:
    """One ballot for each listener and stimulus: a listener's repeats share it equally.

    Stimuli, listeners and labels are numbered from 0.
    """

    stimulus: NDArray[np.intp]
    listener: NDArray[np.intp]
    #: How many answers each ballot stands for.
    repeats: NDArray[np.intp]
    #: Ballots × labels: the share of those answers that named the label.
    shares: sparse.csr_array

    @classmethod
    def cast(cls, stimulus: ArrayLike, listener: ArrayLike, named: sparse.csr_array) -> Self:
        """From a row for each answer. `named` is answers × labels, with 1 for a label named.

        >>> Ballots.cast([0, 0, 0], [0, 0, 1], one_hot([0, 1, 1])).votes
        array([[0.5, 1.5]])
        """
        stimulus, listener = np.asarray(stimulus, np.intp), np.asarray(listener, np.intp)
        width = listener.max() + 1
        ballot, keys = pd.factorize(stimulus * width + listener)
        repeats = np.bincount(ballot)
        if len(keys) < len(ballot):
            named = one_hot(ballot, weights=1 / repeats[ballot]).T @ named
        return cls(keys // width, keys % width, repeats, sparse.csr_array(named))

    @cached_property
    def voters(self) -> NDArray[np.intp]:
        """How many listeners heard each stimulus."""
        return np.bincount(self.stimulus)

    @cached_property
    def votes(self) -> FloatArray:
        """Stimuli × labels: how many listeners named the label."""
        return sum_rows(self.shares, self.stimulus)

    @cached_property
    def disputes(self) -> FloatArray:
        """Stimuli × labels: ordered pairs of listeners of whom just one named the label."""
        return 2 * (self.votes * (self.voters[:, None] - self.votes) - self.wavering)

    @cached_property
    def wavering(self) -> FloatArray:
        """What listeners' differences from their own repeats would add to `disputes`, halved."""
        return sum_rows(self.shares - self.shares * self.shares, self.stimulus)

    def no_or_yes(self, label: int) -> Self:
        """The ballots on one label alone, as a choice between no (0) and yes (1)."""
        yes = self.shares[:, [label]].toarray()
        return replace(self, shares=sparse.csr_array(np.hstack([1 - yes, yes])))


def one_hot(codes: ArrayLike, *, weights: ArrayLike = 1.0) -> sparse.csr_array:
    """A row for each code, with its weight in that code's column."""
    columns = np.asarray(codes, np.intp)
    values = np.full(len(columns), weights, dtype=float)
    return sparse.csr_array((values, columns, np.arange(len(columns) + 1)))


def sum_rows(rows: sparse.csr_array, groups: NDArray[np.intp]) -> FloatArray:
    """Groups × columns: the sum of each group's rows."""
    cells = rows.tocoo()
    shape = (groups.max() + 1, rows.shape[1])
    return np.asarray(
        sparse.coo_array((cells.data, (groups[cells.row], cells.col)), shape).toarray()
    )
